"""Annotations on injected dependencies. Without one, no check can tell what a class is given."""

import ast
from collections.abc import Iterator

from goalgate.change.diff.pairing import pairing_of
from goalgate.checks.policy.sides import Sides
from goalgate.core.violation import Violation
from goalgate.source.architecture.roles import is_adapter, is_client, is_creating, is_factory, is_interface
from goalgate.source.module import Module
from goalgate.source.semantics.hierarchy import parameters
from goalgate.source.semantics.symbols import Class, External, Type, Variable, resolve, types_in
from goalgate.source.syntax.nodes import TypeExpression, dotted, walk

_SAYS_NOTHING = ("Any", "object", "Optional", "Union")
_MAX_ALIASES = 5


def annotations(sides: Sides) -> Iterator[Violation]:
    for was, now in pairing_of(sides.change).pairs:
        old, new = resolve(was.module, was.name), resolve(now.module, now.name)
        if not (isinstance(old, Class) and isinstance(new, Class) and isinstance(now.node, ast.ClassDef)):
            continue
        before, after = parameters(old), [parameter for parameter, _ in parameters(new)]
        by_name = {parameter.name: types for parameter, types in before}
        for index, parameter in enumerate(after):
            types = by_name.get(parameter.name, before[index][1] if len(before) == len(after) else [])
            place = next((node for node in walk(now.node) if _declares(node, parameter.name)), None)
            if place and (lost := _dependency(was.module, types)) and _is_vague(now.module, parameter.annotation):
                yield _violation(now.module, place, f"{new.name}'s `{parameter.name}`", lost)
        for member in now.members if is_factory(new) else ():
            method = old.facts.methods.get(member.leaf)
            lost = _dependency(was.module, types_in(was.module, method.returns)) if method else None
            creating = new.facts.methods.get(member.leaf) if is_creating(member.leaf) else None
            if lost and creating and _is_vague(now.module, creating.returns):
                yield _violation(now.module, member.node, f"the result of {member.name}", lost)


def _violation(module: Module, place: ast.AST, subject: str, lost: Type) -> Violation:
    name = lost.qualified if isinstance(lost, Class) else lost
    message = f"{subject} is no longer annotated as {name}, which hides it from the architecture checks"
    step = f"Annotate it as {name} again, or as the port that stands for it."
    return module.violation(place, subject, message, [step])


def _declares(node: ast.AST, name: str) -> bool:
    return (
        node.arg == name
        if isinstance(node, ast.arg)
        else isinstance(node, ast.AnnAssign) and dotted(node.target) == name
    )


def _dependency(module: Module, types: list[Type]) -> Type | None:
    collaborators = (
        t for t in types if is_client(module, t) or is_adapter(t) or (isinstance(t, Class) and is_interface(t))
    )
    return next(collaborators, None)


def _is_vague(module: Module, annotation: TypeExpression, depth: int = 0) -> bool:
    if not annotation:
        return True
    name, *arguments = annotation
    head = External("typing.Union") if name == "|" else resolve(module, name)
    if isinstance(head, Variable) and depth < _MAX_ALIASES:
        return _is_vague(head.module, head.facts.alias_of, depth + 1)
    if not isinstance(head, External) or head.rpartition(".")[2] not in _SAYS_NOTHING:
        return False
    parts = [_is_vague(module, argument, depth) for argument in arguments if argument]
    return not parts or any(parts)
