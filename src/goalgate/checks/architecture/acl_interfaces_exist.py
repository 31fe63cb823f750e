"""Each adapter that the inner layers use stands behind a port, and no port's signature names an I/O package's type.

Ports are the anti-corruption layer. An adapter without one ties the inner layers to a technology, and so does a port
that takes or returns that technology's types. An adapter is in use when an inner layer names it, or when the wiring
hands it to a service's unannotated parameter. An outer layer's interface that no inner layer imports
gets only a warning.
"""

import ast
from collections.abc import Iterator

from goalgate.checks.architecture.remedies import inner_package
from goalgate.checks.check import Examples, ModuleCheck
from goalgate.config.layers import INNER_ROLES
from goalgate.config.policy import Options
from goalgate.core.violation import Severity, Violation
from goalgate.source.architecture.io_packages import io_kind
from goalgate.source.architecture.roles import (
    implementers,
    is_adapter,
    is_container_module,
    is_interface,
    is_service,
    ports_of,
)
from goalgate.source.architecture.wiring.reading import wiring_of
from goalgate.source.module import Module
from goalgate.source.semantics.inference import Scope, scopes_of
from goalgate.source.semantics.symbols import Class, External, classes_of, resolve, resolve_import, types_in
from goalgate.source.syntax.nodes import FunctionNode, last_name, walk

_FAILS = """
# shop/domain/ports.py
from typing import Protocol
import httpx
class Rates(Protocol):
    def fetch(self, currency: str) -> httpx.Response: ...
"""
_PASSES = """
# shop/domain/ports.py
from decimal import Decimal
from typing import Protocol
class Rates(Protocol):
    def fetch(self, currency: str) -> Decimal: ...
"""


def check_module(module: Module, options: Options) -> Iterator[Violation]:
    if not module.is_production:
        return
    if module.is_inner and not is_container_module(module):
        yield from _named_adapters(module)
    yield from _injected_adapters(module)
    if any(map(is_interface, classes_of(module))):
        for scope in scopes_of(module):
            subject = scope.owner
            is_member = isinstance(scope.outer and scope.outer.node, ast.Module)
            if subject and is_member and is_interface(subject) and (module.is_inner or implementers(subject)):
                yield from _leaks(subject, scope)


def _named_adapters(module: Module) -> Iterator[Violation]:
    imported = [(known, resolve_import(module, known)) for known in module.imports]
    named: list[tuple[object, object]] = [*imported]
    if any(isinstance(symbol, Module) for _, symbol in imported):
        named += [(node, resolve(module, node)) for node in module.nodes if isinstance(node, ast.Attribute | ast.Name)]
    seen = set()
    for at, symbol in named:
        if isinstance(symbol, Class) and symbol not in seen and is_adapter(symbol) and not ports_of(symbol):
            seen.add(symbol)
            yield _portless(module, at, symbol, module, f"the {module.layer} layer uses")


def _injected_adapters(module: Module) -> Iterator[Violation]:
    wiring = wiring_of(module)
    for injection in wiring.injections if wiring else ():
        service = injection.consumer
        if isinstance(service, Class) and is_service(service) and injection.parameter.annotation in ((), ("Any",)):
            for adapter in injection.supplied:
                if adapter and is_adapter(adapter) and not ports_of(adapter):
                    yield _portless(module, injection.at, adapter, service.module, f"{service.name} is handed")


def _portless(module: Module, at: object, adapter: Class, user: Module, who: str) -> Violation:
    steps = [
        f"Declare a Protocol in {inner_package(user)} with the methods of {adapter.name} that {user.name} uses.",
        f"Annotate the dependency with it in {user.name}, and let the wiring pass in {adapter.qualified}.",
    ]
    message = f"{who} the adapter {adapter.name}, which stands behind no port"
    return module.violation(at, adapter.qualified, message, steps, causes=(adapter.module, user))


def _leaks(port: Class, scope: Scope) -> Iterator[Violation]:
    module = port.module
    for _, name, annotation in scope.signature():
        member = getattr(scope.node, "name", "") if isinstance(scope.node, FunctionNode) else name
        if annotation is None or member == "__init__":
            continue
        parts = [annotation, *(part for node in walk(annotation) for part in _callback_types(module, node))]
        for kind in dict.fromkeys(found for part in parts for found in types_in(module, part)):
            if isinstance(kind, External) and (sort := io_kind(kind, module.project.policy.io_packages)):
                message = f"the port {port.name} names {kind}, a type of the {sort} library behind it, in `{member}`"
                steps = [
                    f"Replace {kind} in {port.name}.{member} with a type of the domain or of the standard library.",
                    f"Translate to and from {kind} inside the adapter that implements {port.name}.",
                ]
                severity = Severity.ERROR if _is_seen_from_inside(port) else Severity.WARNING
                yield module.violation(annotation, f"{port.name}.{member}:{kind}", message, steps, severity)


def _callback_types(module: Module, node: ast.AST) -> list[ast.expr]:
    """They are part of a signature too, and `types_in` leaves them out."""
    if not isinstance(node, ast.Subscript) or not str(resolve(module, node.value)).endswith(".Callable"):
        return []
    return [part for side in getattr(node.slice, "elts", ()) for part in getattr(side, "elts", [side])]


def _is_seen_from_inside(port: Class) -> bool:
    return port.module.is_inner or any(_names(inner, port) for inner in port.module.project.modules(*INNER_ROLES))


def _names(module: Module, port: Class) -> bool:
    imported = [resolve_import(module, known) for known in module.imports]
    if port.module in imported:
        return port.name in module.derived("attributes", lambda: {last_name(node) for node in module.nodes})
    return port in imported


CHECK = ModuleCheck(check_module, Examples(_FAILS, _PASSES), needs_layers=True)
