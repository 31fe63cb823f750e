"""import-linter's contracts."""

import re
from collections.abc import Iterator
from typing import Any

from goalgate.checks.policy.sides import Sides
from goalgate.config.contracts import read_contracts
from goalgate.config.policy import IMPORT_LINTER_FILES
from goalgate.core.names import within
from goalgate.core.violation import Violation

_LABELS = ("name", "id", "unmatched_ignore_imports_alerting", "broken_contract_guidance", "root_package")
# More of these is stricter, and more of those is looser.
_DEMANDS = ("source_modules", "forbidden_modules", "modules", "containers", "protected_modules", "ancestors")
_ALLOWANCES = ("ignore_imports", "exhaustive_ignores", "allowed_importers", "skip_descendants")
# Each flag's default, and its strict value.
_FLAGS = {
    "exhaustive": ("false", "true"),
    "as_packages": ("true", "true"),
    "allow_indirect_imports": ("false", "false"),
    "exclude_type_checking_imports": ("false", "false"),
    "include_external_packages": ("false", "true"),
}


def contracts(sides: Sides) -> Iterator[Violation]:
    old = None if sides.edited.isdisjoint(IMPORT_LINTER_FILES) else read_contracts(sides.old.root)
    if old is None:
        return
    new = read_contracts(sides.new.root)
    if new is None:
        yield sides.loosened(old.path, "importlinter", "the import contracts are removed")
        return
    if key := _looser_key(sides, old.session, new.session):
        yield sides.loosened(new.path, key, f"import-linter's `{key}` is loosened", (key,))
    for was in old.contracts:
        if all(_looser_key(sides, was, now) for now in new.contracts):
            namesake = next((now for now in new.contracts if now["name"] == was["name"]), None)
            key = _looser_key(sides, was, namesake) if namesake else None
            message = f"the import contract '{was['name']}' " + (f"has a looser `{key}`" if key else "is removed")
            yield sides.loosened(new.path, was["name"], message, (was["name"], key or ""))


def _looser_key(sides: Sides, old: dict[str, Any], new: dict[str, Any]) -> str | None:
    for key in sorted({*old, *new} - {*_LABELS}):
        was, now = _values(old.get(key)), _values(new.get(key))
        if was == now:
            continue
        was = _followed(sides, was)
        if key in _FLAGS:
            default, strict = _FLAGS[key]
            holds = str(new.get(key, default)).lower() in (strict, str(old.get(key, default)).lower())
        elif key in (*_DEMANDS, "root_packages"):
            holds = all(any(within(name, kept) for kept in now) or is_gone(sides, name) for name in was)
        elif key in _ALLOWANCES:
            holds = set(now) <= set(was)
        elif key == "layers":
            holds = all(is_gone(sides, a) or is_gone(sides, b) for a, b in _barred(was) - _barred(now))
        else:
            holds = was == now
        if not holds:
            return key
    return None


def _values(value: Any) -> list[str]:
    return [" ".join(str(item).split()) for item in (value if isinstance(value, list) else [value]) if item]


def _followed(sides: Sides, values: list[str]) -> list[str]:
    """The base's module names, as the change's moves leave them."""
    name_of = sides.change.project.layout.name_of
    renames = {}
    for edit in sides.change.edits:
        if edit.old_path.endswith(".py") and edit.new_path.endswith(".py"):
            was, now = name_of(edit.old_path).split("."), name_of(edit.new_path).split(".")
            while was != now and was and now:
                if is_gone(sides, ".".join(was)):
                    renames[".".join(was)] = ".".join(now)
                was, now = (was[:-1], now[:-1]) if was[-1] == now[-1] else ([], [])
    return [re.sub(r"[\w.]+", lambda name: renames.get(name[0], name[0]), value) for value in values]


def is_gone(sides: Sides, name: str) -> bool:
    """Whether the change deletes the module, so that the contract has to stop naming it."""
    name_of = sides.change.project.layout.name_of
    had, has = (
        any(path.endswith(".py") and f".{name}." in f".{name_of(path)}." for path in side.paths)
        for side in (sides.old, sides.new)
    )
    return had and not has


def _barred(layers: list[str]) -> set[tuple[str, str]]:
    """The (importer, imported) pairs that a list of layers forbids; a layer that must exist is paired with itself."""
    levels = [re.findall(r"[\w.*]+", level) for level in layers]
    pairs = {
        (low, high) for index, level in enumerate(levels) for low in level for above in levels[:index] for high in above
    }
    pairs |= {
        (a, b)
        for text, level in zip(layers, levels, strict=True)
        if "|" in text
        for a in level
        for b in level
        if a != b
    }
    return pairs | {
        (name, name) for text, level in zip(layers, levels, strict=True) for name in level if f"({name})" not in text
    }
