"""What a change does to production code, leaving aside docstrings, annotations, imports, renames and moves."""

import ast
from collections.abc import Iterator
from typing import NamedTuple

from goalgate.change.change import Change
from goalgate.change.diff.non_behavioural import is_inert
from goalgate.change.diff.pairing import Pairing, pairing_of
from goalgate.change.diff.units import MODULE_CODE, Unit
from goalgate.config.layers import Role
from goalgate.source.architecture import roles
from goalgate.source.module import Module
from goalgate.source.semantics.hierarchy import external_bases, members
from goalgate.source.semantics.symbols import Class, Defined, External, Missing, lookup, resolve, resolve_import
from goalgate.source.syntax import standard_decorators
from goalgate.source.syntax.nodes import FunctionNode, definitions_in, last_name, string_of


class ChangedFunction(NamedTuple):
    module: Module
    # Inside the module: `total`, or `Cart.total`.
    name: str
    node: FunctionNode
    is_added: bool


def behaviour_changed(change: Change) -> bool:
    pairing = pairing_of(change)
    return change.once(
        "behaviour changed",
        lambda: (
            any(not _is_unused_exception(pairing, unit) for unit in pairing.added)
            or bool(_altered(pairing))
            or any(_is_missed(pairing, unit) for unit in pairing.removed)
            or any(_export_changed(pairing, *paths) for paths in pairing.moved.items())
        ),
    )


def changed_functions(change: Change) -> list[ChangedFunction]:
    """The production functions and methods whose behaviour is new or altered, in file order."""
    pairing = pairing_of(change)
    units = [(unit, True) for added in pairing.added for unit in added.family]
    found = [
        ChangedFunction(unit.module, name, node, is_added)
        for unit, is_added in units + [(unit, False) for unit in _altered(pairing)]
        for name, node in _functions_of(unit)
    ]
    return sorted(found, key=lambda function: (function.module.path, function.node.lineno))


def touches_architecture(change: Change) -> str | None:
    """Names a port, factory, adapter or piece of wiring that the change adds or alters."""
    pairing = pairing_of(change)
    shrunk = [now for was, now in pairing.pairs if any(unit.owner is was for unit in pairing.removed)]
    for unit in (*pairing.added, *_altered(pairing), *shrunk):
        module = unit.module
        if module.role == Role.COMPOSITION or roles.is_container_module(module):
            return f"the wiring in {module.path}"
        subject = resolve(module, unit.name.partition(".")[0])
        if isinstance(subject, Class) and (role := _role_of(subject)):
            return f"the {role} {subject.qualified}"
    return None


def _role_of(subject: Class) -> str | None:
    if roles.is_container(subject):
        return "container"
    if roles.is_factory(subject):
        return "factory"
    if roles.is_adapter(subject):
        return "adapter"
    return "port" if roles.is_interface(subject) and roles.implementers(subject) else None


def _altered(pairing: Pairing) -> list[Unit]:
    return [now for was, now in pairing.pairs if not pairing.is_same(was, now)]


def _is_unused_exception(pairing: Pairing, unit: Unit) -> bool:
    """An empty exception class does nothing until code raises or catches it, and that code is a change of its own."""
    node, subject = unit.node, resolve(unit.module, unit.name)
    if unit.owner or len(unit.nodes) > 1 or not isinstance(node, ast.ClassDef) or not isinstance(subject, Class):
        return False
    is_empty = all(isinstance(line, ast.Pass | ast.Expr) and is_inert(line) for line in node.body)
    is_plain = all(base.startswith("builtins.") for base in external_bases(subject)) and roles.is_exception(subject)
    if not (is_empty and is_plain) or node.decorator_list or node.keywords or "__init_subclass__" in members(subject):
        return False
    # Code that already used the name now means this class by it.
    modules = [m for m in pairing.before.modules() if m.is_production and unit.leaf.encode() in m.source]
    uses = (used for module in modules for used in module.nodes if isinstance(used, ast.Name | ast.Attribute))
    return all(last_name(used) != unit.leaf for used in uses)


def _functions_of(unit: Unit) -> Iterator[tuple[str, FunctionNode]]:
    # Functions defined under an `if` or a `try` are part of the module's own code.
    named = definitions_in(unit.nodes) if unit.name == MODULE_CODE else ((unit.name, node) for node in unit.nodes)
    return ((name, node) for name, node in named if isinstance(node, FunctionNode))


def _is_missed(pairing: Pairing, unit: Unit) -> bool:
    """Whether deleting a definition changes what the remaining code does."""
    if unit.name == MODULE_CODE:
        return unit.module.path in pairing.moved
    is_registered = any(
        last_name(used) not in standard_decorators.PASSIVE for used in getattr(unit.node, "decorator_list", ())
    )
    if is_registered or unit.leaf.endswith("__"):
        return True
    owner = resolve(unit.module, unit.owner.name) if unit.owner else None
    if isinstance(owner, Class) and external_bases(owner) and not roles.is_data(owner) and unit.leaf[0] != "_":
        # It may be a hook that a framework calls.
        return True
    modules = [m for m in pairing.after.modules() if m.is_production and unit.leaf.encode() in m.source]
    return any(_refers_to(module, unit) for module in modules)


def _refers_to(module: Module, unit: Unit) -> bool:
    if unit.owner:
        attributes = (node for node in module.nodes if isinstance(node, ast.Attribute | ast.Constant))
        return any(unit.leaf in (last_name(node), string_of(node)) for node in attributes)
    symbols = [resolve_import(module, known) for known in module.imports if known.name == unit.leaf]
    symbols += [resolve(module, n) for n in module.nodes if isinstance(n, ast.Attribute) and n.attr == unit.leaf]
    return any(isinstance(symbol, Missing) for symbol in symbols)


def _export_changed(pairing: Pairing, old_path: str, new_path: str) -> bool:
    """Whether a name that the module passes on to others now means something else."""
    if old_path not in pairing.before.files or new_path not in pairing.after.files:
        return False
    was, now = pairing.before.module(old_path), pairing.after.module(new_path)
    if not now.is_production:
        return False
    # What a module uses itself is compared where it is used.
    used = {node.id for node in now.nodes if isinstance(node, ast.Name) and isinstance(node.ctx, ast.Load)}
    for name in (was.definitions.keys() & now.definitions.keys()) - used:
        first, second = lookup(was, name), lookup(now, name)
        if (
            isinstance(first, External)
            and isinstance(second, External)
            and first.split(".")[-1] != second.split(".")[-1]
        ):
            return True
        if (
            isinstance(first, Defined)
            and isinstance(second, Defined)
            and not pairing.is_same_definition(first.key, second.key)
        ):
            return True
    return False
