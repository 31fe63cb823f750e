"""What a change does to production code, leaving aside docstrings, annotations, imports, renames and moves."""

import ast
from collections.abc import Iterator
from typing import NamedTuple

from goalgate.change.change import Change
from goalgate.change.diff.non_behavioural import is_non_behavioural
from goalgate.change.diff.pairing import Pairing, pairing_of
from goalgate.change.diff.units import MODULE_CODE, Unit
from goalgate.source.architecture import roles
from goalgate.source.module import Module
from goalgate.source.project import Project
from goalgate.source.semantics.hierarchy import external_bases, members
from goalgate.source.semantics.symbols import Class, Defined, External, Missing, lookup, resolve, resolve_import
from goalgate.source.syntax import standard_decorators
from goalgate.source.syntax.nodes import FunctionNode, definitions_in, last_name, string_of


class ChangedFunction(NamedTuple):
    module: Module
    # Inside the module: `total`, or `Cart.total`.
    name: str
    node: FunctionNode
    # The same function on the other side of the change; None if it is added or removed.
    counterpart: FunctionNode | None

    @property
    def is_added(self) -> bool:
        return self.counterpart is None

    @property
    def called_as(self) -> str:
        """A constructor is called by its class's name."""
        return self.name.removesuffix(".__init__").rpartition(".")[2]


def behaviour_changed(change: Change) -> bool:
    pairing = pairing_of(change)
    return change.once("behaviour changed", lambda: _behaviour_changed(pairing))


def _behaviour_changed(pairing: Pairing) -> bool:
    return (
        any(not _is_unused_exception(pairing, unit) for unit in pairing.added)
        or bool(pairing.altered)
        or any(_removal_matters(pairing, unit) for unit in pairing.removed)
        or bool(rebound_names(pairing))
    )


def changed_functions(change: Change) -> list[ChangedFunction]:
    """The production functions and methods whose behaviour is new or altered, in file order."""
    pairing = pairing_of(change)
    altered = [(now, was) for was, now in pairing.altered]
    return change.once("changed functions", lambda: _functions_in(pairing.added, altered))


def former_functions(change: Change) -> list[ChangedFunction]:
    """The base's functions that the change alters or removes."""
    pairing = pairing_of(change)
    return change.once("former functions", lambda: _functions_in(pairing.removed, pairing.altered))


def _functions_in(unpaired: list[Unit], pairs: list[tuple[Unit, Unit]]) -> list[ChangedFunction]:
    found: list[ChangedFunction] = []
    for unit in (member for whole in unpaired for member in whole.with_members):
        found += [ChangedFunction(unit.module, name, node, None) for name, node in _functions_of(unit)]
    for unit, other in pairs:
        counterparts = list(_functions_of(other))
        for name, node in _functions_of(unit):
            # One name may have several definitions, as a property and its setter have. They go together in order.
            same = next((each for each in counterparts if unit.name != MODULE_CODE or each[0] == name), None)
            if same:
                counterparts.remove(same)
            found.append(ChangedFunction(unit.module, name, node, same[1] if same else None))
    return sorted(found, key=lambda function: (function.module.path, function.node.lineno))


def touches_architecture(change: Change) -> str | None:
    """Names a port, factory, adapter or piece of wiring that the change adds or alters."""
    pairing = pairing_of(change)
    losing_members = [now for was, now in pairing.pairs if any(unit.owner is was for unit in pairing.removed)]
    for unit in (*pairing.added, *(now for _, now in pairing.altered), *losing_members):
        module = unit.module
        if roles.is_wiring(module):
            return f"the wiring in {module.path}"
        subject = resolve(module, unit.name.partition(".")[0])
        if isinstance(subject, Class) and (kind := _architectural_kind(subject)):
            return f"the {kind} {subject.qualified}"
    return None


def _architectural_kind(subject: Class) -> str | None:
    if roles.is_container(subject):
        return "container"
    if roles.is_factory(subject):
        return "factory"
    if roles.is_adapter(subject):
        return "adapter"
    if roles.is_interface(subject) and roles.implementers(subject):
        return "port"
    return None


