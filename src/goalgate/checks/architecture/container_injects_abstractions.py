"""The container gives services ports, and leaves the choice of an adapter to the factory that exists to make it.

A service that is given an adapter under its concrete type cannot be given another. Where a port has a factory, or a
function that chooses among its adapters, wiring one fixed adapter to it bypasses the configuration behind that.
Binding a port to its adapter, binding a use case to itself, wiring adapters to adapters, and giving a fixed adapter to
the factory itself or to a decorator of the same port are all fine. It is a warning where the fixed adapter is a
stand-in, such as a `DummyMailer`, under an `if`. Wiring that is computed at run time is not followed.

Where the wiring's functions or fields are mostly annotated with ports, it is also an error to annotate one with an
adapter that offers nothing more than its port, unless it is named for that adapter. So is an alias such as
`Annotated[RedisCache, Depends(get_cache)]`, where `get_cache` promises only the port; and, among ports, an adapter that
is bound to itself for no need of the wiring.
"""

import ast
from collections.abc import Iterator
from typing import NamedTuple

from goalgate.checks.architecture.concrete_offers import bound_to_itself, offered_as_concrete
from goalgate.checks.check import Examples, ModuleCheck
from goalgate.config.policy import Options
from goalgate.core.names import words
from goalgate.core.violation import Severity, Violation
from goalgate.source.architecture.effects import names_called_by
from goalgate.source.architecture.offering import against_the_grain, offers_among
from goalgate.source.architecture.reach import joins_layers
from goalgate.source.architecture.roles import (
    adapters_with_ports,
    factories_for,
    implements,
    is_adapter,
    is_creating,
    is_factory,
    is_interface,
    is_service,
    ports_of,
)
from goalgate.source.architecture.wiring.choosers import choosers_of
from goalgate.source.architecture.wiring.model import Binding, Injection, Wiring
from goalgate.source.architecture.wiring.needs import Need, needs_by_type
from goalgate.source.architecture.wiring.origins import Origin
from goalgate.source.architecture.wiring.reading import wiring_of
from goalgate.source.module import Module
from goalgate.source.semantics.hierarchy import parameters
from goalgate.source.semantics.symbols import Class, Function, Type, resolve
from goalgate.source.syntax.nodes import dotted, parameters_of, walk

_PROJECT = """
# shop/domain/ports.py
from typing import Protocol
class Orders(Protocol):
    def save(self, order: str) -> None: ...
# shop/infrastructure/sql.py
class SqlOrders:
    def save(self, order: str) -> None:
        print(order)
# shop/main.py
from shop.application.checkout import Checkout
from shop.infrastructure.sql import SqlOrders
checkout = Checkout(SqlOrders())
# shop/application/checkout.py"""
_FAILS = f"""{_PROJECT}
from shop.infrastructure.sql import SqlOrders
class Checkout:
    def __init__(self, orders: SqlOrders): ...
"""
_PASSES = f"""{_PROJECT}
from shop.domain.ports import Orders
class Checkout:
    def __init__(self, orders: Orders): ...
"""

_STAND_INS = ("dummy", "fake", "stub", "mock", "null", "noop")


class _Recipient(NamedTuple):
    """A parameter that the wiring fills, and the place in the wiring that does so."""

    consumer: Class | Function
    parameter: str
    at: ast.AST

    @property
    def symbol(self) -> str:
        return f"{self.consumer.name}.{self.parameter}"


def check_module(module: Module, options: Options) -> Iterator[Violation]:
    wiring = wiring_of(module)
    if wiring or joins_layers(module):
        yield from offered_as_concrete(module)
    if wiring is None:
        return
    yield from bound_to_itself(wiring)
    reported = set()
    for injection in wiring.injections:
        for violation in _check_injection(wiring, injection):
            reported.add(violation.symbol)
            yield violation
    # One parameter of one consumer is one fault, however many bindings take part in it.
    for violation in (*_check_bindings(wiring), *_check_autowired(wiring)):
        if violation.symbol not in reported:
            reported.add(violation.symbol)
            yield violation


