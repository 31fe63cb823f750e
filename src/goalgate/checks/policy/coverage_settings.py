"""How the floor on test coverage can be lowered, or code be left out of the figure."""

import posixpath
import re
from collections.abc import Iterator
from fnmatch import fnmatchcase

from goalgate.checks.policy.differences import Loosened, grown, listed, number, turned_off
from goalgate.checks.policy.sides import Side, Sides
from goalgate.config.policy_paths import is_caller
from goalgate.config.tool_settings import FILES, Settings, as_list
from goalgate.core.names import within
from goalgate.core.violation import Violation

_FLOOR_OPTION = r"""(?m)^[^#\n]*?--(?:cov-)?fail-under(?:=|\s+|["'],\s*["'])["']?([\d.]+)"""
_MAY_HOLD_FLOOR = (*FILES["coverage"], *FILES["pytest"])


def loosened_coverage(sides: Sides) -> Iterator[Violation]:
    """coverage.py need not be installed where goalgate runs, so its files are read."""
    edited = sorted(path for path in sides.edited if is_caller(path) or posixpath.basename(path) in _MAY_HOLD_FLOOR)
    if not edited:
        return
    old_path, old = _settings(sides.old)
    new_path, new = _settings(sides.new)
    old_floor, new_floor = _floor(sides.old, old, edited), _floor(sides.new, new, edited)
    if new_floor < old_floor:
        message = f"coverage is loosened: its required percentage falls from {old_floor:g} to {new_floor:g}"
        path = _file_with_floor(sides.old, edited)
        yield sides.violation(path, "coverage.fail_under", message, ("fail_under", "fail-under"))
    if old != new and (old or old_floor):
        for key, how in _looser(sides, old, new, has_floor=old_floor > 0):
            yield sides.violation(new_path or old_path, f"coverage.{key}", f"coverage is loosened: {how}", (key,))


def _file_with_floor(side: Side, edited: list[str]) -> str:
    return next((path for path in edited if re.search(r"fail[-_]under", side.text(path))), edited[0])


def _settings(side: Side) -> tuple[str, Settings]:
    """The keys of its `run` and `report` sections. A list in both is joined."""
    path, sections = side.settings("coverage")
    found: Settings = {}
    for name in ("run", "report", "coverage:run", "coverage:report"):
        for key, value in sections.get(name, {}).items():
            if key in ("omit", "include"):
                found[key] = listed(found, key) + as_list(value or [])
            elif key.startswith(("exclude", "partial")) and isinstance(value, str):
                # These are regular expressions, one to a line.
                found[key] = [line for line in value.splitlines() if line]
            else:
                found[key] = value
    return path, found


def _floor(side: Side, settings: Settings, edited: list[str]) -> float:
    """An option on a command line overrides the settings."""
    on_command_lines = []
    for path in (*edited, side.settings_file("pytest")):
        on_command_lines += [number(text) or 0 for text in re.findall(_FLOOR_OPTION, side.text(path))]
    if on_command_lines:
        return max(on_command_lines)
    return number(settings.get("fail_under")) or 0


def _looser(sides: Sides, old: Settings, new: Settings, has_floor: bool) -> Loosened:
    project = sides.change.project
    for path in filter(project.layout.is_production, project.files):
        was_measured = not _why_unmeasured(sides, old, sides.old_path_of(path))
        if was_measured and (key := _why_unmeasured(sides, new, path)):
            yield key, f"`{key}` now leaves out {path}"
            break
    if has_floor:
        yield from turned_off(old, new, "branch")
        known = [*listed(old, "exclude_lines"), *listed(old, "exclude_also"), "pragma: no cover"]
        yield from grown({"exclude_lines": known, "exclude_also": known}, new, "exclude_lines", "exclude_also")


def _why_unmeasured(sides: Sides, settings: Settings, path: str) -> str | None:
    """The key that leaves a file out, if one does."""

    def matches(key: str) -> bool:
        patterns = [pattern.removeprefix("./").replace("**/", "*") for pattern in listed(settings, key)]
        return any(fnmatchcase(f"/{path}", f"*/{pattern}") or fnmatchcase(f"/{path}", pattern) for pattern in patterns)

    if matches("omit"):
        return "omit"
    if settings.get("include") and not matches("include"):
        return "include"
    sources = listed(settings, "source") + listed(settings, "source_pkgs") + listed(settings, "source_dirs")
    if sources and not any(_source_holds(sides, posixpath.normpath(source), path) for source in sources):
        return "source"
    return None


def _source_holds(sides: Sides, source: str, path: str) -> bool:
    """A source is a folder or a package's name."""
    return source == "." or within(path, source, "/") or within(sides.change.project.layout.name_of(path), source)