def _is_unused_exception(pairing: Pairing, unit: Unit) -> bool:
    """An empty exception class does nothing until code raises or catches it, and that code is a change of its own."""
    if unit.owner or len(unit.nodes) > 1 or not _is_empty_class(unit.node):
        return False
    subject = resolve(unit.module, unit.name)
    if not isinstance(subject, Class) or not _is_plain_exception(subject):
        return False
    # Code that already used the name now means this class by it.
    return not any(_uses_name(module, unit.leaf) for module in _production_mentioning(pairing.before, unit.leaf))


def _is_empty_class(node: ast.stmt) -> bool:
    if not isinstance(node, ast.ClassDef) or node.decorator_list or node.keywords:
        return False
    return all(isinstance(line, ast.Pass | ast.Expr) and is_non_behavioural(line) for line in node.body)


def _is_plain_exception(subject: Class) -> bool:
    """An exception none of whose bases can react to being subclassed."""
    has_only_builtin_bases = all(base.startswith("builtins.") for base in external_bases(subject))
    return has_only_builtin_bases and roles.is_exception(subject) and "__init_subclass__" not in members(subject)


def _production_mentioning(project: Project, name: str) -> list[Module]:
    return [module for module in project.modules() if module.is_production and name.encode() in module.source]


def _uses_name(module: Module, name: str) -> bool:
    return any(isinstance(node, ast.Name | ast.Attribute) and last_name(node) == name for node in module.nodes)


def _functions_of(unit: Unit) -> Iterator[tuple[str, FunctionNode]]:
    # Functions defined under an `if` or a `try` are part of the module's own code.
    named = definitions_in(unit.nodes) if unit.name == MODULE_CODE else ((unit.name, node) for node in unit.nodes)
    for name, node in named:
        if isinstance(node, FunctionNode):
            yield name, node


def _removal_matters(pairing: Pairing, unit: Unit) -> bool:
    """Whether deleting a definition changes what the remaining code does."""
    if unit.name == MODULE_CODE:
        return unit.module.path in pairing.moves.kept
    if _may_be_called_implicitly(unit):
        return True
    modules = _production_mentioning(pairing.after, unit.leaf)
    if unit.owner:
        return any(_uses_attribute(module, unit.leaf) for module in modules)
    return any(_has_broken_reference(module, unit.leaf) for module in modules)


def _may_be_called_implicitly(unit: Unit) -> bool:
    """By Python, by a decorator that registers it, or by a framework whose base class it overrides."""
    decorators = getattr(unit.node, "decorator_list", ())
    if unit.leaf.endswith("__") or any(last_name(used) not in standard_decorators.PASSIVE for used in decorators):
        return True
    if not unit.owner or unit.leaf.startswith("_"):
        return False
    owner = resolve(unit.module, unit.owner.name)
    return isinstance(owner, Class) and bool(external_bases(owner)) and not roles.is_data(owner)


def _uses_attribute(module: Module, name: str) -> bool:
    """Directly, or as a string that `getattr` may be given."""
    candidates = (node for node in module.nodes if isinstance(node, ast.Attribute | ast.Constant))
    return any(name in (last_name(node), string_of(node)) for node in candidates)


def _has_broken_reference(module: Module, name: str) -> bool:
    symbols = [resolve_import(module, known) for known in module.imports if known.name == name]
    symbols += [resolve(module, node) for node in module.nodes if isinstance(node, ast.Attribute) and node.attr == name]
    return any(isinstance(symbol, Missing) for symbol in symbols)


def rebound_names(pairing: Pairing) -> list[tuple[Module, str]]:
    """The names that a module now imports from another definition."""
    found = []
    for old_path, new_path in pairing.moves.kept.items():
        if old_path not in pairing.before.files or new_path not in pairing.after.files:
            continue
        was, now = pairing.before.module(old_path), pairing.after.module(new_path)
        for name in sorted(was.definitions.keys() & now.definitions.keys()):
            if now.is_production and _means_something_else(pairing, lookup(was, name), lookup(now, name)):
                found.append((now, name))
    return found


def _means_something_else(pairing: Pairing, old: object, new: object) -> bool:
    if isinstance(old, External) and isinstance(new, External):
        return old.rpartition(".")[2] != new.rpartition(".")[2]
    if isinstance(old, Defined) and isinstance(new, Defined):
        return not pairing.is_same_definition(old.key, new.key)
    return False
