"""Adds a GitHub Actions job that runs goalgate's action on every pull request."""

import os
import posixpath
import re
import shlex
import tomllib
from collections.abc import Container
from typing import Any

from goalgate.config.yaml_editing import dumped, extended, loaded
from goalgate.core.errors import CannotJudge
from goalgate.core.files import read_text
from goalgate.install.origin import Origin, find_origin
from goalgate.install.plan import Plan, Site

_FOLDER = ".github/workflows"
_ACTION = ".github/actions/goalgate"
_GITHUB_URL = r"(?:\w+://)?(?:git@)?github\.com[/:](?P<repository>[\w.-]+/[\w.-]+?)(?:\.git)?/?"
_TOOL_GROUPS = ("dev", "test", "tests", "testing", "lint", "typing")
_HEADER = """\
name: goalgate
on:
  pull_request:
    # A maintainer's label grants a waiver or an approval, for the run that it starts.
    types: [opened, reopened, synchronize, labeled]
permissions:
  contents: read
"""

Step = dict[str, Any]


def plan(site: Site) -> Plan:
    name = f"{_FOLDER}/goalgate.yaml"
    if not os.path.exists(os.path.join(site.top, name)):
        name = f"{_FOLDER}/goalgate.yml"
    path = os.path.join(site.top, name)
    text = read_text(site.top, name) or ""
    job_id = re.sub(r"[^A-Za-z0-9]+", "-", f"goalgate {site.subfolder}").strip("-")
    workflow = loaded(text, name)
    jobs = workflow.get("jobs")
    if isinstance(jobs, dict) and job_id in jobs:
        if _ACTION not in dumped(jobs[job_id]):
            raise CannotJudge(f"a job named '{job_id}' is there already; rename it, and run this again", name)
        return Plan(path, text, text)
    origin = find_origin(site.source)
    if origin and origin.is_on_this_machine:
        origin = None
    job = {"runs-on": "ubuntu-latest", "steps": _steps(site, origin)}
    start = text if workflow else _with_header(text)
    lacks_trigger = bool(workflow) and "labeled" not in text
    return Plan(path, extended(start, name, "jobs", {job_id: job}), text, _notes(origin, lacks_trigger))


def _with_header(comments: str) -> str:
    return f"{comments}\n{_HEADER}" if comments else _HEADER


def _notes(origin: Origin | None, lacks_trigger: bool) -> list[str]:
    notes = []
    if lacks_trigger:
        notes.append("Have the workflow run on pull_request, with types [opened, reopened, synchronize, labeled].")
    if origin is None:
        notes.append("Set the repository variables GOALGATE_URL and GOALGATE_COMMIT to goalgate's git URL and commit.")
    return [
        *notes,
        "Check that the job's install step gives the project all that its tests need.",
        "Make the goalgate job a required check, and put .github/ under CODEOWNERS; until then it can be bypassed.",
    ]


def _steps(site: Site, origin: Origin | None) -> list[Step]:
    checkout: Step = {"fetch-depth": 0, "persist-credentials": False}
    folder = site.subfolder
    action = _action_on_github(origin)
    if action is None:
        # An action from elsewhere must lie in the workspace, so the project goes beside it, not around it.
        checkout["path"] = "project"
        folder = posixpath.normpath(f"project/{folder}")
    in_folder = {} if folder == "." else {"working-directory": folder}
    steps: list[Step] = [
        {"uses": "actions/checkout@v5", "with": checkout},
        {"uses": "actions/setup-python@v6", "with": {"python-version": _python_version(site.root)}},
        {"name": "Install the project and its tools", **in_folder, "run": _install_script(site.root)},
    ]
    if action is None:
        steps.append(_fetch_step(origin))
        action = f"./goalgate/{_ACTION}"
    run_goalgate: Step = {"uses": action}
    if in_folder:
        run_goalgate["with"] = in_folder
    return [*steps, run_goalgate]


def _action_on_github(origin: Origin | None) -> str | None:
    if origin and (match := re.fullmatch(_GITHUB_URL, origin.url)):
        return f"{match['repository']}/{_ACTION}@{origin.commit}"
    return None


def _fetch_step(origin: Origin | None) -> Step:
    origin = origin or Origin("${{ vars.GOALGATE_URL }}", "${{ vars.GOALGATE_COMMIT }}")
    return {
        "name": "Fetch goalgate",
        "env": {"GOALGATE_URL": origin.url, "GOALGATE_COMMIT": origin.commit},
        "run": 'git clone -- "${GOALGATE_URL:?}" goalgate\ngit -C goalgate switch --detach "${GOALGATE_COMMIT:?}"\n',
    }


def _python_version(root: str) -> str:
    version = re.match(r"3\.\d+", read_text(root, ".python-version") or "")
    return version[0] if version else "3.13"


def _install_script(root: str) -> str:
    """Fills .venv, where goalgate looks for the project's tools."""
    if os.path.exists(os.path.join(root, "uv.lock")):
        return "pipx run uv sync --locked --all-extras --all-groups\n"
    if os.path.exists(os.path.join(root, "poetry.lock")):
        return "POETRY_VIRTUALENVS_IN_PROJECT=true pipx run poetry install --all-extras\n"
    return f"python -m venv --upgrade-deps .venv\n.venv/bin/pip install {shlex.join(_pip_arguments(root))}\n"


def _pip_arguments(root: str) -> list[str]:
    try:
        settings = tomllib.loads(read_text(root, "pyproject.toml") or "")
    except tomllib.TOMLDecodeError as error:
        raise CannotJudge(f"not valid TOML: {error}", "pyproject.toml") from None
    arguments = ["pytest"]
    for name in sorted(os.listdir(root)):
        if re.fullmatch(r"[\w-]*requirements[\w.-]*\.txt", name):
            arguments += ["-r", name]
    if "project" in settings or os.path.exists(os.path.join(root, "setup.py")):
        extras = _tool_groups_in(settings.get("project", {}).get("optional-dependencies", ()))
        arguments += ["-e", f".[{','.join(extras)}]" if extras else "."]
    arguments += [f"--group={name}" for name in _tool_groups_in(settings.get("dependency-groups", ()))]
    return arguments


def _tool_groups_in(declared: Container[str]) -> list[str]:
    return [name for name in _TOOL_GROUPS if name in declared]
