"""How the floor on test coverage can be lowered, or code be left out of the figure."""

import posixpath
import re
from collections.abc import Iterator
from fnmatch import fnmatchcase

from goalgate.checks.policy.differences import Loosened, grown, listed, number, turned_off
from goalgate.checks.policy.sides import Side, Sides
from goalgate.config.policy_paths import is_caller
from goalgate.config.tool_settings import FILES, Settings, settings_in_force
from goalgate.core.names import within
from goalgate.core.violation import Violation

_FLOOR_OPTION = r"""(?m)^[^#\n]*?--(?:cov-)?fail-under(?:=|\s+|["'],\s*["'])["']?([\d.]+)"""
_MAY_HOLD_FLOOR = (*FILES["coverage"], *FILES["pytest"])


def coverage(sides: Sides) -> Iterator[Violation]:
    """coverage.py need not be installed where goalgate runs, so its files are read."""
    edited = sorted(path for path in sides.edited if is_caller(path) or posixpath.basename(path) in _MAY_HOLD_FLOOR)
    if not edited:
        return
    (old_path, old), (path, new) = _settings(sides.old), _settings(sides.new)
    was, now = _floor(sides.old, old, edited), _floor(sides.new, new, edited)
    if now < was:
        holder = next((file for file in edited if re.search(r"fail[-_]under", sides.old.text(file))), edited[0])
        message = f"coverage is loosened: its floor falls from {was:g} to {now:g}"
        yield sides.loosened(holder, "coverage.fail_under", message, ("fail_under", "fail-under"))
    if old != new and (old or was):
        for key, how in _looser(sides, old, new, has_floor=was > 0):
            yield sides.loosened(path or old_path, f"coverage.{key}", f"coverage is loosened: {how}", (key,))


def _settings(side: Side) -> tuple[str, Settings]:
    """The keys of its `run` and `report` sections. A list in both is joined."""
    path, sections = settings_in_force(side.root, "coverage") or ("", {})
    found: Settings = {}
    for name in ("run", "report", "coverage:run", "coverage:report"):
        for key, value in sections.get(name, {}).items():
            if key.startswith(("exclude", "partial")) and isinstance(value, str):
                value = [line for line in value.splitlines() if line]
            found[key] = listed(found, key) + listed({key: value}, key) if key in ("omit", "include") else value
    return path, found


def _floor(side: Side, settings: Settings, edited: list[str]) -> float:
    """An option on a command line overrides the settings."""
    files = dict.fromkeys([*edited, side.settings_file("pytest")])
    options = [number(text) or 0 for file in files for text in re.findall(_FLOOR_OPTION, side.text(file))]
    return max(options) if options else number(settings.get("fail_under")) or 0


def _looser(sides: Sides, old: Settings, new: Settings, has_floor: bool) -> Loosened:
    project = sides.change.project
    for path in filter(project.layout.is_production, project.files):
        before = sides.was_at(path) or path
        if not _why_unmeasured(sides, old, before) and (key := _why_unmeasured(sides, new, path)):
            yield key, f"`{key}` now leaves out {path}"
            break
    if has_floor:
        yield from turned_off(old, new, "branch")
        usual = {"exclude_lines": [*listed(old, "exclude_lines"), *listed(old, "exclude_also"), "pragma: no cover"]}
        usual["exclude_also"] = usual["exclude_lines"]
        yield from grown(usual, new, "exclude_lines", "exclude_also")


def _why_unmeasured(sides: Sides, settings: Settings, path: str) -> str | None:
    def matches(key: str) -> bool:
        patterns = [pattern.removeprefix("./").replace("**/", "*") for pattern in listed(settings, key)]
        return any(fnmatchcase(f"/{path}", f"*/{pattern}") or fnmatchcase(f"/{path}", pattern) for pattern in patterns)

    if matches("omit"):
        return "omit"
    if settings.get("include") and not matches("include"):
        return "include"
    name = sides.change.project.layout.name_of(path)
    sources = [posixpath.normpath(s) for key in ("source", "source_pkgs", "source_dirs") for s in listed(settings, key)]
    is_inside = any(source == "." or within(path, source, "/") or within(name, source) for source in sources)
    return "source" if sources and not is_inside else None
