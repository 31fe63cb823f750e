"""Starts a tool so that no file of the project can stand in for it: `python goalgate_launch.py SETUP TOOL ARGUMENT…`"""

from __future__ import annotations

import json
import os
import runpy
import sys
from importlib import import_module
from importlib.util import find_spec, spec_from_file_location
from typing import Any

NOT_INSTALLED = 97


def _is_library(entry: str) -> bool:
    return os.path.basename(entry) in ("site-packages", "dist-packages")


def _in_judged_tree(place: str, home: str, top: str) -> str | None:
    """Where a path in the user's repository is in the tree that is judged; None for any other path."""
    place = os.path.realpath(place)
    pythons = [os.path.join(os.path.realpath(prefix), "lib") for prefix in (sys.prefix, sys.base_prefix)]
    if any(map(_is_library, place.split(os.sep))) or place.startswith(tuple(pythons)):
        return None
    for folder in (top, home):
        if (place + os.sep).startswith(folder + os.sep):
            return top + place[len(folder) :]
    return None


def _take_project_entries(home: str, top: str) -> list[str]:
    """Remove the repository's folders that PYTHONPATH or an editable install put on the path; give their copies."""
    taken = []
    for entry in sys.path[1:]:
        copy = _in_judged_tree(entry, home, top) if os.path.exists(entry) else None
        if copy:
            sys.path.remove(entry)
            taken.append(copy)
    return taken


class _Redirected:
    """An editable install's import hook, made to load from the judged tree."""

    def __init__(self, finder: Any, home: str, top: str) -> None:
        self._finder, self._home, self._top = finder, home, top

    def __getattr__(self, name: str) -> Any:
        return getattr(self._finder, name)

    def find_spec(self, name: str, *arguments: Any, **options: Any) -> Any:
        spec = self._finder.find_spec(name, *arguments, **options)
        copy = _in_judged_tree(spec.origin, self._home, self._top) if spec and spec.has_location else None
        if not copy:
            return spec
        return spec_from_file_location(name, copy) if os.path.exists(copy) else None


def _redirect_import_hooks(home: str, top: str) -> None:
    for index, finder in enumerate(sys.meta_path):
        if "editable" in getattr(finder, "__module__", ""):
            sys.meta_path[index] = _Redirected(finder, home, top)


def main() -> None:
    setup, tool = json.loads(sys.argv[1]), sys.argv[2]
    home, top = os.path.realpath(setup["home"]), os.path.realpath(setup["top"])
    taken = _take_project_entries(home, top)
    _redirect_import_hooks(home, top)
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
    else:
        # mypy's plugins may be the project's own.
        sys.path += folders
    sys.argv = sys.argv[2:]
    runpy.run_module(tool, run_name="__main__", alter_sys=True)


if __name__ == "__main__":
    main()
