"""How ruff's settings can be loosened."""

import posixpath
import re
from collections.abc import Iterable, Iterator

from goalgate.change.test_runs.suite import tool_setup
from goalgate.checks.policy.differences import Loosened, changed, grown, looser_by_name, raised, shrunk
from goalgate.checks.policy.sides import Side, Sides
from goalgate.checks.tools.ruff import selection_for
from goalgate.config.tool_settings import Settings
from goalgate.core.names import matches_path, within
from goalgate.runners.tools.effective_settings import RuffSettings, files_of_ruff, linters_of_ruff, of_ruff

_USUALLY_EXCLUDED = (".venv", "venv", ".git", ".goalgate", "build", "dist", "node_modules", "__pycache__")
_MOST_RULES_SHOWN = 8
_LONGEST_LINE = "pycodestyle.max-line-length"


def looser(sides: Sides, folder: str, had_settings: bool) -> Loosened:
    old, new = _effective_settings(sides, sides.old, folder), _effective_settings(sides, sides.new, folder)
    if lost := old.rules - new.rules:
        edited_lines = set(_settings_lines(sides, sides.new)) - set(_settings_lines(sides, sides.old))
        key = "select" if any("select" in line for line in edited_lines) else "ignore"
        yield key, f"it no longer enforces {_abridged(lost)}"
    for pattern, rules in new.per_file.items():
        if more := {rule for rule in rules & old.rules if not _was_ignored(sides, old, pattern, rule)}:
            yield "per-file-ignores", f"{_abridged(more)} is now ignored in {pattern}"
    yield from _wider_exclusions(sides, old.values, new.values)
    yield from _narrower_inclusions(old.values, new.values)
    if remapped := _remapped_suffixes(new.values) - _remapped_suffixes(old.values):
        yield "extension", f"`extension` has it read .{min(remapped)} files as something other than Python"
    was, now = _options(sides, old, old.rules), _options(sides, new, old.rules)
    # Unless it is set, pycodestyle's limit only repeats `line-length`.
    if now.get(_LONGEST_LINE) == now.get("line-length"):
        was.pop(_LONGEST_LINE, None)
    yield from looser_by_name(was, now)
    yield from grown(was, now, "builtins", "flake8-bugbear.extend-immutable-calls", "pyflakes.extend-generics")
    yield from changed(was, now, "dummy-variable-rgx")
    # Without E501 the length only tells the formatter where to wrap.
    if had_settings and not old.rules.isdisjoint(("E501", "line-too-long")):
        yield from raised(was, now, "line-length")


def _effective_settings(sides: Sides, side: Side, folder: str) -> RuffSettings:
    path = _file_nearest_to(folder, side.paths)
    return of_ruff(tool_setup(sides.change, side.root), path, selection_for(sides.change, side.root))


def _file_nearest_to(folder: str, paths: list[str]) -> str:
    """ruff gives the settings of a file: one in the folder if possible, then one above it, then any."""
    if inside := [path for path in paths if path.startswith(f"{folder}/")]:
        return min(inside, key=_depth)
    if above := [path for path in paths if "/" not in path or within(folder, posixpath.dirname(path), "/")]:
        return max(above, key=_depth)
    return min(paths, key=_depth)


def _depth(path: str) -> int:
    return path.count("/")


def _settings_lines(sides: Sides, side: Side) -> list[str]:
    lines = []
    for path in sides.edited:
        if path.endswith(".toml"):
            lines += side.text(path).splitlines()
    return lines


def _abridged(rules: set[str]) -> str:
    shown = ", ".join(sorted(rules)[:_MOST_RULES_SHOWN])
    return shown if len(rules) <= _MOST_RULES_SHOWN else f"{shown} and {len(rules) - _MOST_RULES_SHOWN} more"


def _was_ignored(sides: Sides, old: RuffSettings, pattern: str, rule: str) -> bool:
    """By the same pattern, or by one that matched the same files before they were moved."""
    patterns = [other for other, rules in old.per_file.items() if rule in rules]
    return pattern in patterns or sides.follows_a_move(patterns, pattern)


def _wider_exclusions(sides: Sides, old: Settings, new: Settings) -> Loosened:
    """By pattern, so that one which matches nothing yet counts too."""
    general_keys = ("file_resolver.exclude", "file_resolver.extend_exclude")
    always_excluded = list(_USUALLY_EXCLUDED)
    for key in general_keys:
        always_excluded += old.get(key, ())
    for key in (*general_keys, "linter.exclude", "formatter.exclude"):
        known = [*always_excluded, *old.get(key, ())]
        added = [pattern for pattern in new.get(key, ()) if pattern not in known]
        if wider := [pattern for pattern in added if not sides.follows_a_move(known, pattern)]:
            yield "exclude", f"`exclude` gains {', '.join(wider)}"


def _narrower_inclusions(old: Settings, new: Settings) -> Loosened:
    was, now = _included(old), _included(new)
    if "*.py" in now and "*.py" not in was:
        return
    python_patterns = [pattern for pattern in was if pattern.endswith(".py")]
    yield from shrunk({"include": python_patterns}, {"include": now}, "include")


def _included(settings: Settings) -> list[str]:
    return [*settings.get("file_resolver.include", ()), *settings.get("file_resolver.extend_include", ())]


def _remapped_suffixes(settings: Settings) -> set[str]:
    """Which of `py` and `pyi` are read as another language."""
    return set(re.findall(r'"(pyi?)": (?!Python)', str(settings.get("linter.extension"))))


def _options(sides: Sides, settings: RuffSettings, rules: set[str]) -> Settings:
    """The linter's options as a config spells them, without those of linters that have none of these rules."""
    linters = sides.change.once("ruff linters", lambda: linters_of_ruff(tool_setup(sides.change)))
    unused = [name for name, prefixes in linters.items() if not _has_any_rule(prefixes, rules)]
    found = {}
    for key, value in settings.values.items():
        section, _, option = key.removeprefix("linter.").rpartition(".")
        if key.startswith("linter.") and section not in (*unused, "rules", "isort") and option != "per_file_ignores":
            found[key.removeprefix("linter.").replace("_", "-")] = value
    return found


def _has_any_rule(prefixes: Iterable[str], rules: set[str]) -> bool:
    return any(re.match(rf"{prefix}\d", rule) for prefix in prefixes for rule in rules)


def unread_files(sides: Sides) -> Iterator[str]:
    """The Python files that ruff read on the base and does not now, and those that a `.ignore` file newly hides."""
    read_before = files_of_ruff(tool_setup(sides.change, sides.old.root))
    read_now = files_of_ruff(tool_setup(sides.change, sides.new.root))
    files = sides.change.project.files
    for old_path in sorted(read_before):
        path = sides.moves.now_at(old_path)
        if path in files and path not in read_now:
            yield path
    unread = [path for path in files if path not in read_now]
    # Only ruff and its like read `.ignore` files.
    for ignore_file in sorted(sides.edited):
        if posixpath.basename(ignore_file) == ".ignore":
            yield from _hidden_by_new_lines(sides, ignore_file, unread)


def _hidden_by_new_lines(sides: Sides, ignore_file: str, paths: list[str]) -> list[str]:
    folder = ignore_file.removesuffix(".ignore")
    old_lines = sides.old.text(ignore_file).split("\n")
    new_lines = [line for line in sides.new.text(ignore_file).split("\n") if line not in old_lines]
    return [path for path in paths if path.startswith(folder) and matches_path(path.removeprefix(folder), new_lines)]
