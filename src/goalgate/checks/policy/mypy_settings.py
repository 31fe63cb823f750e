"""How mypy's settings can be loosened, for the whole project or for some modules."""

import posixpath
from fnmatch import fnmatchcase

from goalgate.change.diff.before import project_before
from goalgate.change.test_runs.suite import bench_of
from goalgate.checks.policy.differences import Loosened, by_name, grown, is_on, listed, shrunk, turned_off
from goalgate.checks.policy.sides import Side, Sides
from goalgate.checks.tools.mypy import settings_arguments
from goalgate.config.tool_settings import Settings, settings_in_force
from goalgate.core.names import within
from goalgate.runners.tools.effective_settings import Values, of_mypy

_SKIPPING = ("skip", "silent")
# These say nothing of the code, or repeat another option.
_PASSED_OVER = (
    *("warn_unused_configs", "ignore_missing_imports_per_module", "skip_version_check", "skip_cache_mtime_checks"),
    *("disable_error_code", "enable_error_code"),
)
_AS_WRITTEN = {"disabled_error_codes": "disable_error_code", "enabled_error_codes": "enable_error_code"}


def looser(sides: Sides) -> Loosened:
    name_now, name_before = sides.change.project.layout.name_of, project_before(sides.change).layout.name_of
    names = {name_now(path): name_before(sides.was_at(path) or path) for path in sides.change.project.files}
    old, new = _ask(sides, sides.old, list(names.values())), _ask(sides, sides.new, list(names))
    everywhere = dict(_looser(old["everywhere"], new["everywhere"]))
    if everywhere and _is_strict(sides.old) and not _is_strict(sides.new):
        yield "strict", f"`strict` is turned off, and with it {', '.join(list(everywhere)[:3])}"
    else:
        yield from everywhere.items()
    yield from _of_files(sides, old["everywhere"], new["everywhere"])
    reported = set(everywhere)
    for name, old_name in names.items():
        was, now = old["modules"][old_name], new["modules"][name]
        if was or now:
            for key, how in _looser(old["everywhere"] | was, new["everywhere"] | now):
                if key not in reported:
                    reported.add(key)
                    yield key, f"{how} for {name}"


def _ask(sides: Sides, side: Side, modules: list[str]) -> Values:
    return of_mypy(bench_of(sides.change, side.root), settings_arguments(side.root), modules)


def _is_strict(side: Side) -> bool:
    return is_on((settings_in_force(side.root, "mypy") or ("", {}))[1].get("strict"))


def _looser(old: Settings, new: Settings) -> Loosened:
    was, now = ({key: value for key, value in side.items() if key not in _PASSED_OVER} for side in (old, new))
    for key, how in by_name(was, now):
        written = _AS_WRITTEN.get(key, key)
        yield written, how.replace(key, written)
    yield from turned_off(old, new, "local_partial_types")
    yield from grown(old, new, "always_true", "always_false", "untyped_calls_exclude")
    if new.get("follow_imports") in _SKIPPING and new["follow_imports"] != old.get("follow_imports"):
        yield "follow_imports", f"`follow_imports` is {new['follow_imports']}"


def _of_files(sides: Sides, old: Settings, new: Settings) -> Loosened:
    yield from grown(old, new, "exclude")
    yield from shrunk(old, new, "plugins")
    if local := [name for name in listed(new, "plugins") if ".py" in name and name not in listed(old, "plugins")]:
        yield "plugins", f"`plugins` gains {local[0]}, which can silence any error"
    for path in sides.change.project.files:
        if _covers(sides, sides.old, old, sides.was_at(path) or path) and not _covers(sides, sides.new, new, path):
            yield "files", f"it no longer checks {path}"
            return


def _covers(sides: Sides, side: Side, settings: Settings, path: str) -> bool:
    layout = sides.change.project.layout
    files = [posixpath.normpath(name) for name in listed(settings, "files")]
    names = listed(settings, "packages") + listed(settings, "modules")
    if not files + names or side.settings_file("mypy").startswith("../"):
        return layout.is_production(path)
    if any(name == "." or within(path, name, "/") or fnmatchcase(path, name) for name in files):
        return True
    return any(within(layout.name_of(path), name) for name in names)
