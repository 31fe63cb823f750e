"""import-linter's contracts."""

import re
from collections.abc import Iterable, Iterator
from itertools import permutations, product
from typing import Any

from goalgate.checks.policy.sides import Sides
from goalgate.config.contracts import read_contracts
from goalgate.config.policy import IMPORT_LINTER_FILES
from goalgate.core.names import within
from goalgate.core.violation import Violation

_Contract = dict[str, Any]

_LABELS = ("name", "id", "unmatched_ignore_imports_alerting", "broken_contract_guidance", "root_package")
_MORE_IS_STRICTER = (
    *("source_modules", "forbidden_modules", "modules", "containers", "protected_modules", "ancestors"),
    "root_packages",
)
_MORE_IS_LOOSER = ("ignore_imports", "exhaustive_ignores", "allowed_importers", "skip_descendants")
# Each flag's default, and its strict value.
_FLAGS = {
    "exhaustive": ("false", "true"),
    "as_packages": ("true", "true"),
    "allow_indirect_imports": ("false", "false"),
    "exclude_type_checking_imports": ("false", "false"),
    "include_external_packages": ("false", "true"),
}


def loosened_contracts(sides: Sides) -> Iterator[Violation]:
    if sides.edited.isdisjoint(IMPORT_LINTER_FILES):
        return
    old = read_contracts(sides.old.root)
    if old is None:
        return
    new = read_contracts(sides.new.root)
    if new is None:
        yield sides.violation(old.path, "importlinter", "the import contracts are removed")
        return
    if key := _looser_key(sides, old.session, new.session):
        yield sides.violation(new.path, key, f"import-linter's `{key}` is loosened", (key,))
    for was in old.contracts:
        # A contract may be renamed or merged into another, as long as one of them asks as much.
        if all(_looser_key(sides, was, now) for now in new.contracts):
            yield _lost_contract(sides, new.path, was, new.contracts)


def _lost_contract(sides: Sides, path: str, old: _Contract, new_contracts: Iterable[_Contract]) -> Violation:
    name = old["name"]
    same_name = next((contract for contract in new_contracts if contract["name"] == name), None)
    if same_name and (key := _looser_key(sides, old, same_name)):
        return sides.violation(path, name, f"the import contract '{name}' has a looser `{key}`", (name, key))
    return sides.violation(path, name, f"the import contract '{name}' is removed", (name,))


def _looser_key(sides: Sides, old: _Contract, new: _Contract) -> str | None:
    for key in sorted({*old, *new}):
        if key not in _LABELS and not _is_as_strict(sides, key, old, new):
            return key
    return None


def _is_as_strict(sides: Sides, key: str, old: _Contract, new: _Contract) -> bool:
    was, now = _values(old.get(key)), _values(new.get(key))
    if was == now:
        return True
    if key in _FLAGS:
        default, strict = _FLAGS[key]
        return str(new.get(key, default)).lower() in (strict, str(old.get(key, default)).lower())
    was = _with_new_names(sides, was)
    if key in _MORE_IS_STRICTER:
        dropped = [name for name in was if not any(within(name, kept) for kept in now)]
        return all(sides.is_module_gone(name) for name in dropped)
    if key in _MORE_IS_LOOSER:
        return set(now) <= set(was)
    if key == "layers":
        newly_allowed = _forbidden_imports(was) - _forbidden_imports(now)
        return all(any(_has_left(sides, old, name) for name in pair) for pair in newly_allowed)
    return was == now


def _has_left(sides: Sides, contract: _Contract, layer: str) -> bool:
    """Whether a layer's module is no longer where the contract looks for it."""
    names = [f"{container}.{layer}" for container in _values(contract.get("containers"))] or [layer]
    return all(map(sides.is_module_gone, names))


def _values(value: Any) -> list[str]:
    items = value if isinstance(value, list) else [value]
    return [" ".join(str(item).split()) for item in items if item]


def _with_new_names(sides: Sides, values: list[str]) -> list[str]:
    """The base's module names, as the change's moves leave them."""
    moved = sides.moves.module_names(sides.change.project.layout.name_of)
    renames = {old: new for old, new in moved if sides.is_module_gone(old)}
    return [re.sub(r"[\w.]+", lambda name: renames.get(name[0], name[0]), value) for value in values]


def _forbidden_imports(layers: list[str]) -> set[tuple[str, str]]:
    """The (importer, imported) pairs that a list of layers forbids; a layer that must exist is paired with itself."""
    pairs: set[tuple[str, str]] = set()
    above: list[str] = []
    for level in layers:
        names = re.findall(r"[\w.*]+", level)
        pairs.update(product(names, above))
        # Modules separated by `|` may not import each other.
        if "|" in level:
            pairs.update(permutations(set(names), 2))
        # A layer in brackets is optional.
        pairs.update((name, name) for name in names if f"({name})" not in level)
        above += names
    return pairs
