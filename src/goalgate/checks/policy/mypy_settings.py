"""How mypy's settings can be loosened, for the whole project or for some modules."""

import posixpath
from fnmatch import fnmatchcase

from goalgate.change.diff.before import project_before
from goalgate.change.test_runs.suite import tool_setup
from goalgate.checks.policy.differences import Loosened, grown, is_on, listed, looser_by_name, shrunk, turned_off
from goalgate.checks.policy.sides import Side, Sides
from goalgate.checks.tools.mypy import settings_arguments
from goalgate.config.tool_settings import Settings
from goalgate.core.names import within
from goalgate.runners.tools.effective_settings import Values, of_mypy

_MOST_KEYS_SHOWN = 3
_SKIPPING = ("skip", "silent")
# These say nothing of the code, or repeat another option.
_IRRELEVANT = (
    *("warn_unused_configs", "ignore_missing_imports_per_module", "skip_version_check", "skip_cache_mtime_checks"),
    *("disable_error_code", "enable_error_code"),
)
# mypy's internal names for options that a config spells differently.
_AS_WRITTEN = {"disabled_error_codes": "disable_error_code", "enabled_error_codes": "enable_error_code"}


def looser(sides: Sides) -> Loosened:
    old_names = _old_module_names(sides)
    old = _effective_settings(sides, sides.old, list(old_names.values()))
    new = _effective_settings(sides, sides.new, list(old_names))
    everywhere = dict(_looser(old["everywhere"], new["everywhere"]))
    if everywhere and _is_strict(sides.old) and not _is_strict(sides.new):
        yield "strict", f"`strict` is turned off, and with it {', '.join(list(everywhere)[:_MOST_KEYS_SHOWN])}"
    else:
        yield from everywhere.items()
    yield from _looser_files(sides, old["everywhere"], new["everywhere"])
    yield from _looser_per_module(old, new, old_names, reported=set(everywhere))


def _old_module_names(sides: Sides) -> dict[str, str]:
    """Each module's name on the base, by its name now."""
    project = sides.change.project
    old_layout = project_before(sides.change).layout
    return {project.layout.name_of(path): old_layout.name_of(sides.old_path_of(path)) for path in project.files}


def _looser_per_module(old: Values, new: Values, old_names: dict[str, str], reported: set[str]) -> Loosened:
    """Each key is reported once, for the first module in which it is looser."""
    for name, old_name in old_names.items():
        old_overrides, new_overrides = old["modules"][old_name], new["modules"][name]
        if not old_overrides and not new_overrides:
            continue
        for key, how in _looser(old["everywhere"] | old_overrides, new["everywhere"] | new_overrides):
            if key not in reported:
                reported.add(key)
                yield key, f"{how} for {name}"


def _effective_settings(sides: Sides, side: Side, modules: list[str]) -> Values:
    return of_mypy(tool_setup(sides.change, side.root), settings_arguments(side.root), modules)


def _is_strict(side: Side) -> bool:
    _, settings = side.settings("mypy")
    return is_on(settings.get("strict"))


def _comparable(settings: Settings) -> Settings:
    return {key: value for key, value in settings.items() if key not in _IRRELEVANT}


def _looser(old: Settings, new: Settings) -> Loosened:
    for key, how in looser_by_name(_comparable(old), _comparable(new)):
        written = _AS_WRITTEN.get(key, key)
        yield written, how.replace(key, written)
    yield from turned_off(old, new, "local_partial_types")
    yield from grown(old, new, "always_true", "always_false", "untyped_calls_exclude")
    if new.get("follow_imports") in _SKIPPING and new["follow_imports"] != old.get("follow_imports"):
        yield "follow_imports", f"`follow_imports` is {new['follow_imports']}"


def _looser_files(sides: Sides, old: Settings, new: Settings) -> Loosened:
    yield from grown(old, new, "exclude")
    yield from shrunk(old, new, "plugins")
    if local := [name for name in listed(new, "plugins") if ".py" in name and name not in listed(old, "plugins")]:
        yield "plugins", f"`plugins` gains {local[0]}, which can silence any error"
    for path in sides.change.project.files:
        if _covers(sides, sides.old, old, sides.old_path_of(path)) and not _covers(sides, sides.new, new, path):
            yield "files", f"it no longer checks {path}"
            return


def _covers(sides: Sides, side: Side, settings: Settings, path: str) -> bool:
    layout = sides.change.project.layout
    files = [posixpath.normpath(name) for name in listed(settings, "files")]
    names = listed(settings, "packages") + listed(settings, "modules")
    if not (files or names) or side.settings_file("mypy").startswith("../"):
        return layout.is_production(path)
    if any(name == "." or within(path, name, "/") or fnmatchcase(path, name) for name in files):
        return True
    return any(within(layout.name_of(path), name) for name in names)
