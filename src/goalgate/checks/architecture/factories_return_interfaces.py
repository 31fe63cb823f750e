"""A factory's creating methods return interfaces, not adapters.

A caller that is promised a concrete adapter comes to depend on it, and the factory can no longer choose. A factory
is a class named `*Factory` or `*FactoryImpl`; its creating methods are `create*`, `build*`, `make*`, `new*` and
`__call__`. Without an annotation, what the method plainly returns counts, also from a dict of classes in its module.
A creating function that returns an adapter though a port exists is a warning. Entities, values and third-party types
may be returned freely.
"""

import re
from collections.abc import Iterator

from goalgate.checks.architecture.remedies import defining_modules, retype_to_port
from goalgate.checks.check import Examples, ModuleCheck
from goalgate.config.layers import Role
from goalgate.config.policy import Options
from goalgate.core.violation import Severity, Violation
from goalgate.source.architecture.creation import creating_methods
from goalgate.source.architecture.reach import reaches_outside
from goalgate.source.architecture.roles import adapters_among, adapters_with_ports, is_creating, ports_of
from goalgate.source.module import Module
from goalgate.source.semantics.inference import scopes_of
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

# A `def` that is not indented, and so is no method. The pattern starts with a literal, which makes the search quick.
_CREATING_FUNCTION = rb"def (?<!  def )(?<!\tdef )(?<! async def )(?:create|build|make|new)"


def check_module(module: Module, options: Options) -> Iterator[Violation]:
    for creator in creating_methods(module):
        if adapters := adapters_among(creator.products):
            names = " and ".join(adapter.name for adapter in adapters)
            message = f"{creator.name} returns the concrete {names}, not an interface"
            steps = [retype_to_port(module, f"the result of `{creator.node.name}`", adapter) for adapter in adapters]
            yield module.violation(creator.node, creator.name, message, steps, causes=defining_modules(adapters))
    if module.is_production and re.search(_CREATING_FUNCTION, module.source):
        yield from _creating_functions(module)


def _creating_functions(module: Module) -> Iterator[Violation]:
    if module.role != Role.INFRASTRUCTURE and not reaches_outside(module):
        return
    for scope in scopes_of(module):
        node = scope.node
        if not (isinstance(node, FunctionNode) and node in module.tree.body and is_creating(node.name)):
            continue
        adapters = adapters_with_ports(scope.result_types())
        if adapters:
            adapter = adapters[0]
            message = f"{node.name} returns the concrete {adapter.name}, though {ports_of(adapter)[0].name} exists"
            step = retype_to_port(module, f"the result of `{node.name}`", adapter)
            yield module.violation(node, node.name, message, [step], Severity.WARNING, defining_modules([adapter]))


CHECK = ModuleCheck(check_module, Examples(_FAILS, _PASSES), needs_layers=True)