def _check_injection(wiring: Wiring, injection: Injection) -> Iterator[Violation]:
    module, consumer = wiring.module, injection.consumer
    recipient = _Recipient(consumer, injection.parameter.name, injection.at)
    if _is_inner(consumer):
        declared = adapters_with_ports(injection.declared)
        adapters = declared or adapters_with_ports(_requested_types(wiring, injection))
        if adapters and (declared or _matters_how_it_is_asked_for(wiring, adapters[0])):
            yield _given_concrete_type(module, recipient, adapters[0], is_declared=bool(declared))
            return
    elif isinstance(consumer, Function):
        return
    builder = injection.scope.owner
    if builder and is_factory(builder):
        return
    for port in injection.declared:
        if isinstance(port, Class) and _should_use_factory(consumer, port):
            adapter = _only_adapter(injection.supplied)
            if adapter:
                yield _bypasses_factory(module, recipient, adapter, port)
        elif isinstance(port, Class) and _is_inner(consumer) and is_interface(port):
            yield from _bypasses_chooser(module, recipient, injection, port)


def _bypasses_chooser(module: Module, recipient: _Recipient, injection: Injection, port: Class) -> Iterator[Violation]:
    """The adapter is built here, beside a function that would have picked one by the settings."""
    adapter, scope = _only_adapter(injection.supplied), injection.scope
    written = [injection.at, *scope.values.get(dotted(injection.at), ())]
    is_built_here = any(isinstance(node, ast.Call) and scope.symbol(node.func) == adapter for node in written)
    if adapter is None or not is_built_here or _is_under_if(module, recipient.at):
        return
    for chooser in choosers_of(port):
        if adapter.name in {name.rpartition(".")[2] for name in names_called_by(chooser)}:
            consumer, name = recipient.consumer, recipient.parameter
            message = f"{adapter.name} is hard-wired to `{name}` of {consumer.name}, bypassing {chooser.name}"
            steps = [f"Wire `{name}` to the result of {chooser.qualified}, which chooses the {port.name}."]
            causes = (consumer.module, adapter.module, chooser.module)
            yield module.violation(recipient.at, recipient.symbol, message, steps, causes=causes)
            return


def _matters_how_it_is_asked_for(wiring: Wiring, adapter: Class) -> bool:
    """FastAPI finds a dependency by its function, so there the type is only a habit, which counts if it is kept."""
    module = wiring.module
    if not any(imported.module.partition(".")[0] == "fastapi" for imported in module.imports):
        return True
    functions = [node for scope, node in wiring.functions() if scope in wiring.providers]
    taken = [parameter for function in functions for parameter, _ in parameters_of(function)]
    return any(offer.kind == adapter for offer in against_the_grain(offers_among(module, taken)))


def _requested_types(wiring: Wiring, injection: Injection) -> list[Type]:
    """The type under which a provider took this argument from the container."""
    scope, node = injection.scope, injection.at
    if isinstance(node, ast.Name) and scope in wiring.providers and node.id not in scope.values:
        return scope.types(node) if scope.annotations.get(node.id) else []
    symbol = scope.symbol(_lookup_key(node))
    return [symbol] if isinstance(symbol, Class) and wiring.bindings else []


def _lookup_key(node: ast.expr) -> ast.expr | None:
    """The key in `container[key]`, `container.get(key)` or `container.resolve(key)`."""
    match node:
        case ast.Subscript(slice=key) | ast.Call(func=ast.Attribute(attr="get" | "resolve"), args=[key]):
            return key
    return None


def _check_bindings(wiring: Wiring) -> Iterator[Violation]:
    for binding in wiring.bindings:
        if isinstance(binding.key, Class):
            yield from _check_binding(wiring, binding, binding.key)
            continue
        # The key is a parameter's name, so the types that services give that parameter count.
        for kind, needs in needs_by_type(wiring.module.project).items():
            if any(need.parameter.name == binding.key for need in needs):
                yield from _check_binding(wiring, binding, kind)


def _check_binding(wiring: Wiring, binding: Binding, kind: Class) -> Iterator[Violation]:
    module = wiring.module
    if adapters_with_ports([kind]):
        for recipient in _recipients(wiring, binding, kind):
            if _is_inner(recipient.consumer):
                yield _given_concrete_type(module, recipient, kind, is_declared=True, advice=binding.advice)
    elif _has_factory(kind) and (adapter := _only_adapter(binding.supplied)):
        for recipient in _recipients(wiring, binding, kind):
            if _should_use_factory(recipient.consumer, kind):
                yield _bypasses_factory(module, recipient, adapter, kind)


