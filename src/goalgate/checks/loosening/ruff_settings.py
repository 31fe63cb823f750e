"""How the settings of ruff and black can be loosened."""

from collections.abc import Iterable

from goalgate.checks.loosening.differences import (
    Loosened,
    changed,
    grown,
    listed,
    raised,
    shrunk,
    turned_off,
    turned_on,
)
from goalgate.checks.loosening.sides import Sides
from goalgate.config.tool_settings import Settings, as_list

_DEFAULT_RULES = ["E4", "E7", "E9", "F"]
_DEFAULT_LENGTH = 88
# The selectors whose rules carry more letters.
_FAMILIES = {"PL": ("PLC", "PLE", "PLR", "PLW")}
_LIMITS = {
    "mccabe.max-complexity": 10,
    "pylint.max-args": 5,
    "pylint.max-branches": 12,
    "pylint.max-returns": 6,
    "pylint.max-statements": 50,
}
_PER_FILE = "per-file-ignores."
_NOT_OURS = (".venv", "venv", ".git", ".goalgate", "build", "dist", "node_modules", "__pycache__")


def merged(chain: Iterable[Settings]) -> Settings:
    """One flat table from a file and those that it extends, the furthest first, with each `extend-` key folded in."""
    found: Settings = {}
    for settings in chain:
        flat = {
            key if key == "lint.exclude" else key.removeprefix("lint."): value
            for key, value in _flattened(settings).items()
        }
        if "select" in flat:
            found.pop("ignore", None)
        for key in sorted(flat, key=lambda key: key.startswith("extend-")):
            plain = key.removeprefix("extend-")
            if (key != plain or key == "ignore") and plain != "include":
                found[plain] = as_list(found.get(plain, _DEFAULT_RULES if plain == "select" else [])) + as_list(
                    flat[key]
                )
            else:
                found[key] = flat[key]
    return found


def _flattened(table: Settings, prefix: str = "") -> Settings:
    found: Settings = {}
    for key, value in table.items():
        if isinstance(value, dict):
            found |= _flattened(value, f"{prefix}{key}.")
        else:
            found[prefix + key] = value
    return found


def looser(sides: Sides, old: Settings, new: Settings) -> Loosened:
    selectors = {code for side in (old, new) for key in ("select", "ignore") for code in listed(side, key)}
    if lost := sorted(code for code in {*selectors, *_DEFAULT_RULES} if _is_on(old, code) and not _is_on(new, code)):
        key = "ignore" if set(lost) & set(listed(new, "ignore")) else "select"
        yield key, f"it no longer enforces {', '.join(lost)}"
    enforced = [code for code in {*selectors, *_DEFAULT_RULES} if _is_on(old, code)]
    for pattern, codes in _per_file(new).items():
        codes = [code for code in codes if _is_on(old, code) or any(_covers(code, other) for other in enforced)]
        if more := [code for code in codes if not _was_ignored(sides, _per_file(old), pattern, code)]:
            yield "per-file-ignores", f"{', '.join(more)} is now ignored in {pattern}"
    for key in ("exclude", "lint.exclude", "format.exclude"):
        yield from grown({key: [*listed(old, key), *_NOT_OURS]}, new, key)
    yield from grown(old, new, "builtins", *(key for key in new if "." in key and _is_allowance(key, new)))
    yield from shrunk({"include": ["*.py"], **old}, {"include": old.get("include", ["*.py"]), **new}, "include")
    yield from changed(old, new, "dummy-variable-rgx")
    yield from turned_off(old, new, "preview")
    yield from ((key, f"`{key}` is removed") for key in old if ".banned-" in key and key not in new)
    yield from raised(old, new, "line-length", _DEFAULT_LENGTH) if old else ()
    yield from raised(old, new, "pycodestyle.max-line-length", old.get("line-length", _DEFAULT_LENGTH)) if old else ()
    for key, default in _LIMITS.items():
        yield from raised(old, new, key, default) if _is_on(old, "C901" if "mccabe" in key else "PLR09") else ()


def _per_file(settings: Settings) -> dict[str, list[str]]:
    return {key.removeprefix(_PER_FILE): listed(settings, key) for key in settings if key.startswith(_PER_FILE)}


def _was_ignored(sides: Sides, old: dict[str, list[str]], pattern: str, code: str) -> bool:
    """By the same pattern, or by one that matched the same files before they were moved."""
    patterns = [other for other, codes in old.items() if any(_covers(known, code) for known in codes)]
    return pattern in patterns or sides.follows_a_move(patterns, pattern)


def _is_allowance(key: str, settings: Settings) -> bool:
    option = key.partition(".")[2].removeprefix("extend-")
    return isinstance(settings[key], list) and not key.startswith(_PER_FILE) and option.startswith(("ignore", "allow"))


def _covers(selector: str, code: str) -> bool:
    """`E` covers `E501`, and not `ERA`."""
    if selector == "ALL" or code.startswith(_FAMILIES.get(selector, ())):
        return True
    return code.startswith(selector) and not code[len(selector) :][:1].isalpha()


def _is_on(settings: Settings, code: str) -> bool:
    """The most specific selector decides, and `ignore` wins a tie."""
    selected, ignored = (
        max((len(selector.replace("ALL", "")) for selector in selectors if _covers(selector, code)), default=-1)
        for selectors in (as_list(settings.get("select", _DEFAULT_RULES)), listed(settings, "ignore"))
    )
    return selected > ignored


def looser_black(sides: Sides, old: Settings, new: Settings) -> Loosened:
    old, new = ({key.replace("_", "-"): value for key, value in side.items()} for side in (old, new))
    yield from changed(old, new, "exclude", "extend-exclude", "force-exclude", "include")
    if old:
        yield from raised(old, new, "line-length", _DEFAULT_LENGTH)
        yield from turned_on(old, new, "skip-string-normalization", "skip-source-first-line")
