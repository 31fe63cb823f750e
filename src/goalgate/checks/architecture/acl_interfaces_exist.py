"""Each adapter that the inner layers use implements a port, and no port's signature names an I/O package's type.

Ports are the anti-corruption layer. An adapter without one ties the inner layers to a technology, and so does a port
that takes or returns that technology's types. An adapter is in use when an inner layer names it, or when the wiring
passes it to a service's unannotated parameter. An outer layer's interface that no inner layer imports gets only a
warning.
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
from goalgate.source.semantics.symbols import Class, External, Symbol, classes_of, resolve, resolve_import, types_in
from goalgate.source.syntax.facts import Import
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
    for port, scope in _port_scopes(module):
        yield from _io_types_in_signature(port, scope)


def _is_adapter_without_port(subject: Class) -> bool:
    return is_adapter(subject) and not ports_of(subject)


def _named_adapters(module: Module) -> Iterator[Violation]:
    seen = set()
    for at, symbol in _references(module):
        if isinstance(symbol, Class) and symbol not in seen and _is_adapter_without_port(symbol):
            seen.add(symbol)
            yield _missing_port(module, at, symbol, module, f"the {module.layer} layer uses")


def _references(module: Module) -> list[tuple[Import | ast.AST, Symbol]]:
    """What each import takes. If one takes a whole module, also what each name in the code refers to."""
    references: list[tuple[Import | ast.AST, Symbol]] = [
        (imported, resolve_import(module, imported)) for imported in module.imports
    ]
    if any(isinstance(symbol, Module) for _, symbol in references):
        for node in module.nodes:
            if isinstance(node, ast.Attribute | ast.Name):
                references.append((node, resolve(module, node)))
    return references


def _injected_adapters(module: Module) -> Iterator[Violation]:
    wiring = wiring_of(module)
    if wiring is None:
        return
    for injection in wiring.injections:
        service = injection.consumer
        is_untyped = injection.parameter.annotation in ((), ("Any",))
        if isinstance(service, Class) and is_service(service) and is_untyped:
            for adapter in injection.supplied:
                if adapter and _is_adapter_without_port(adapter):
                    yield _missing_port(module, injection.at, adapter, service.module, f"{service.name} is given")


def _missing_port(module: Module, at: Import | ast.AST, adapter: Class, user: Module, lead_in: str) -> Violation:
    steps = [
        f"Declare a Protocol in {inner_package(user)} with the methods of {adapter.name} that {user.name} uses.",
        f"Annotate the dependency with it in {user.name}, and let the wiring pass in {adapter.qualified}.",
    ]
    message = f"{lead_in} the adapter {adapter.name}, which implements no port"
    return module.violation(at, adapter.qualified, message, steps, causes=(adapter.module, user))


def _port_scopes(module: Module) -> Iterator[tuple[Class, Scope]]:
    """The body of each port in the module, and each of its methods."""
    if not any(map(is_interface, classes_of(module))):
        return
    for scope in scopes_of(module):
        subject = scope.owner
        is_outside_functions = scope.outer is not None and isinstance(scope.outer.node, ast.Module)
        if subject and is_outside_functions and is_interface(subject) and (module.is_inner or implementers(subject)):
            yield subject, scope


def _io_types_in_signature(port: Class, scope: Scope) -> Iterator[Violation]:
    for _, name, annotation in scope.signature():
        member = scope.node.name if isinstance(scope.node, FunctionNode) else name
        if annotation is None or member == "__init__":
            continue
        for kind in _external_types(port.module, annotation):
            if library_kind := io_kind(kind, port.module.project.policy.io_packages):
                yield _io_type(port, member, annotation, kind, library_kind)


def _io_type(port: Class, member: str, annotation: ast.expr, kind: External, library_kind: str) -> Violation:
    message = f"the port {port.name} names {kind}, a type of the {library_kind} library behind it, in `{member}`"
    steps = [
        f"Replace {kind} in {port.name}.{member} with a type of the domain or of the standard library.",
        f"Translate to and from {kind} inside the adapter that implements {port.name}.",
    ]
    severity = Severity.ERROR if _is_used_by_inner_layers(port) else Severity.WARNING
    return port.module.violation(annotation, f"{port.name}.{member}:{kind}", message, steps, severity)


def _external_types(module: Module, annotation: ast.expr) -> list[External]:
    types = [*types_in(module, annotation)]
    for node in walk(annotation):
        for part in _callable_arguments(module, node):
            types += types_in(module, part)
    return [kind for kind in dict.fromkeys(types) if isinstance(kind, External)]


def _callable_arguments(module: Module, node: ast.AST) -> list[ast.expr]:
    """The A, B and C of `Callable[[A, B], C]`, which `types_in` leaves out."""
    if not isinstance(node, ast.Subscript) or not str(resolve(module, node.value)).endswith(".Callable"):
        return []
    arguments: list[ast.expr] = []
    for part in getattr(node.slice, "elts", ()):
        arguments += getattr(part, "elts", [part])
    return arguments


def _is_used_by_inner_layers(port: Class) -> bool:
    return port.module.is_inner or any(_refers_to(inner, port) for inner in port.module.project.modules(*INNER_ROLES))


def _refers_to(module: Module, port: Class) -> bool:
    symbols = [resolve_import(module, imported) for imported in module.imports]
    if port.module in symbols:
        return port.name in module.derived("attributes", lambda: {last_name(node) for node in module.nodes})
    return port in symbols


CHECK = ModuleCheck(check_module, Examples(_FAILS, _PASSES), needs_layers=True)
