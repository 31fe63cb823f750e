"""Presentation code that goes round the use cases and the wiring, and straight to an adapter or a database."""

import ast
from collections.abc import Iterator

from goalgate.checks.architecture.dependencies_mockable.building import Built, built_in
from goalgate.checks.architecture.remedies import defining_modules
from goalgate.config.layers import Role
from goalgate.core.violation import Violation
from goalgate.source.architecture.effects import effect_of_class
from goalgate.source.architecture.io_packages import io_kind, io_package
from goalgate.source.architecture.reach import reaches_outside
from goalgate.source.architecture.roles import implementers, is_adapter, ports_of
from goalgate.source.module import Module
from goalgate.source.semantics.hierarchy import attribute_types
from goalgate.source.semantics.inference import Scope, scopes_of
from goalgate.source.semantics.symbols import Class, resolve_import
from goalgate.source.syntax.nodes import FunctionNode, dotted


def in_module(module: Module) -> Iterator[Violation]:
    may_build = reaches_outside(module)
    if not may_build and b"._" not in module.source:
        return
    for scope in scopes_of(module):
        if not isinstance(scope.node, FunctionNode):
            continue
        yield from _private_ports(scope)
        for built in built_in(scope) if may_build else ():
            if not built.is_handed_out and not built.replaced_by:
                yield from _beside_the_wiring(built)


def _beside_the_wiring(built: Built) -> Iterator[Violation]:
    scope, node, kind = built
    for root in scope.module.project.modules(Role.COMPOSITION):
        adapter = next((each for each in _adapters_imported_by(root) if _stands_for(each, built)), None)
        if adapter is None:
            continue
        what = kind.name if isinstance(kind, Class) else kind
        message = f"{scope.name} builds its own {what}, beside the {adapter.name} that {root.name} wires"
        steps = [
            f"Give {scope.name} a use case, or a `{ports_of(adapter)[0].qualified}`, as a parameter.",
            f"Pass that in from {root.path}.",
        ]
        causes = [root, *defining_modules([adapter])]
        yield scope.module.violation(node, f"{scope.name} builds {what}", message, steps, causes=causes)
        return


def _adapters_imported_by(module: Module) -> list[Class]:
    symbols = [resolve_import(module, imported) for imported in module.imports]
    return [symbol for symbol in symbols if isinstance(symbol, Class) and is_adapter(symbol) and ports_of(symbol)]


def _stands_for(adapter: Class, built: Built) -> bool:
    """Whether it is the class that is built, or wraps the same database library."""
    if isinstance(built.kind, Class):
        return adapter == built.kind
    effect = effect_of_class(adapter)
    is_database = io_kind(built.kind, ()) == "database"
    return is_database and effect is not None and io_package(effect.call, ()) == io_package(built.kind, ())


def _private_ports(scope: Scope) -> Iterator[Violation]:
    """As in `checkout._orders.save(order)`."""
    for node in scope.nodes:
        if not isinstance(node, ast.Attribute) or not node.attr.startswith("_") or dotted(node.value) == "self":
            continue
        for service in scope.types(node.value):
            if not isinstance(service, Class) or not service.module.is_inner:
                continue
            if any(isinstance(kind, Class) and implementers(kind) for kind in attribute_types(service, node.attr)):
                message = f"{scope.name} goes round {service.name}, to the port in its private `{node.attr}`"
                steps = [f"Give {service.name} a public method that does this, and call that."]
                symbol = f"{scope.name} uses {node.attr}"
                yield scope.module.violation(node, symbol, message, steps, causes=[service.module])