def _recipients(wiring: Wiring, binding: Binding, kind: Class) -> list[_Recipient]:
    """The parameters of a type that get their value from a binding."""
    # A consumer that is given something built on the spot does not take it from the container.
    given_directly = set()
    for injection in wiring.injections:
        if None not in injection.supplied and kind in injection.declared:
            given_directly.add((injection.consumer, injection.parameter.name))
    recipients = []
    for consumer, parameter in _needs_of_type(wiring, kind):
        matches_key = isinstance(binding.key, Class) or parameter.name == binding.key
        if matches_key and (consumer, parameter.name) not in given_directly:
            recipients.append(_Recipient(consumer, parameter.name, binding.at))
    return recipients


def _needs_of_type(wiring: Wiring, kind: Class) -> list[Need]:
    """Those of whatever is registered in this module, and those of the project's services."""
    needs = []
    for construction in wiring.constructions:
        if construction.autowired:
            consumer = construction.consumer
            needs += [Need(consumer, parameter) for parameter, types in parameters(consumer) if kind in types]
    return needs + needs_by_type(wiring.module.project).get(kind, [])


def _check_autowired(wiring: Wiring) -> Iterator[Violation]:
    for construction in wiring.constructions:
        if not construction.autowired or not _is_inner(construction.consumer):
            continue
        for parameter, types in parameters(construction.consumer):
            if parameter.name not in construction.given and (adapters := adapters_with_ports(types)):
                recipient = _Recipient(construction.consumer, parameter.name, construction.at)
                yield _given_concrete_type(wiring.module, recipient, adapters[0], is_declared=True)


def _is_inner(consumer: Class | Function) -> bool:
    return is_service(consumer) if isinstance(consumer, Class) else consumer.module.is_inner


def _only_adapter(supplied: list[Origin]) -> Class | None:
    return supplied[0] if len(supplied) == 1 and is_adapter(supplied[0]) else None


def _has_factory(port: Class) -> bool:
    return is_interface(port) and bool(factories_for(port))


def _should_use_factory(consumer: Class | Function, port: Class) -> bool:
    """The port's factory, and a decorator of the port, may be given a fixed adapter."""
    if not _has_factory(port):
        return False
    owner = consumer if isinstance(consumer, Class) else resolve(consumer.module, consumer.name.rpartition(".")[0])
    if not isinstance(owner, Class):
        return True
    return not any(implements(owner, interface) for interface in (port, *factories_for(port)))


def _given_concrete_type(
    module: Module, recipient: _Recipient, adapter: Class, is_declared: bool, advice: str = ""
) -> Violation:
    """`is_declared` where the consumer's annotation names the adapter, and not only the wiring."""
    consumer, name = recipient.consumer, recipient.parameter
    port = ports_of(adapter)[0]
    if adapter.name == port.name:
        adapter_name, port_name = adapter.qualified, port.qualified
    else:
        adapter_name, port_name = adapter.name, port.name
    message = f"{consumer.name} is given `{name}` as the concrete {adapter_name}, though the port {port_name} exists"
    if is_declared:
        ask = f"Annotate `{name}` of {consumer.qualified} as {port.qualified}, which {adapter_name} implements."
    else:
        ask = f"Ask the container for {port.qualified} here, instead of {adapter_name}."
    example = f": `{advice.format(port=port_name, adapter=adapter_name)}`" if advice else ""
    steps = [ask, f"Have the wiring offer {adapter_name} as {port_name}{example}."]
    causes = (consumer.module, adapter.module, port.module)
    return module.violation(recipient.at, recipient.symbol, message, steps, causes=causes)


def _bypasses_factory(module: Module, recipient: _Recipient, adapter: Class, port: Class) -> Violation:
    consumer, name = recipient.consumer, recipient.parameter
    factory = factories_for(port)[0]
    method = next(filter(is_creating, factory.facts.methods))
    message = f"{adapter.name} is hard-wired to `{name}` of {consumer.name}, bypassing {factory.name}"
    steps = [
        f"Inject {factory.qualified} into {consumer.name}, and have it call `{method}` for its {port.name}.",
        f"Or wire `{name}` to the result of {factory.name}.{method}, so that the factory chooses the adapter.",
    ]
    causes = (consumer.module, adapter.module, port.module, factory.module)
    is_stand_in = any(word in _STAND_INS for word in words(adapter.name))
    severity = Severity.WARNING if is_stand_in and _is_under_if(module, recipient.at) else Severity.ERROR
    return module.violation(recipient.at, recipient.symbol, message, steps, severity, causes)


def _is_under_if(module: Module, at: ast.AST) -> bool:
    return any(isinstance(node, ast.If) and at in walk(node) for node in module.nodes)


CHECK = ModuleCheck(check_module, Examples(_FAILS, _PASSES), needs_layers=True)
