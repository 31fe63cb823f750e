"""What a change newly offers to other code, and whether the code that was there before uses it."""

import ast
from collections.abc import Iterator
from typing import NamedTuple

from goalgate.change.change import Change
from goalgate.change.diff.behaviour import changed_functions
from goalgate.change.diff.pairing import Pairing, pairing_of
from goalgate.change.diff.units import MODULE_CODE, Unit
from goalgate.change.logic.novelty import novelty_of
from goalgate.source.architecture import roles
from goalgate.source.module import Module
from goalgate.source.semantics.hierarchy import external_bases, lineage
from goalgate.source.semantics.symbols import Class, resolve
from goalgate.source.syntax.nodes import FunctionNode, last_name, parameters_of, string_of, walk


class PublicName(NamedTuple):
    module: Module
    # `total`, `Cart.total`, or `total(rounded=)` for a parameter.
    name: str
    node: ast.AST
    # Whether the code that was there before now uses it, as it uses a function that was extracted from it.
    is_used: bool
    # Whether it does something, and is not only a type or an interface.
    has_behaviour: bool


def new_public_names(change: Change) -> list[PublicName]:
    return change.once("new public names", lambda: [*_new_definitions(change), *_new_parameters(change)])


def _new_definitions(change: Change) -> Iterator[PublicName]:
    pairing = pairing_of(change)
    used = _used_by_old_code(pairing)
    functions = {function.node: function for function in changed_functions(change)}
    novelty = novelty_of(change)
    for unit in pairing.added:
        if not _is_public(unit) or not isinstance(unit.node, FunctionNode | ast.ClassDef):
            continue
        subject = resolve(unit.module, unit.name.partition(".")[0])
        if isinstance(subject, Class) and not unit.owner and roles.is_exception(subject):
            continue
        bodies = [functions[member.node] for member in unit.with_members if member.node in functions]
        is_interface = isinstance(subject, Class) and roles.is_interface(subject)
        has_behaviour = not is_interface and any(novelty.new_in(function) for function in bodies)
        is_used = unit.leaf in used or _overrides(subject, unit)
        yield PublicName(unit.module, unit.name, unit.node, is_used, has_behaviour)


def _is_public(unit: Unit) -> bool:
    """A special method is called only through its class, so it adds no name."""
    return unit.name != MODULE_CODE and not any(part.startswith("_") for part in unit.name.split("."))


def _overrides(owner: object, method: Unit) -> bool:
    """Whether it is a method that a base class, or a framework behind that, may call already."""
    if not isinstance(owner, Class) or not method.owner:
        return False
    is_inherited = any(method.leaf in ancestor.facts.methods for ancestor in lineage(owner)[1:])
    return is_inherited or any(not base.startswith(("abc.", "typing", "enum.")) for base in external_bases(owner))


def _used_by_old_code(pairing: Pairing) -> set[str]:
    """The names that the older definitions mention, themselves or through new ones."""
    added = {node for unit in pairing.added for node in unit.nodes}
    used: set[str] = set()
    for _, now in pairing.pairs:
        if isinstance(now.node, ast.ClassDef):
            own = [statement for statement in now.node.body if not isinstance(statement, FunctionNode | ast.ClassDef)]
            used |= _mentioned_in([*now.node.bases, *now.node.decorator_list, *own])
        else:
            used |= _mentioned_in([node for node in now.nodes if node not in added])
    waiting = list(pairing.added)
    while reached := [unit for unit in waiting if unit.leaf in used or unit.leaf.endswith(("__", MODULE_CODE))]:
        waiting = [unit for unit in waiting if unit not in reached]
        used |= _mentioned_in([node for unit in reached for node in unit.nodes])
    return used


def _mentioned_in(roots: list[ast.stmt | ast.expr]) -> set[str]:
    return {last_name(node) or string_of(node) or "" for root in roots for node in walk(root)}


def _new_parameters(change: Change) -> Iterator[PublicName]:
    """Optional parameters of old functions."""
    functions = changed_functions(change)
    for function in functions:
        was, called_as = function.counterpart, function.called_as
        if was is None or called_as.startswith("_") or len(parameters_of(was)) >= len(parameters_of(function.node)):
            continue
        old = {argument.arg for argument, _ in parameters_of(was)}
        callers = [other.node for other in functions if other is not function]
        is_called = called_as in _mentioned_in(list(callers))
        for argument, default in parameters_of(function.node):
            if default and argument.arg not in old and not argument.arg.startswith("_"):
                yield PublicName(function.module, f"{function.name}({argument.arg}=)", argument, is_called, True)
