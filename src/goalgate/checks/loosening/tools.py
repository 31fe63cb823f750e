"""The settings of pytest, mypy, ruff and black, wherever a change puts them."""

import posixpath
from collections.abc import Iterator

from goalgate.checks.loosening import mypy_settings, pytest_settings, ruff_settings
from goalgate.checks.loosening.sides import Side, Sides
from goalgate.config.tool_settings import FILES, Settings, extended_settings, tool_settings
from goalgate.core.names import matches_path
from goalgate.core.violation import Violation

_COMPARISONS = {
    "pytest": pytest_settings.looser,
    "mypy": mypy_settings.looser,
    "ruff": ruff_settings.looser,
    "black": ruff_settings.looser_black,
}
# These read a config file in a subfolder too.
_NESTING = ("ruff", "pytest")


def tools(sides: Sides, adopting: bool) -> Iterator[Violation]:
    yield from _ignore_files(sides)
    for tool, looser in _COMPARISONS.items():
        folders = {posixpath.dirname(path) for path in sides.edited if posixpath.basename(path) in FILES[tool]}
        if tool == "ruff" and any(path.endswith(".toml") for path in sides.edited):
            folders.add("")
        for folder in sorted(folders):
            if folder and not (tool in _NESTING and _holds_judged_code(sides, folder, tool)):
                continue
            (old_path, old), (path, new) = (_in_force(side, tool, folder) for side in (sides.old, sides.new))
            if adopting and not old_path:
                continue
            if old_path and not path and tool != "pytest":
                yield sides.loosened(old_path, tool, f"{tool}'s settings are removed")
            elif old != new and (
                not folder or posixpath.dirname(path) == folder or posixpath.dirname(old_path) == folder
            ):
                for key, how in looser(sides, old, new):
                    yield sides.loosened(path or old_path, f"{tool}.{key}", f"{tool} is loosened: {how}", (tool, key))


def _ignore_files(sides: Sides) -> Iterator[Violation]:
    """ruff skips whatever a `.ignore` file names."""
    for path in sorted(path for path in sides.edited if posixpath.basename(path) == ".ignore"):
        folder = path.removesuffix(".ignore")
        was, now = (side.text(path).split("\n") for side in (sides.old, sides.new))
        inside = (name.removeprefix(folder) for name in sides.change.project.files if name.startswith(folder))
        if hidden := next((name for name in inside if matches_path(name, now) and not matches_path(name, was)), None):
            yield sides.loosened(path, "ruff.ignored", f"ruff is loosened: it no longer reads {folder}{hidden}")


def _holds_judged_code(sides: Sides, folder: str, tool: str) -> bool:
    layout = sides.change.project.layout
    inside = [path for path in sides.new.paths if path.startswith(f"{folder}/") and path.endswith(".py")]
    was_there = any(path.startswith(f"{folder}/") and path.endswith(".py") for path in sides.old.paths)
    if tool == "pytest":
        return was_there and any(map(layout.holds_tests, inside))
    return any(was_there or layout.is_production(path) or layout.holds_tests(path) for path in inside)


def _in_force(side: Side, tool: str, folder: str) -> tuple[str, Settings]:
    while not (found := tool_settings(side.root, tool, folder)) and folder:
        folder = posixpath.dirname(folder)
    if found and tool == "ruff":
        return found[0], ruff_settings.merged(extended_settings(side.root, *found))
    return found or ("", {})
