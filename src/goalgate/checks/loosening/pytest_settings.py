"""How pytest's settings can be loosened."""

import posixpath
import re
from fnmatch import fnmatchcase

from goalgate.checks.loosening.differences import Loosened, listed, shrunk, turned_off
from goalgate.checks.loosening.sides import Sides
from goalgate.config.tool_settings import DEFAULT_NAMING, Settings
from goalgate.core.names import within

# Options that run fewer tests, forgive failures, or bring in other settings or code.
_HIDING = """-k -m --deselect --ignore --ignore-glob --co --collect-only --collectonly --lf --last-failed --sw
--stepwise --setup-only --setup-plan --fixtures --markers --version --help -h --noconftest --confcutdir --rootdir
-c --config-file -o --override-ini -p --continue-on-collection-errors --reruns --no-cov --suppress-no-test-exit-code
--suppress-tests-failed-exit-code"""
_DEMANDING = ("--strict", "--strict-markers", "--strict-config", "--doctest-modules", "--runxfail")
_STRICT_KEYS = ("xfail_strict", "strict_xfail", "strict", "strict_markers", "strict_config")
_HARMLESS_PLUGINS = ("no:cacheprovider", "no:randomly", "no:faulthandler", "pytester")
_OPTION = r"""(?<!\S)(--[\w-]+|-\w)(?:[= ]?\s*("[^"]*"|'[^']*'|[^\s-]\S*))?"""


def looser(sides: Sides, old: Settings, new: Settings) -> Loosened:
    was, now = _options(old), _options(new)
    for option, value in sorted(now - was):
        if (
            option in _HIDING.split()
            and value not in _HARMLESS_PLUGINS
            and not _is_installed_plugin(sides, option, value)
        ):
            yield "addopts", f"`addopts` gains {option} {value}".strip()
    for option, value in sorted(was - now):
        is_lowered = option == "--cov-fail-under" and not any(
            o == option and _number(v) >= _number(value) for o, v in now
        )
        if (
            is_lowered
            or (option in _DEMANDING and all(o != option for o, _ in now))
            or (option, value) == ("-W", "error")
        ):
            yield "addopts", f"`addopts` loses {option} {value}".strip()
    yield from turned_off(old, new, *_STRICT_KEYS)
    for key, usual in DEFAULT_NAMING.items():
        # `Test` is a prefix, and so means the same as `Test*`.
        kept = [name if "*" in name else f"{name}*" for name in listed(new, key) or usual]
        lost = [name for name in listed(old, key) or usual if not any(fnmatchcase(name, other) for other in kept)]
        if lost and _loses_tests(sides, key, lost, kept):
            yield key, f"`{key}` loses {', '.join(lost)}"
    tests = [path for path in sides.change.project.files if sides.change.project.layout.holds_tests(path)]
    if dropped := [path for path in tests if _collects(old, path) and not _collects(new, path)]:
        key = "testpaths" if listed(old, "testpaths") != listed(new, "testpaths") else "norecursedirs"
        yield key if old.get(key) != new.get(key) else "addopts", f"it no longer collects {dropped[0]}"
    errors = [entry for entry in listed(old, "filterwarnings") if entry.startswith("error")]
    yield from shrunk({"filterwarnings": errors}, new, "filterwarnings")
    if errors and "ignore" in set(listed(new, "filterwarnings")) - set(listed(old, "filterwarnings")):
        yield "filterwarnings", "`filterwarnings` now ignores every warning"


def _addopts(settings: Settings) -> str:
    value = settings.get("addopts", "")
    return (
        " ".join(repr(part) if " " in part and part[0] != "-" else part for part in map(str, value))
        if isinstance(value, list)
        else str(value)
    )


def _options(settings: Settings) -> set[tuple[str, str]]:
    # `-qk name` is `-q -k name`.
    spaced = re.sub(r"(?<!\S)-[qvsxl]+(?=[kmpoc])", "-", _addopts(settings))
    return {(option, value.strip("\"'")) for option, value in re.findall(_OPTION, spaced)}


def _number(text: str) -> float:
    return float(text) if text.replace(".", "", 1).isdecimal() else 0


def _is_installed_plugin(sides: Sides, option: str, name: str) -> bool:
    is_ours = any(
        f"/{path}".endswith(f"/{name.replace('.', '/')}{end}")
        for path in sides.new.paths
        for end in (".py", "/__init__.py")
    )
    return option == "-p" and not name.startswith("no:") and not is_ours


def _loses_tests(sides: Sides, key: str, lost: list[str], kept: list[str]) -> bool:
    if key == "python_files":
        names = [posixpath.basename(path) for path in sides.new.paths]
        return any(
            fnmatchcase(name, pattern) and not any(fnmatchcase(name, k) for k in kept)
            for name in names
            for pattern in lost
        )
    names = [name for m in sides.change.project.modules() if m.is_test for name in _names_in(m.source)]
    return any(
        fnmatchcase(name, f"{pattern}*") and not any(fnmatchcase(name, k) for k in kept)
        for name in names
        for pattern in lost
    )


def _names_in(source: bytes) -> list[str]:
    return re.findall(r"(?:def|class) +(\w+)", source.decode(errors="replace"))


def _collects(settings: Settings, path: str) -> bool:
    # A path among the options stands in for `testpaths`.
    given = [word.partition("::") for word in _addopts(settings).split() if re.fullmatch(r"[\w./]+\.py(::.+)?", word)]
    starts = [start if not selector else "-" for start, _, selector in given] or listed(settings, "testpaths") or ["."]
    starts = [posixpath.normpath(start) for start in starts]
    folders = path.split("/")[:-1]
    places = [*folders, *("/".join(folders[: end + 1]) for end in range(len(folders)))]
    if any(
        fnmatchcase(place, pattern.rstrip("/")) for place in places for pattern in listed(settings, "norecursedirs")
    ):
        return False
    return any(
        start == "." or within(path, start, "/") or fnmatchcase(path, f"{start}/*") or fnmatchcase(path, start)
        for start in starts
    )
