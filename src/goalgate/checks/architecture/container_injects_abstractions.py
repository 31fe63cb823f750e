"""The container hands services ports, and leaves the choice of an adapter to the factory that exists to make it.

A service that is given an adapter under its concrete type cannot be given another. An adapter pinned into a port
that has a factory makes the factory, and the configuration behind it, a dead letter. Binding a port to its adapter,
binding a use case to itself, wiring adapters to adapters, and pinning an adapter into the factory itself or into a
decorator of the same port are all fine. It is a warning where a branch pins a stand-in, such as a `DummyMailer`. Wiring
that is computed at run time is not followed.
"""

import ast
from collections.abc import Iterator

from goalgate.checks.check import Examples, ModuleCheck
from goalgate.config.policy import Options
from goalgate.core.names import words
from goalgate.core.violation import Severity, Violation
from goalgate.source.architecture.roles import (
    adapters_among,
    factories_for,
    implements,
    is_adapter,
    is_creating,
    is_factory,
    is_interface,
    is_service,
    ports_of,
)
from goalgate.source.architecture.wiring.model import Binding, Injection, Wiring
from goalgate.source.architecture.wiring.needs import Need, needs_by_type
from goalgate.source.architecture.wiring.origins import Origin
from goalgate.source.architecture.wiring.reading import wiring_of
from goalgate.source.module import Module
from goalgate.source.semantics.hierarchy import parameters
from goalgate.source.semantics.symbols import Class, Function, Type, resolve
from goalgate.source.syntax.nodes import walk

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


def check_module(module: Module, options: Options) -> Iterator[Violation]:
    wiring = wiring_of(module)
    if wiring is None:
        return
    spelt_out = [found for injection in wiring.injections for found in _judge_injection(wiring, injection)]
    yield from spelt_out
    # One parameter of one consumer is one fault, however many lines take part in it.
    seen = {violation.symbol for violation in spelt_out}
    by_type = [found for binding in wiring.bindings for found in _judge_binding(wiring, binding)]
    for violation in (*by_type, *_judge_autowired(wiring)):
        if violation.symbol not in seen:
            seen.add(violation.symbol)
            yield violation


def _judge_injection(wiring: Wiring, injection: Injection) -> Iterator[Violation]:
    module, consumer, name = wiring.module, injection.consumer, injection.parameter.name
    if _is_inner(consumer):
        taken = _behind_ports(injection.declared)
        for adapter in taken[:1] or _behind_ports(_requested(wiring, injection))[:1]:
            yield _concrete(module, injection.at, consumer, name, adapter, is_declared=bool(taken))
            return
    builder = injection.scope.owner
    if (isinstance(consumer, Class) or _is_inner(consumer)) and not (builder and is_factory(builder)):
        for port in injection.declared:
            if (
                _may_bypass(consumer, port)
                and isinstance(port, Class)
                and (pinned := _only_adapter(injection.supplied))
            ):
                yield _pinned(module, injection.at, consumer, name, pinned, port)


def _requested(wiring: Wiring, injection: Injection) -> list[Type]:
    """The type under which a provider took this argument from the container."""
    scope, node = injection.scope, injection.at
    if isinstance(node, ast.Name) and scope in wiring.providers and node.id not in scope.values:
        return scope.types(node) if scope.annotations.get(node.id) else []
    key = node.slice if isinstance(node, ast.Subscript) else None
    if isinstance(node, ast.Call) and isinstance(node.func, ast.Attribute) and len(node.args) == 1:
        key = node.args[0] if node.func.attr in ("get", "resolve") else None
    symbol = scope.symbol(key)
    return [symbol] if isinstance(symbol, Class) and wiring.bindings else []


def _judge_binding(wiring: Wiring, binding: Binding) -> Iterator[Violation]:
    if isinstance(binding.key, Class):
        yield from _judge_offer(wiring, binding, binding.key)
        return
    for kind, needs in needs_by_type(wiring.module.project).items():
        if any(need.parameter.name == binding.key for need in needs):
            yield from (v for v in _judge_offer(wiring, binding, kind) if v.symbol.endswith(f".{binding.key}"))


