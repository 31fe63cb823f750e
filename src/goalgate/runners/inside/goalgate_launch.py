"""Starts a tool so that no file of the project can stand in for it: `python goalgate_launch.py SETUP TOOL ARGUMENT…`"""

from __future__ import annotations

import json
import os
import runpy
import sys
from importlib import import_module
from importlib.util import find_spec

NOT_INSTALLED = 97


def _is_library(entry: str) -> bool:
    return os.path.basename(entry) in ("site-packages", "dist-packages")


def _take_project_entries(home: str) -> list[str]:
    """Remove the folders that PYTHONPATH or an editable install put on the path; give them relative to the project."""
    pythons = tuple(os.path.join(os.path.realpath(prefix), "lib") for prefix in (sys.prefix, sys.base_prefix))
    taken = []
    for entry in sys.path[1:]:
        place = os.path.realpath(entry)
        inside = [top for top in (os.getcwd(), home) if (place + os.sep).startswith(top + os.sep)]
        if inside and not _is_library(place) and not place.startswith(pythons):
            sys.path.remove(entry)
            taken.append(os.path.relpath(place, inside[0]))
    return taken


def main() -> None:
    setup, tool = json.loads(sys.argv[1]), sys.argv[2]
    taken = _take_project_entries(os.path.realpath(setup["home"]))
    if not find_spec(tool):
        sys.exit(NOT_INSTALLED)
    import_module(tool)
    # The project comes after the standard library, and before any installed copy of itself.
    folders = list(dict.fromkeys(os.path.abspath(root) for root in setup["roots"] + taken))
    if tool in ("pytest", "behave"):
        first_library = next((index for index, entry in enumerate(sys.path) if _is_library(entry)), len(sys.path))
        sys.path[first_library:first_library] = folders
        # For the Pythons that the tests start.
        inherited = filter(None, [os.environ.get("PYTHONPATH")])
        os.environ["PYTHONPATH"] = os.pathsep.join([sys.path[0], *folders, *inherited])
        if not setup["is_scratch"]:
            sys.dont_write_bytecode = True
            os.environ["PYTHONDONTWRITEBYTECODE"] = "1"
    else:
        # mypy's plugins may be the project's own.
        sys.path += folders
    sys.argv = sys.argv[2:]
    runpy.run_module(tool, run_name="__main__", alter_sys=True)


if __name__ == "__main__":
    main()
