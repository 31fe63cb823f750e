"""Runs pytest, mypy, ruff or black in the project's environment."""

import json
import os
from collections.abc import Mapping, Sequence
from typing import NamedTuple

from goalgate.core.errors import CannotJudge
from goalgate.runners.process import Finished, run
from goalgate.runners.tools.inside import goalgate_launch


class ToolSetup(NamedTuple):
    """Where a tool runs, and on what."""

    python: str
    # The top of the user's repository, which an editable install points into, and of the tree that is judged.
    home: str
    top: str
    # The project's root in that tree.
    folder: str
    # The source roots, relative to `folder`.
    roots: tuple[str, ...]
    timeout: float


def run_tool(setup: ToolSetup, tool: str, arguments: Sequence[str], env: Mapping[str, str] = {}) -> Finished | None:
    """None if the environment lacks the tool."""
    described = json.dumps({"home": setup.home, "top": setup.top, "roots": setup.roots})
    command = [setup.python, goalgate_launch.__file__, described, tool, *arguments]
    # As if the environment were active, for the tests that start the project's own commands.
    path = os.pathsep.join([os.path.dirname(setup.python), os.environ.get("PATH", os.defpath)])
    plain = {"PATH": path, "NO_COLOR": "1", "FORCE_COLOR": "", "PYTHONIOENCODING": "utf-8"}
    # PYTHONOPTIMIZE would strip assertions; PYTHONSAFEPATH would hide the probe.
    finished = run(command, setup.folder, setup.timeout, {**plain, "PYTHONOPTIMIZE": "", "PYTHONSAFEPATH": "", **env})
    is_missing = finished.status == goalgate_launch.NOT_INSTALLED and not finished.tail()
    return None if is_missing else finished


def not_installed(setup: ToolSetup, tool: str, why_needed: str) -> CannotJudge:
    return CannotJudge(
        f"{why_needed}, but {tool} is not installed for {setup.python}; install it there, "
        "or name the project's interpreter under `python` in goalgate.yaml"
    )
