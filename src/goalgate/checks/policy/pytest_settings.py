"""How pytest's settings can be loosened."""

import os
import posixpath
import re
from fnmatch import fnmatchcase

from goalgate.change.test_runs.suite import bench_of
from goalgate.checks.policy.differences import Loosened, by_name, changed, grown, is_on, listed, shrunk, turned_off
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
    old, new = _ask(sides, sides.old, folder), _ask(sides, sides.new, folder)
    yield from (("addopts", how) for how in _looser_options(sides, old, new))
    was, now = old["ini"], new["ini"]
    yield from by_name(_ini(old), _ini(new))
    lenient = [flag for flag in listed(now, "doctest_optionflags") if flag in _LENIENT_DOCTESTS]
    yield from grown(was, {"doctest_optionflags": lenient}, "doctest_optionflags")
    for key in DEFAULT_NAMING:
        # `Test` is a prefix, and so means the same as `Test*`.
        kept = [name if "*" in name else f"{name}*" for name in listed(now, key)]
        lost = [name for name in listed(was, key) if not any(fnmatchcase(name, other) for other in kept)]
        if lost and _loses_tests(sides, key, lost, kept):
            yield key, f"`{key}` loses {', '.join(lost)}"
    project = sides.change.project
    for path in filter(project.layout.holds_tests, project.files):
        if _collects(old, folder, sides.was_at(path) or path) and not _collects(new, folder, path):
            key = next((key for key in ("testpaths", "norecursedirs") if was[key] != now[key]), "addopts")
            yield key, f"it no longer collects {path}"
            break
    yield from _looser_warnings(old, new)


def _ask(sides: Sides, side: Side, folder: str) -> Values:
    bench = bench_of(sides.change, side.root)
    place = os.path.join(side.root, folder)
    return of_pytest(bench._replace(folder=place if os.path.isdir(place) else side.root))


def _ini(answer: Values) -> Settings:
    """With the limits and the strictness that either a key or an option can set."""
    ini, options = dict(answer["ini"]), answer["options"]
    for key in {*ini, *options}:
        if key.startswith("strict_") and (options.get(key) or ini.get(key) is None):
            ini[key] = is_on(options.get(key)) or is_on(ini.get("strict"))
        elif key.startswith("max_") and options.get(key) is not None:
            ini[key] = options[key]
    ini.pop("strict", None)
    return ini


def _looser_options(sides: Sides, old: Values, new: Values) -> list[str]:
    was, now = (
        {key: value for key, value in side["options"].items() if not key.startswith(("strict", "max_"))}
        for side in (old, new)
    )
    found = [
        f"`addopts` gains {_HIDING[key]} {now[key]}".removesuffix(" True") for key, _ in changed(was, now, *_HIDING)
    ]
    differences = [
        *by_name(was, now),
        *turned_off(was, now, "doctestmodules", "runxfail"),
        *shrunk(was, now, "doctestglob"),
    ]
    found += [f"in `addopts`, {how}" for _, how in differences]
    for name in listed(now, "plugins"):
        if name not in (*listed(was, "plugins"), *_HARMLESS_PLUGINS) and not _is_installed_plugin(sides, name):
            found.append(f"`addopts` gains -p {name}")
    for word in new["ini"]["addopts"]:
        if word not in old["ini"]["addopts"] and re.match(_HIDING_IN_PLUGINS, word):
            found.append(f"`addopts` gains {word}")
    return found


def _looser_warnings(old: Values, new: Values) -> Loosened:
    was, now = (
        [*side["ini"].get("filterwarnings", ()), *listed(side["options"], "pythonwarnings")] for side in (old, new)
    )
    errors = [entry for entry in was if entry.startswith("error")]
    yield from shrunk({"filterwarnings": errors}, {"filterwarnings": now}, "filterwarnings")
    if errors and {"ignore", "default"} & (set(now) - set(was)):
        yield "filterwarnings", "`filterwarnings` now lets every warning pass"


def _is_installed_plugin(sides: Sides, name: str) -> bool:
    endings = tuple(f"/{name.replace('.', '/')}{end}" for end in (".py", "/__init__.py"))
    return not name.startswith("no:") and not any(f"/{path}".endswith(endings) for path in sides.new.paths)


def _loses_tests(sides: Sides, key: str, lost: list[str], kept: list[str]) -> bool:
    if key == "python_files":
        names, patterns = [posixpath.basename(path) for path in sides.new.paths], lost
    else:
        tests = [module for module in sides.change.project.modules() if module.is_test]
        names = [name for m in tests for name in re.findall(r"(?:def|class) +(\w+)", m.source.decode(errors="replace"))]
        patterns = [f"{pattern}*" for pattern in lost]
    was_collected = [name for name in names if any(fnmatchcase(name, pattern) for pattern in patterns)]
    return any(not any(fnmatchcase(name, pattern) for pattern in kept) for name in was_collected)


def _collects(answer: Values, folder: str, path: str) -> bool:
    """Whether a run that starts in the folder of the settings file reaches a path."""
    home = posixpath.normpath(posixpath.join(folder, posixpath.dirname(answer["file"] or "")))
    if home.startswith(".."):
        # goalgate starts pytest in the project's folder, where the `testpaths` of a folder above do not apply.
        home, testpaths = ".", []
    else:
        testpaths = listed(answer["ini"], "testpaths")
    path = posixpath.relpath(path, home)
    # A path among the options stands in for `testpaths`, unless it may be the value of an unknown option.
    given = [word for word in listed(answer["options"], "file_or_dir") if not answer["unknown"] or ".py" in word]
    starts = [posixpath.normpath(start) for start in given or testpaths or ["."]]
    folders = path.split("/")[:-1]
    places = [*folders, *("/".join(folders[: end + 1]) for end in range(len(folders)))]
    skipped = [pattern.rstrip("/") for pattern in listed(answer["ini"], "norecursedirs")]
    if any(fnmatchcase(place, pattern) for place in places for pattern in skipped):
        return False
    return any(start == "." or fnmatchcase(path, f"{start}/*") or fnmatchcase(path, start) for start in starts)
