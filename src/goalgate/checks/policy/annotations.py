"""Annotations on injected dependencies. Without one, no check can tell what a class is given."""

import ast
from collections.abc import Iterator

from goalgate.change.diff.pairing import pairing_of
from goalgate.change.diff.units import Unit
from goalgate.checks.policy.sides import Sides
from goalgate.core.violation import Severity, Violation
from goalgate.source.architecture.roles import is_adapter, is_client, is_creating, is_factory, is_interface
from goalgate.source.module import Module
from goalgate.source.semantics.hierarchy import parameters
from goalgate.source.semantics.symbols import Class, External, Type, Variable, resolve, types_in
from goalgate.source.syntax.nodes import FunctionNode, TypeExpression, dotted, last_name, parameters_of, shown, walk

_VAGUE_TYPES = ("Any", "object", "Optional", "Union")
_MAX_ALIASES = 5


def lost_annotations(sides: Sides) -> Iterator[Violation]:
    if not sides.change.project.layout.has_roles:
        return
    for was, now in pairing_of(sides.change).pairs:
        old, new = resolve(was.module, was.name), resolve(now.module, now.name)
        if isinstance(old, Class) and isinstance(new, Class) and isinstance(now.node, ast.ClassDef):
            yield from _on_parameters(was, now, old, new)
            if is_factory(new):
                yield from _on_factory_results(was, now, old, new)


def new_uses_of_any(sides: Sides) -> Iterator[Violation]:
    """Where an old function's signature had a type."""
    for was, now in pairing_of(sides.change).pairs:
        old, new = _annotations_of(was.node), _annotations_of(now.node)
        for name, annotation in new.items():
            if last_name(annotation) == "Any" and name in old and last_name(old[name]) != "Any":
                message = f"`{name}` of {now.name} goes from `{shown(old[name])}` to `Any`"
                steps = ["Give it a type that holds, so that mypy can check its uses."]
                yield now.module.violation(annotation, f"{now.name}.{name}", message, steps, Severity.WARNING)


def _annotations_of(node: ast.stmt) -> dict[str, ast.expr]:
    if not isinstance(node, FunctionNode):
        return {}
    found = {argument.arg: argument.annotation for argument, _ in parameters_of(node)} | {"return": node.returns}
    return {name: annotation for name, annotation in found.items() if annotation}


def _on_parameters(was: Unit, now: Unit, old: Class, new: Class) -> Iterator[Violation]:
    old_parameters, new_parameters = parameters(old), parameters(new)
    old_types = {parameter.name: types for parameter, types in old_parameters}
    if len(old_parameters) == len(new_parameters):
        # A renamed parameter is known by its position.
        for (_, types), (parameter, _) in zip(old_parameters, new_parameters, strict=True):
            old_types.setdefault(parameter.name, types)
    for parameter, _ in new_parameters:
        declaration = next((node for node in walk(now.node) if _declares(node, parameter.name)), None)
        if declaration is None:
            continue
        dependency = _dependency_among(was.module, old_types.get(parameter.name, []))
        if dependency and _is_vague(now.module, parameter.annotation):
            yield _violation(now.module, declaration, f"{new.name}'s `{parameter.name}`", dependency)


def _on_factory_results(was: Unit, now: Unit, old: Class, new: Class) -> Iterator[Violation]:
    for member in now.members:
        old_method, new_method = old.facts.methods.get(member.leaf), new.facts.methods.get(member.leaf)
        if not old_method or not new_method or not is_creating(member.leaf):
            continue
        dependency = _dependency_among(was.module, types_in(was.module, old_method.returns))
        if dependency and _is_vague(now.module, new_method.returns):
            yield _violation(now.module, member.node, f"the result of {member.name}", dependency)


def _violation(module: Module, place: ast.AST, subject: str, lost: Type) -> Violation:
    name = lost.qualified if isinstance(lost, Class) else lost
    message = f"{subject} is no longer annotated as {name}, which hides it from the architecture checks"
    step = f"Annotate it as {name} again, or as the port that it implements."
    return module.violation(place, subject, message, [step])


def _declares(node: ast.AST, name: str) -> bool:
    if isinstance(node, ast.arg):
        return node.arg == name
    return isinstance(node, ast.AnnAssign) and dotted(node.target) == name


def _dependency_among(module: Module, types: list[Type]) -> Type | None:
    """The first type that the architecture checks care about: a client, an adapter or an interface."""
    for each in types:
        if is_client(module, each) or is_adapter(each) or (isinstance(each, Class) and is_interface(each)):
            return each
    return None


def _is_vague(module: Module, annotation: TypeExpression, depth: int = 0) -> bool:
    if not annotation:
        return True
    name, *arguments = annotation
    head = External("typing.Union") if name == "|" else resolve(module, name)
    if isinstance(head, Variable) and depth < _MAX_ALIASES:
        return _is_vague(head.module, head.facts.alias_of, depth + 1)
    if not isinstance(head, External) or head.rpartition(".")[2] not in _VAGUE_TYPES:
        return False
    parts = [_is_vague(module, argument, depth) for argument in arguments if argument]
    return not parts or any(parts)
