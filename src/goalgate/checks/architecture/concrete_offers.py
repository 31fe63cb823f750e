"""For `container-injects-abstractions`: wiring that hands an adapter out under its own type."""

import ast
from collections.abc import Iterator

from goalgate.checks.architecture.remedies import retype_to_port
from goalgate.core.violation import Violation
from goalgate.source.architecture.offering import against_the_grain, is_named_for, offers_among
from goalgate.source.architecture.roles import adapters_with_ports, is_factory, ports_of
from goalgate.source.module import Module
from goalgate.source.semantics.symbols import Class, Function, class_nodes, classes_in, resolve
from goalgate.source.syntax.nodes import last_name


def offered_as_concrete(module: Module) -> Iterator[Violation]:
    classes = [(f"{subject.name}.", node.body) for subject, node in class_nodes(module) if not is_factory(subject)]
    at_the_top = offers_among(module, module.tree.body)
    for prefix, body in (("", module.tree.body), *classes):
        for node, name, adapter in against_the_grain(offers_among(module, body), at_the_top if prefix else []):
            if isinstance(node, ast.AnnAssign) or not is_named_for(name, adapter):
                yield _violation(module, node, prefix + name, adapter, "its neighbours name their ports")
    for statement in module.tree.body:
        yield from _narrowed_by_alias(module, statement)


def _narrowed_by_alias(module: Module, statement: ast.stmt) -> Iterator[Violation]:
    match statement:
        case ast.Assign(
            targets=[ast.Name(id=name)],
            value=ast.Subscript(slice=ast.Tuple(elts=[annotation, ast.Call(args=[given]) as marker])),
        ) if last_name(marker) == "Depends" and isinstance(provider := resolve(module, given), Function):
            promised = classes_in(provider.module, provider.facts.returns)
            for adapter in adapters_with_ports(list(classes_in(module, annotation))):
                if any(port in promised for port in ports_of(adapter)):
                    yield _violation(module, statement, name, adapter, f"{provider.name} promises only the port")


def _violation(module: Module, node: ast.AST, name: str, adapter: Class, where: str) -> Violation:
    message = f"{name} is offered as the concrete {adapter.name}, where {where}"
    steps = [retype_to_port(module, f"`{name.rpartition('.')[2]}`", adapter)]
    return module.violation(node, name, message, steps, causes=(adapter.module, ports_of(adapter)[0].module))
