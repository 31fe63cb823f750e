"""The settings of pytest, mypy, ruff, black and tach, wherever in the repository a change puts them."""

import posixpath
from collections.abc import Iterable, Iterator

from goalgate.checks.policy import black_settings, mypy_settings, pytest_settings, ruff_settings, tach_settings
from goalgate.checks.policy.differences import Loosened
from goalgate.checks.policy.sides import Side, Sides
from goalgate.config.policy import folders_above
from goalgate.config.tool_settings import FILES, Settings, tool_settings
from goalgate.core.errors import CannotJudge
from goalgate.core.violation import Severity, Violation
from goalgate.runners.tools.effective_settings import SettingsRefused, ToolMissing

_TOOLS = ("pytest", "mypy", "ruff", "black", "tach")
# These read a config file in a subfolder too.
_READ_SUBFOLDERS = ("ruff", "pytest")
_IGNORE_FILES = (".ignore", ".gitignore")


def loosened_tools(sides: Sides, adopting: bool) -> Iterator[Violation]:
    for tool in _TOOLS:
        for folder in _folders_to_compare(sides, tool):
            old_path, _ = _in_force(sides.old, tool, folder)
            path, _ = _in_force(sides.new, tool, folder)
            if tool == "black" and not path and _in_force(sides.new, "ruff", folder)[0]:
                # ruff formats in its place.
                continue
            if old_path and not path and tool != "pytest":
                yield sides.violation(old_path, tool, f"{tool}'s settings are removed")
            elif old_path or not adopting:
                yield from _compare(sides, tool, folder, old_path, path)


def loosened_pytest_args(sides: Sides) -> Iterator[Violation]:
    new = sides.new.policy
    if sides.old.policy.pytest_args != new.pytest_args:
        for _, how in pytest_settings.looser(sides, ""):
            message = f"pytest is loosened: {how.replace('`addopts`', '`pytest_args`')}"
            yield sides.violation(new.config_file, "pytest_args", message, ("pytest_args",))


def _compare(sides: Sides, tool: str, folder: str, old_path: str, path: str) -> Iterator[Violation]:
    place = _edited_file(sides, tool, path or old_path)
    try:
        found = dict(_looser(sides, tool, folder))
    except ToolMissing as missing:
        # A tool that is not there enforced nothing without settings, and a project may run it only elsewhere.
        if not old_path:
            return
        is_off = sides.change.policy.options_for(tool).get("severity") == Severity.OFF
        if not is_off and not sides.change.intent.allow_policy_change:
            raise
        violation = sides.violation(place, tool, missing.message, step="Have a person review it.")
        yield violation._replace(severity=Severity.WARNING)
        return
    except SettingsRefused as refusal:
        if sides.change.intent.allow_policy_change:
            return
        advice = "If those are the base's, and the change repairs them, a person can pass --allow-policy-change"
        raise CannotJudge(f"{refusal.message}\n{advice}", place) from None
    for key, how in found.items():
        yield sides.violation(place, f"{tool}.{key}", f"{tool} is loosened: {how}", (tool, key.rpartition(".")[2]))


def _looser(sides: Sides, tool: str, folder: str) -> Loosened:
    old_path, old = _in_force(sides.old, tool, folder)
    _, new = _in_force(sides.new, tool, folder)
    if tool == "pytest":
        yield from pytest_settings.looser(sides, folder)
    elif tool == "mypy":
        yield from mypy_settings.looser(sides)
    elif tool == "black":
        yield from black_settings.looser(old, new)
    elif tool == "tach":
        yield from tach_settings.looser(sides, old, new)
    else:
        yield from _looser_ruff(sides, folder, had_settings=bool(old_path))


def _looser_ruff(sides: Sides, folder: str, had_settings: bool) -> Loosened:
    found = list(ruff_settings.looser(sides, folder, had_settings))
    yield from found
    explains_unread_files = any(key in ("exclude", "include", "extension") for key, _ in found)
    if folder or explains_unread_files:
        return
    if unread := next(ruff_settings.unread_files(sides), None):
        yield "ignored", f"it no longer reads {unread}"


def _folders_to_compare(sides: Sides, tool: str) -> list[str]:
    """The project's root, and its subfolders with settings of their own, where the change may affect those."""
    affected = _affected_folders(sides, tool)
    is_root_affected = bool(affected) and not affected.isdisjoint(("", *folders_above(sides.new.root)))
    folders = [""] if is_root_affected else []
    if tool in _READ_SUBFOLDERS:
        folders += sorted(folder for folder in affected if folder and _holds_checked_code(sides, folder, tool))
    return folders


def _affected_folders(sides: Sides, tool: str) -> set[str]:
    affected = {
        folder
        for folder in _folders_with_settings_file(sides.edited, tool)
        if tool_settings(sides.old.root, tool, folder) != tool_settings(sides.new.root, tool, folder)
    }
    if tool == "ruff" and (affected or any(map(_may_affect_ruff, sides.edited))):
        # One file may `extend` another, so an edit anywhere can reach them all.
        affected.add("")
        for folder in _folders_with_settings_file(sides.new.paths, tool):
            if tool_settings(sides.new.root, tool, folder):
                affected.add(folder)
    return affected


def _folders_with_settings_file(paths: Iterable[str], tool: str) -> set[str]:
    return {posixpath.dirname(path) for path in paths if posixpath.basename(path) in FILES[tool]}


def _may_affect_ruff(path: str) -> bool:
    name = posixpath.basename(path)
    return name in _IGNORE_FILES or (name.endswith(".toml") and name != "pyproject.toml")


def _edited_file(sides: Sides, tool: str, in_force: str) -> str:
    """Where to report: the file in force, unless what changed is a file that it draws on."""
    if in_force in sides.edited or tool != "ruff":
        return in_force
    return min(filter(_may_affect_ruff, sides.edited), default=in_force)


def _holds_checked_code(sides: Sides, folder: str, tool: str) -> bool:
    layout = sides.change.project.layout
    inside = _python_files_in(sides.new, folder)
    was_there = bool(_python_files_in(sides.old, folder))
    if tool == "pytest":
        return was_there and any(map(layout.holds_tests, inside))
    return any(was_there or layout.is_production(path) or layout.holds_tests(path) for path in inside)


def _python_files_in(side: Side, folder: str) -> list[str]:
    return [path for path in side.paths if path.startswith(f"{folder}/") and path.endswith(".py")]


def _in_force(side: Side, tool: str, folder: str) -> tuple[str, Settings]:
    """The settings file that applies to a folder, and its settings."""
    while folder:
        if found := tool_settings(side.root, tool, folder):
            return found
        folder = posixpath.dirname(folder)
    return side.settings(tool)
