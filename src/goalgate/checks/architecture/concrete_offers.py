"""For `container-injects-abstractions`: wiring that hands an adapter out under its own type."""

import ast
from collections.abc import Iterator

from goalgate.checks.architecture.remedies import retype_to_port
from goalgate.config.layers import Role
from goalgate.core.violation import Violation
from goalgate.source.architecture.offering import against_the_grain, is_named_for, offers_among
from goalgate.source.architecture.roles import adapters_with_ports, is_factory, is_interface, ports_of
from goalgate.source.architecture.wiring.model import Wiring
from goalgate.source.architecture.wiring.needs import needs_by_type
from goalgate.source.module import Module
from goalgate.source.semantics.hierarchy import parameters
from goalgate.source.semantics.symbols import Class, Function, class_nodes, classes_in, classes_of, resolve
from goalgate.source.syntax.nodes import dotted, last_name, parameters_of, walk


def offered_as_concrete(module: Module) -> Iterator[Violation]:
    classes = [(f"{subject.name}.", node.body) for subject, node in class_nodes(module) if not is_factory(subject)]
    in_classes = [statement for _, body in classes for statement in body]
    for prefix, body in (("", module.tree.body), *classes):
        elsewhere = module.tree.body if prefix else in_classes
        around = offers_among(module, elsewhere, with_providers=True)
        for node, name, adapter in against_the_grain(offers_among(module, body), around):
            if isinstance(node, ast.AnnAssign) or not is_named_for(name, adapter):
                yield _violation(module, node, prefix + name, adapter, "its neighbours name their ports")
    if b"Depends" in module.source:
        yield from _narrowed_dependencies(module)


def bound_to_itself(wiring: Wiring) -> Iterator[Violation]:
    """An adapter that the container has under its own type for no need of its own, where others are under ports."""
    module = wiring.module
    keys = [binding.key for binding in wiring.bindings if isinstance(binding.key, Class)]
    if sum(map(is_interface, keys)) < max(len(adapters_with_ports(list(keys))), 1):
        return
    for binding in wiring.bindings:
        adapter = binding.key
        if isinstance(adapter, Class) and adapters_with_ports([adapter]) and not _is_asked_for(wiring, adapter):
            port = ports_of(adapter)[0]
            message = f"{adapter.name} is offered under its own type, though its port {port.name} exists"
            steps = [binding.advice.format(port=port.name, adapter=adapter.name), f"Have its users take a {port.name}."]
            yield module.violation(binding.at, adapter.name, message, steps, causes=(adapter.module, port.module))


def _is_asked_for(wiring: Wiring, adapter: Class) -> bool:
    """By the wiring, by another adapter, or by a service, which is reported for that itself."""
    module = wiring.module
    own = [binding for binding in wiring.bindings if binding.key == adapter]
    if any(other.at is binding.at and other.key != adapter for binding in own for other in wiring.bindings):
        return True
    in_own = {node for binding in own for node in walk(binding.at if binding.source else binding.scope.node)}
    built = {node.func for node in module.nodes if isinstance(node, ast.Call)}
    named = [node for node in module.nodes if dotted(node) == adapter.name and node not in in_own and node not in built]
    if any(not _is_source_of_a_port(wiring, node) for node in named) or needs_by_type(module.project).get(adapter):
        return True
    others = [each for home in module.project.modules(Role.INFRASTRUCTURE) for each in classes_of(home)]
    return any(adapter in types for other in others for _, types in parameters(other))


def _is_source_of_a_port(wiring: Wiring, node: ast.AST) -> bool:
    """As in `provide(RedisCache, provides=Cache)`, which builds its own. An alias takes the one that is bound."""
    return any(binding.source is node and last_name(binding.at) == "provide" for binding in wiring.bindings)


def _narrowed_dependencies(module: Module) -> Iterator[Violation]:
    for node, name, annotation, marker in _dependencies(module):
        if not isinstance(marker, ast.Call) or last_name(marker) != "Depends" or not marker.args:
            continue
        provider = resolve(module, marker.args[0])
        if not isinstance(provider, Function):
            continue
        promised = classes_in(provider.module, provider.facts.returns)
        for adapter in adapters_with_ports(list(classes_in(module, annotation))):
            if any(port in promised for port in ports_of(adapter)):
                yield _violation(module, node, name, adapter, f"{provider.name} promises only the port")


def _dependencies(module: Module) -> Iterator[tuple[ast.AST, str, ast.expr | None, ast.expr | None]]:
    """Each alias and parameter, with its name, its type, and what may say where its value comes from."""
    for statement in module.tree.body:
        match statement:
            case ast.Assign(targets=[ast.Name(id=name)], value=ast.Subscript(slice=ast.Tuple(elts=[kind, marker]))):
                yield statement, name, kind, marker
            case ast.FunctionDef() | ast.AsyncFunctionDef():
                for parameter, default in parameters_of(statement):
                    name = f"{statement.name}.{parameter.arg}"
                    match parameter.annotation:
                        case ast.Subscript(slice=ast.Tuple(elts=[kind, marker])):
                            yield parameter, name, kind, marker
                        case annotation:
                            yield parameter, name, annotation, default


def _violation(module: Module, node: ast.AST, name: str, adapter: Class, where: str) -> Violation:
    message = f"{name} is offered as the concrete {adapter.name}, where {where}"
    steps = [retype_to_port(module, f"`{name.rpartition('.')[2]}`", adapter)]
    return module.violation(node, name, message, steps, causes=(adapter.module, ports_of(adapter)[0].module))
