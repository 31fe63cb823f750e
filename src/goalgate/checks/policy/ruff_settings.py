"""How the settings of ruff and black can be loosened."""

import posixpath
import re
from collections.abc import Iterator

from goalgate.change.test_runs.suite import bench_of
from goalgate.checks.policy.differences import Loosened, by_name, changed, grown, raised, shrunk, turned_on
from goalgate.checks.policy.sides import Side, Sides
from goalgate.checks.tools.ruff import selection_for
from goalgate.config.tool_settings import Settings
from goalgate.core.names import matches_path
from goalgate.runners.tools.effective_settings import RuffSettings, files_of_ruff, linters_of_ruff, of_ruff

_BLACK_LINE_LENGTH = 88
_NOT_OURS = (".venv", "venv", ".git", ".goalgate", "build", "dist", "node_modules", "__pycache__")
_MOST_RULES_SHOWN = 8
_LONGEST_LINE = "pycodestyle.max-line-length"


def looser(sides: Sides, folder: str, had_settings: bool) -> Loosened:
    old, new = _ask(sides, sides.old, folder), _ask(sides, sides.new, folder)
    if lost := old.rules - new.rules:
        edited_lines = set(_settings_lines(sides, sides.new)) - set(_settings_lines(sides, sides.old))
        key = "select" if any("select" in line for line in edited_lines) else "ignore"
        yield key, f"it no longer enforces {_few(lost)}"
    for pattern, rules in new.per_file.items():
        if more := {rule for rule in rules & old.rules if not _was_ignored(sides, old, pattern, rule)}:
            yield "per-file-ignores", f"{_few(more)} is now ignored in {pattern}"
    yield from _hidden_files(sides, old.values, new.values)
    was, now = _options(sides, old, old.rules), _options(sides, new, old.rules)
    # Unless it is set, pycodestyle's limit only repeats `line-length`.
    if now.get(_LONGEST_LINE) == now.get("line-length"):
        was.pop(_LONGEST_LINE, None)
    yield from by_name(was, now)
    yield from grown(was, now, "builtins", "flake8-bugbear.extend-immutable-calls", "pyflakes.extend-generics")
    yield from changed(was, now, "dummy-variable-rgx")
    if had_settings:
        yield from raised(was, now, "line-length")


def _ask(sides: Sides, side: Side, folder: str) -> RuffSettings:
    """ruff gives the settings of a file, so it is asked about one that is as near to the folder as can be."""

    def distance(path: str) -> tuple[int, int]:
        place = posixpath.dirname(path)
        return (0, -len(place)) if not place or f"{folder}/".startswith(f"{place}/") else (1, path.count("/"))

    inside = [path for path in side.paths if path.startswith(f"{folder}/")]
    path = min(inside, key=lambda path: path.count("/")) if inside else min(side.paths, key=distance)
    return of_ruff(bench_of(sides.change, side.root), path, selection_for(sides.change, side.root))


def _settings_lines(sides: Sides, side: Side) -> list[str]:
    return [line for path in sides.edited if path.endswith(".toml") for line in side.text(path).splitlines()]


def _few(rules: set[str]) -> str:
    shown = ", ".join(sorted(rules)[:_MOST_RULES_SHOWN])
    return shown if len(rules) <= _MOST_RULES_SHOWN else f"{shown} and {len(rules) - _MOST_RULES_SHOWN} more"


def _was_ignored(sides: Sides, old: RuffSettings, pattern: str, rule: str) -> bool:
    """By the same pattern, or by one that matched the same files before they were moved."""
    patterns = [other for other, rules in old.per_file.items() if rule in rules]
    return pattern in patterns or sides.follows_a_move(patterns, pattern)


def _hidden_files(sides: Sides, old: Settings, new: Settings) -> Loosened:
    """By pattern, so that one which matches nothing yet counts too."""
    everywhere = ("file_resolver.exclude", "file_resolver.extend_exclude")
    had = [*_NOT_OURS, *(pattern for key in everywhere for pattern in old.get(key, ()))]
    for key in (*everywhere, "linter.exclude", "formatter.exclude"):
        known = [*had, *old.get(key, ())]
        if more := [p for p in new.get(key, ()) if p not in known and not sides.follows_a_move(known, p)]:
            yield "exclude", f"`exclude` gains {', '.join(more)}"
    included = [
        {"include": [*s.get("file_resolver.include", ()), *s.get("file_resolver.extend_include", ())]}
        for s in (old, new)
    ]
    if "*.py" in included[0]["include"] or "*.py" not in included[1]["include"]:
        python = [pattern for pattern in included[0]["include"] if pattern.endswith(".py")]
        yield from shrunk({"include": python}, included[1], "include")
    was, now = (set(re.findall(r'"(pyi?)": (?!Python)', str(side.get("linter.extension")))) for side in (old, new))
    if now - was:
        yield "extension", f"`extension` has it read .{min(now - was)} files as something other than Python"


def _options(sides: Sides, settings: RuffSettings, rules: set[str]) -> Settings:
    """The linter's options as a config spells them, without those of linters that have none of these rules."""
    linters = sides.change.once("ruff linters", lambda: linters_of_ruff(bench_of(sides.change)))
    unused = {
        name
        for name, prefixes in linters.items()
        if not any(re.match(rf"{prefix}\d", rule) for prefix in prefixes for rule in rules)
    }
    found = {}
    for key, value in settings.values.items():
        section, _, option = key.removeprefix("linter.").rpartition(".")
        if key.startswith("linter.") and section not in (*unused, "rules", "isort") and option != "per_file_ignores":
            found[key.removeprefix("linter.").replace("_", "-")] = value
    return found


def unread_files(sides: Sides) -> Iterator[str]:
    """The Python files that ruff read on the base, and does not now."""
    was, now = (files_of_ruff(bench_of(sides.change, side.root)) for side in (sides.old, sides.new))
    files = sides.change.project.files
    for path in sorted(was):
        if sides.now_at(path) in files and sides.now_at(path) not in now:
            yield sides.now_at(path)
    # A new file may be hidden by a new line in a `.ignore` file, which only ruff and its like read.
    for ignore_file in sorted(path for path in sides.edited if posixpath.basename(path) == ".ignore"):
        folder, old_lines = ignore_file.removesuffix(".ignore"), sides.old.text(ignore_file).split("\n")
        lines = [line for line in sides.new.text(ignore_file).split("\n") if line not in old_lines]
        inside = (path for path in files if path not in now and path.startswith(folder))
        yield from (path for path in inside if matches_path(path.removeprefix(folder), lines))


def looser_black(old: Settings, new: Settings) -> Loosened:
    """black cannot say what its settings are."""
    old, new = ({key.replace("_", "-"): value for key, value in side.items()} for side in (old, new))
    yield from changed(old, new, "exclude", "extend-exclude", "force-exclude", "include")
    if old:
        yield from raised(old, new, "line-length", _BLACK_LINE_LENGTH)
        yield from turned_on(old, new, "skip-string-normalization", "skip-source-first-line")
