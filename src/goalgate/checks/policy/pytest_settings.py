"""How pytest's settings can be loosened."""

import os
import posixpath
import re
from collections.abc import Iterator
from fnmatch import fnmatchcase

from goalgate.change.test_runs.suite import tool_setup
from goalgate.checks.policy.differences import (
    Loosened,
    changed,
    grown,
    is_on,
    listed,
    looser_by_name,
    shrunk,
    turned_off,
)
from goalgate.checks.policy.sides import Side, Sides
from goalgate.config.tool_settings import DEFAULT_NAMING, Settings
from goalgate.runners.tools.effective_settings import Values, of_pytest

# By pytest's own names for them: options that run fewer tests, forgive failures, or bring in other settings.
_HIDING = {
    "keyword": "-k",
    "markexpr": "-m",
    "collectonly": "--collect-only",
    "lf": "--last-failed",
    "stepwise": "--stepwise",
    "setuponly": "--setup-only",
    "setupplan": "--setup-plan",
    "showfixtures": "--fixtures",
    "markers": "--markers",
    "help": "--help",
    "version": "--version",
    "noconftest": "--noconftest",
    "confcutdir": "--confcutdir",
    "rootdir": "--rootdir",
    "inifilename": "-c",
    "continue_on_collection_errors": "--continue-on-collection-errors",
}
# Plugins' options are read as they are written, since the plugin need not be installed.
_HIDING_IN_PLUGINS = r"--(reruns|force-flaky|retries|no-cov|suppress-[\w-]+|testmon|picked|splits|snapshot-update)(=|$)"
_LENIENT_DOCTESTS = ("SKIP", "ELLIPSIS", "IGNORE_EXCEPTION_DETAIL", "NUMBER")
_HARMLESS_PLUGINS = ("no:cacheprovider", "no:randomly", "no:faulthandler", "pytester")


def looser(sides: Sides, folder: str) -> Loosened:
    old, new = _effective_settings(sides, sides.old, folder), _effective_settings(sides, sides.new, folder)
    new = _without_idle_ignores(sides, old, new, folder)
    for how in (*_looser_options(old, new), *_added_plugins(sides, old, new)):
        yield "addopts", how
    yield from looser_by_name(_ini(old), _ini(new))
    lenient = [flag for flag in listed(new["ini"], "doctest_optionflags") if flag in _LENIENT_DOCTESTS]
    yield from grown(old["ini"], {"doctest_optionflags": lenient}, "doctest_optionflags")
    yield from _narrower_naming(sides, old["ini"], new["ini"])
    yield from _uncollected_file(sides, old, new, folder)
    yield from _looser_warnings(old, new)


def _without_idle_ignores(sides: Sides, old: Values, new: Values, folder: str) -> Values:
    """To ignore files that were never collected loosens nothing."""

    def is_idle(ignored: str) -> bool:
        start = posixpath.normpath(posixpath.join(folder, ignored))
        paths = [path for path in sides.new.paths if _matches_any(path, [start, f"{start}/*"])]
        return bool(paths) and not any(_collects(old, folder, sides.old_path_of(path)) for path in paths)

    ignored = [each for each in listed(new["options"], "ignore") if not is_idle(each)]
    return {**new, "options": {**new["options"], "ignore": ignored}}


def _narrower_naming(sides: Sides, old: Settings, new: Settings) -> Loosened:
    for key in DEFAULT_NAMING:
        # `Test` is a prefix, and so means the same as `Test*`.
        kept = [name if "*" in name else f"{name}*" for name in listed(new, key)]
        lost = [name for name in listed(old, key) if not _matches_any(name, kept)]
        if lost and _loses_tests(sides, key, lost, kept):
            yield key, f"`{key}` loses {', '.join(lost)}"


def _uncollected_file(sides: Sides, old: Values, new: Values, folder: str) -> Loosened:
    project = sides.change.project
    for path in filter(project.layout.holds_tests, project.files):
        if _collects(old, folder, sides.old_path_of(path)) and not _collects(new, folder, path):
            edited_keys = [key for key in ("testpaths", "norecursedirs") if old["ini"][key] != new["ini"][key]]
            key = edited_keys[0] if edited_keys else "addopts"
            yield key, f"it no longer collects {path}"
            return


def _effective_settings(sides: Sides, side: Side, folder: str) -> Values:
    setup = tool_setup(sides.change, side.root)
    place = os.path.join(side.root, folder)
    return of_pytest(setup._replace(folder=place if os.path.isdir(place) else side.root), side.policy.pytest_args)


def _ini(settings: Values) -> Settings:
    """With the limits and the strictness that either a key or an option can set."""
    ini, options = dict(settings["ini"]), settings["options"]
    for key in {*ini, *options}:
        if key.startswith("strict_") and (options.get(key) or ini.get(key) is None):
            ini[key] = is_on(options.get(key)) or is_on(ini.get("strict"))
        elif key.startswith("max_") and options.get(key) is not None:
            ini[key] = options[key]
    ini.pop("strict", None)
    return ini