def _judge_offer(wiring: Wiring, binding: Binding, key: Class) -> Iterator[Violation]:
    module = wiring.module
    if _behind_ports([key]):
        for consumer, parameter in _takers(wiring, key):
            if _is_inner(consumer):
                yield _concrete(module, binding.at, consumer, parameter.name, key, True, binding.advice)
    elif is_interface(key) and factories_for(key) and (pinned := _only_adapter(binding.supplied)):
        for consumer, parameter in _takers(wiring, key):
            if _may_bypass(consumer, key):
                yield _pinned(module, binding.at, consumer, parameter.name, pinned, key)


def _takers(wiring: Wiring, key: Class) -> list[Need]:
    """Who gets what is bound to this type: services, and whatever else is registered here."""
    registered = [construction.consumer for construction in wiring.constructions if construction.autowired]
    needs = [Need(found, parameter) for found in registered for parameter, types in parameters(found) if key in types]
    # A consumer that is handed something built on the spot does not take it from the container.
    served = {(i.consumer, i.parameter.name) for i in wiring.injections if None not in i.supplied and key in i.declared}
    needs += needs_by_type(wiring.module.project).get(key, [])
    return [need for need in needs if (need.consumer, need.parameter.name) not in served]


def _judge_autowired(wiring: Wiring) -> Iterator[Violation]:
    for consumer, at, given, autowired, _ in wiring.constructions:
        for parameter, types in parameters(consumer) if autowired and _is_inner(consumer) else ():
            for adapter in _behind_ports(types)[:1] if parameter.name not in given else ():
                yield _concrete(wiring.module, at, consumer, parameter.name, adapter, True)


def _is_inner(consumer: Class | Function) -> bool:
    return is_service(consumer) if isinstance(consumer, Class) else consumer.module.is_inner


def _behind_ports(types: list[Type]) -> list[Class]:
    return [adapter for adapter in adapters_among(types) if ports_of(adapter)]


def _only_adapter(supplied: list[Origin]) -> Class | None:
    return supplied[0] if len(supplied) == 1 and is_adapter(supplied[0]) else None


def _may_bypass(consumer: Class | Function, port: Type) -> bool:
    if not isinstance(port, Class) or not is_interface(port) or not (factories := factories_for(port)):
        return False
    owner = consumer if isinstance(consumer, Class) else resolve(consumer.module, consumer.name.rpartition(".")[0])
    return not isinstance(owner, Class) or not any(implements(owner, other) for other in (port, *factories))


def _concrete(
    module: Module,
    at: ast.AST,
    consumer: Class | Function,
    name: str,
    adapter: Class,
    is_declared: bool,
    advice: str = "",
) -> Violation:
    port = ports_of(adapter)[0]
    ours, theirs = (adapter.qualified, port.qualified) if adapter.name == port.name else (adapter.name, port.name)
    message = f"{consumer.name} is handed `{name}` as the concrete {ours}, though the port {theirs} exists"
    if is_declared:
        steps = [f"Annotate `{name}` of {consumer.qualified} as {port.qualified}, which {ours} implements."]
    else:
        steps = [f"Ask the container for {port.qualified} here, instead of {ours}."]
    how = f": `{advice.format(port=theirs, adapter=ours)}`" if advice else ""
    steps.append(f"Have the wiring offer {ours} as {theirs}{how}.")
    causes = (consumer.module, adapter.module, port.module)
    return module.violation(at, f"{consumer.name}.{name}", message, steps, causes=causes)


def _pinned(
    module: Module, at: ast.AST, consumer: Class | Function, name: str, adapter: Class, port: Class
) -> Violation:
    factory = factories_for(port)[0]
    method = next(filter(is_creating, factory.facts.methods))
    message = f"{adapter.name} is pinned into `{name}` of {consumer.name}, bypassing {factory.name}"
    steps = [
        f"Inject {factory.qualified} into {consumer.name}, and have it call `{method}` for its {port.name}.",
        f"Or wire `{name}` to the result of {factory.name}.{method}, so that the factory chooses the adapter.",
    ]
    causes = (consumer.module, adapter.module, port.module, factory.module)
    is_stand_in = any(word in _STAND_INS for word in words(adapter.name))
    is_opt_in = is_stand_in and any(isinstance(node, ast.If) and at in walk(node) for node in module.nodes)
    return module.violation(
        at, f"{consumer.name}.{name}", message, steps, Severity.WARNING if is_opt_in else Severity.ERROR, causes
    )


CHECK = ModuleCheck(check_module, Examples(_FAILS, _PASSES), needs_layers=True)
