"""The settings of pytest, mypy, ruff and black, wherever a change puts them."""

import posixpath
from collections.abc import Iterator

from goalgate.checks.loosening import mypy_settings, pytest_settings, ruff_settings
from goalgate.checks.loosening.sides import Side, Sides
from goalgate.config.tool_settings import FILES, Settings, extended_settings, tool_settings
from goalgate.core.violation import Violation

_COMPARISONS = {
    "pytest": pytest_settings.looser,
    "mypy": mypy_settings.looser,
    "ruff": ruff_settings.looser,
    "black": ruff_settings.looser_black,
}
# These read a config file in a subfolder too.
_NESTING = ("ruff", "pytest")


def tools(sides: Sides) -> Iterator[Violation]:
    for tool, looser in _COMPARISONS.items():
        folders = {posixpath.dirname(path) for path in sides.edited if posixpath.basename(path) in FILES[tool]}
        if tool == "ruff" and any(path.endswith(".toml") for path in sides.edited):
            folders.add("")
        for folder in sorted(folders):
            if folder and not (tool in _NESTING and _holds_judged_code(sides, folder, tool)):
                continue
            (old_path, old), (path, new) = (_in_force(side, tool, folder) for side in (sides.old, sides.new))
            if old_path and not path and tool != "pytest":
                yield sides.loosened(old_path, tool, f"{tool}'s settings are removed")
            elif old != new and (
                not folder or posixpath.dirname(path) == folder or posixpath.dirname(old_path) == folder
            ):
                for key, how in looser(sides, old, new):
                    yield sides.loosened(path or old_path, f"{tool}.{key}", f"{tool} is loosened: {how}", (tool, key))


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
