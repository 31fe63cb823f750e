"""A factory's creating methods return interfaces, not adapters.

A caller that is promised a concrete adapter comes to depend on it, and the factory can no longer choose. A factory
is a class named `*Factory` or `*FactoryImpl`. Its `create*`, `build*`, `make*`, `new*` and `__call__` may return no
adapter, and its other public methods, such as `get_*` and `from_*`, none that has a port. Without an annotation, what
the method plainly returns counts, also from a dict of classes in its module. Nor may a function in a module named
`factory` or `factories`, or a creating one that is named for a port, be annotated to return an adapter of that port.
Another creating function is a warning.
Entities, values, third-party types, and classes with neither a layer nor a port may be returned freely.
"""

import re
from collections.abc import Iterator

from goalgate.checks.architecture.remedies import defining_modules, retype_to_port
from goalgate.checks.check import Examples, ModuleCheck
from goalgate.config.layers import Role
from goalgate.config.policy import Options
from goalgate.core.names import words
from goalgate.core.violation import Severity, Violation
from goalgate.source.architecture.class_queries import last_word
from goalgate.source.architecture.creation import public_methods
from goalgate.source.architecture.offering import adds_nothing, is_named_for, offers_among
from goalgate.source.architecture.reach import joins_layers, reaches_outside
from goalgate.source.architecture.roles import adapters_among, adapters_with_ports, is_creating, is_interface, ports_of
from goalgate.source.architecture.wiring.reading import is_place_for_wiring
from goalgate.source.module import Module
from goalgate.source.semantics.inference import scopes_of
from goalgate.source.semantics.symbols import Class
from goalgate.source.syntax.nodes import FunctionNode

_PORT = """
# shop/domain/ports.py
from typing import Protocol
class Mailer(Protocol):
    def send(self, text: str) -> None: ...
# shop/infrastructure/mail.py
from shop.domain.ports import Mailer
class SmtpMailer:
    def send(self, text: str) -> None:
        print(text)
class MailerFactory:
"""
_FAILS = _PORT + "    def create(self) -> SmtpMailer:\n        return SmtpMailer()\n"
_PASSES = _PORT + "    def create(self) -> Mailer:\n        return SmtpMailer()\n"

_OF_ANY_PORT = ("i", "abstract", "base", "port", "interface", "protocol")
# A `def` that is not indented, and so is no method. The pattern starts with a literal, which makes the search quick.
_CREATING_FUNCTION = rb"def (?<!  def )(?<!\tdef )(?<! async def )(?:create|build|make|new)"


def check_module(module: Module, options: Options) -> Iterator[Violation]:
    for creator in public_methods(module):
        find = adapters_among if is_creating(creator.node.name) else adapters_with_ports
        if adapters := [adapter for adapter in find(creator.products) if adapter.module.role or ports_of(adapter)]:
            names = " and ".join(adapter.name for adapter in adapters)
            message = f"{creator.name} returns the concrete {names}, not an interface"
            steps = [retype_to_port(module, f"the result of `{creator.node.name}`", adapter) for adapter in adapters]
            yield module.violation(creator.node, creator.name, message, steps, causes=defining_modules(adapters))
    if module.is_production and (_holds_factories(module) or re.search(_CREATING_FUNCTION, module.source)):
        yield from _creating_functions(module)


def _holds_factories(module: Module) -> bool:
    return last_word(module.name) in ("factory", "factories")


def _creating_functions(module: Module) -> Iterator[Violation]:
    if module.role != Role.INFRASTRUCTURE and not reaches_outside(module):
        return
    for scope in scopes_of(module):
        node = scope.node
        if not isinstance(node, FunctionNode) or node not in module.tree.body or node.name.startswith("_"):
            continue
        if not is_creating(node.name) and not _holds_factories(module):
            continue
        adapters = adapters_with_ports(scope.result_types())
        if adapters:
            adapter = adapters[0]
            message = f"{node.name} returns the concrete {adapter.name}, though {ports_of(adapter)[0].name} exists"
            step = retype_to_port(module, f"the result of `{node.name}`", adapter)
            is_factory = _is_factory_of_port(module, node) or _promises_the_port(module, node, adapter)
            severity = Severity.ERROR if is_factory else _severity_elsewhere(node, module, adapter)
            yield module.violation(node, node.name, message, [step], severity, defining_modules([adapter]))


def _is_factory_of_port(module: Module, function: FunctionNode) -> bool:
    """In a module of factories, whose author has promised the concrete type."""
    return _holds_factories(module) and function.returns is not None


def _promises_the_port(module: Module, function: FunctionNode, adapter: Class) -> bool:
    """`create_rate_limiter() -> RedisRateLimiter` is named for the port, and annotated with one of its adapters."""
    if function.returns is None or function.decorator_list or is_named_for(function.name, adapter):
        return False
    # It may be the habit of wiring to name what it builds.
    if sum(not is_interface(offer.kind) for offer in offers_among(module, module.tree.body)) > 1:
        return False
    of_the_port = [word for word in words(ports_of(adapter)[0].name) if word not in _OF_ANY_PORT]
    return adds_nothing(adapter) and set(of_the_port) <= set(words(function.name))


def _severity_elsewhere(function: FunctionNode, module: Module, adapter: Class) -> Severity:
    """Wiring may well name what it builds, and `container-injects-abstractions` judges that."""
    is_meant = is_place_for_wiring(module) or joins_layers(module) or is_named_for(function.name, adapter)
    return Severity.MINOR if is_meant else Severity.WARNING


CHECK = ModuleCheck(check_module, Examples(_FAILS, _PASSES), needs_layers=True)
