"""The settings of pytest, mypy, ruff, black and tach, wherever in the repository a change puts them."""

import posixpath
from collections.abc import Iterator

from goalgate.checks.policy import mypy_settings, pytest_settings, ruff_settings, tach_settings
from goalgate.checks.policy.differences import Loosened
from goalgate.checks.policy.sides import Side, Sides
from goalgate.config.policy import folders_above
from goalgate.config.tool_settings import FILES, Settings, settings_in_force, tool_settings
from goalgate.core.errors import CannotJudge
from goalgate.core.violation import Severity, Violation
from goalgate.runners.tools.effective_settings import SettingsRefused, ToolMissing

_TOOLS = ("pytest", "mypy", "ruff", "black", "tach")
# These read a config file in a subfolder too.
_NESTING = ("ruff", "pytest")
_IGNORE_FILES = (".ignore", ".gitignore")


def tools(sides: Sides, adopting: bool) -> Iterator[Violation]:
    for tool in _TOOLS:
        for folder in _folders_to_compare(sides, tool):
            (old_path, _), (path, _) = (_in_force(side, tool, folder) for side in (sides.old, sides.new))
            if old_path and not path and tool != "pytest":
                yield sides.loosened(old_path, tool, f"{tool}'s settings are removed")
            elif old_path or not adopting:
                yield from _compared(sides, tool, folder, old_path, path)


def _compared(sides: Sides, tool: str, folder: str, old_path: str, path: str) -> Iterator[Violation]:
    place = _edited_file(sides, tool, path or old_path)
    try:
        found = dict(_looser(sides, tool, folder))
    except ToolMissing as missing:
        # A tool that is not there enforced nothing without settings, and a project may run it only elsewhere.
        if not old_path:
            return
        if (
            sides.change.policy.options_for(tool).get("severity") != Severity.OFF
            and not sides.change.intent.allow_policy_change
        ):
            raise
        yield sides.loosened(place, tool, missing.message, step="Have a person review it.")._replace(
            severity=Severity.WARNING
        )
        return
    except SettingsRefused as refusal:
        if sides.change.intent.allow_policy_change:
            return
        advice = "If those are the base's, and the change repairs them, a person can pass --allow-policy-change"
        raise CannotJudge(f"{refusal.message}\n{advice}", place) from None
    for key, how in found.items():
        yield sides.loosened(place, f"{tool}.{key}", f"{tool} is loosened: {how}", (tool, key.rpartition(".")[2]))


def _looser(sides: Sides, tool: str, folder: str) -> Loosened:
    (old_path, old), (_, new) = (_in_force(side, tool, folder) for side in (sides.old, sides.new))
    if tool == "pytest":
        yield from pytest_settings.looser(sides, folder)
    elif tool == "mypy":
        yield from mypy_settings.looser(sides)
    elif tool == "black":
        yield from ruff_settings.looser_black(old, new)
    elif tool == "tach":
        yield from tach_settings.looser(sides, old, new)
    else:
        found = list(ruff_settings.looser(sides, folder, had_settings=bool(old_path)))
        yield from found
        is_explained = any(key in ("exclude", "include", "extension") for key, _ in found)
        if not folder and not is_explained and (unread := next(ruff_settings.unread_files(sides), None)):
            yield "ignored", f"it no longer reads {unread}"


def _folders_to_compare(sides: Sides, tool: str) -> list[str]:
    """The project's root, and its subfolders with settings of their own, where the change may bear on those."""
    edited = {posixpath.dirname(path) for path in sides.edited if posixpath.basename(path) in FILES[tool]}
    differing = {
        folder
        for folder in edited
        if tool_settings(sides.old.root, tool, folder) != tool_settings(sides.new.root, tool, folder)
    }
    if tool == "ruff" and (differing or any(map(_may_bear_on_ruff, sides.edited))):
        # One file may `extend` another, so an edit anywhere can reach them all.
        holders = {posixpath.dirname(path) for path in sides.new.paths if posixpath.basename(path) in FILES[tool]}
        differing |= {"", *(folder for folder in holders if tool_settings(sides.new.root, tool, folder))}
    if differing and not differing.isdisjoint(folders_above(sides.new.root)):
        differing.add("")
    return sorted(
        folder for folder in differing if not folder or (tool in _NESTING and _holds_judged_code(sides, folder, tool))
    )


def _may_bear_on_ruff(path: str) -> bool:
    name = posixpath.basename(path)
    return name in _IGNORE_FILES or (name.endswith(".toml") and name != "pyproject.toml")


def _edited_file(sides: Sides, tool: str, in_force: str) -> str:
    """Where to report: the file in force, unless what changed is a file that it draws on."""
    if in_force in sides.edited or tool != "ruff":
        return in_force
    return min(filter(_may_bear_on_ruff, sides.edited), default=in_force)


def _holds_judged_code(sides: Sides, folder: str, tool: str) -> bool:
    layout = sides.change.project.layout
    inside = [path for path in sides.new.paths if path.startswith(f"{folder}/") and path.endswith(".py")]
    was_there = any(path.startswith(f"{folder}/") and path.endswith(".py") for path in sides.old.paths)
    if tool == "pytest":
        return was_there and any(map(layout.holds_tests, inside))
    return any(was_there or layout.is_production(path) or layout.holds_tests(path) for path in inside)


def _in_force(side: Side, tool: str, folder: str) -> tuple[str, Settings]:
    while folder:
        if found := tool_settings(side.root, tool, folder):
            return found
        folder = posixpath.dirname(folder)
    return settings_in_force(side.root, tool) or ("", {})