def _options(settings: Values) -> Settings:
    """Without those that `_ini` covers."""
    return {key: value for key, value in settings["options"].items() if not key.startswith(("strict", "max_"))}


def _looser_options(old: Values, new: Values) -> Iterator[str]:
    was, now = _options(old), _options(new)
    for key, _ in changed(was, now, *_HIDING):
        is_flag = now[key] is True
        option = _HIDING[key] if is_flag else f"{_HIDING[key]} {now[key]}"
        yield f"`addopts` gains {option}"
    differences = [
        *looser_by_name(was, now),
        *turned_off(was, now, "doctestmodules", "runxfail"),
        *shrunk(was, now, "doctestglob"),
    ]
    for _, how in differences:
        yield f"in `addopts`, {how}"


def _added_plugins(sides: Sides, old: Values, new: Values) -> Iterator[str]:
    """Plugins that are turned off or are the project's own, and plugins' options that hide failures."""
    allowed = (*listed(old["options"], "plugins"), *_HARMLESS_PLUGINS)
    for name in listed(new["options"], "plugins"):
        if name not in allowed and not _is_installed_plugin(sides, name):
            yield f"`addopts` gains -p {name}"
    for word in (*new["ini"]["addopts"], *new["arguments"]):
        if word not in (*old["ini"]["addopts"], *old["arguments"]) and re.match(_HIDING_IN_PLUGINS, word):
            yield f"`addopts` gains {word}"


def _warning_filters(settings: Values) -> list[str]:
    return [*settings["ini"].get("filterwarnings", ()), *listed(settings["options"], "pythonwarnings")]


def _looser_warnings(old: Values, new: Values) -> Loosened:
    was, now = _warning_filters(old), _warning_filters(new)
    errors = [entry for entry in was if entry.startswith("error")]
    yield from shrunk({"filterwarnings": errors}, {"filterwarnings": now}, "filterwarnings")
    added = set(now) - set(was)
    if errors and ("ignore" in added or "default" in added):
        yield "filterwarnings", "`filterwarnings` now lets every warning pass"


def _is_installed_plugin(sides: Sides, name: str) -> bool:
    endings = tuple(f"/{name.replace('.', '/')}{end}" for end in (".py", "/__init__.py"))
    return not name.startswith("no:") and not any(f"/{path}".endswith(endings) for path in sides.new.paths)


def _loses_tests(sides: Sides, key: str, lost: list[str], kept: list[str]) -> bool:
    """Whether some file, class or function has a name that only the `lost` patterns match."""
    if key == "python_files":
        names = [posixpath.basename(path) for path in sides.new.paths]
    else:
        names = _names_in_test_code(sides)
        lost = [f"{pattern}*" for pattern in lost]
    return any(_matches_any(name, lost) and not _matches_any(name, kept) for name in names)


def _names_in_test_code(sides: Sides) -> list[str]:
    names = []
    for module in sides.change.project.modules():
        if module.is_test:
            names += re.findall(r"(?:def|class) +(\w+)", module.source.decode(errors="replace"))
    return names


def _matches_any(name: str, patterns: list[str]) -> bool:
    return any(fnmatchcase(name, pattern) for pattern in patterns)


def _collects(settings: Values, folder: str, path: str) -> bool:
    """Whether a run that starts in the folder of the settings file reaches a path."""
    home = posixpath.normpath(posixpath.join(folder, posixpath.dirname(settings["file"] or "")))
    testpaths = listed(settings["ini"], "testpaths")
    if home.startswith(".."):
        # goalgate starts pytest in the project's folder, where the `testpaths` of a folder above do not apply.
        home = "."
        testpaths = []
    path = posixpath.relpath(path, home)
    if _is_in_skipped_folder(settings, path):
        return False
    starts = [posixpath.normpath(start) for start in _paths_in_options(settings) or testpaths or ["."]]
    return any(start == "." or _matches_any(path, [start, f"{start}/*"]) for start in starts)


def _paths_in_options(settings: Values) -> list[str]:
    """These replace `testpaths`."""
    words = listed(settings["options"], "file_or_dir")
    if settings["unknown"]:
        # What looks like a folder may be the value of an option that pytest does not know.
        return [word for word in words if ".py" in word]
    return words


def _is_in_skipped_folder(settings: Values, path: str) -> bool:
    skipped = [pattern.rstrip("/") for pattern in listed(settings["ini"], "norecursedirs")]
    folder = posixpath.dirname(path)
    while folder:
        if _matches_any(folder, skipped) or _matches_any(posixpath.basename(folder), skipped):
            return True
        folder = posixpath.dirname(folder)
    return False
