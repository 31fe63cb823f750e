"""A factory in infrastructure that creates a port implements an interface of the inner layers.

Otherwise a service that needs to create the port at run time has only the concrete factory to name. The factory may
inherit from the interface, or match a Protocol. It is not shown by default where the port itself lies outside the inner
layers, or where the factory has only static methods and no inner layer names it.
"""

from collections.abc import Iterator

from goalgate.checks.architecture.remedies import defining_modules, inner_package
from goalgate.checks.check import Examples, ModuleCheck
from goalgate.config.layers import Role
from goalgate.config.policy import Options
from goalgate.core.violation import Severity, Violation
from goalgate.source.architecture.creation import Creator, creating_methods
from goalgate.source.architecture.roles import factories_for, implementers, is_adapter, is_interface, ports_of
from goalgate.source.module import Module
from goalgate.source.semantics.symbols import Class

_FAILS = """
# shop/infrastructure/mail.py
from shop.domain.ports import Mailer
class SmtpMailer:
    def send(self, text: str) -> None:
        print(text)
class SmtpMailerFactory:
    def create(self) -> Mailer:
        return SmtpMailer()
# shop/domain/ports.py
from typing import Protocol
class Mailer(Protocol):
    def send(self, text: str) -> None: ...
"""
_PASSES = _FAILS + "class MailerFactory(Protocol):\n    def create(self) -> Mailer: ...\n"


def check_module(module: Module, options: Options) -> Iterator[Violation]:
    if module.role != Role.INFRASTRUCTURE:
        return
    created: dict[Class, list[tuple[Creator, Class]]] = {}
    for creator in creating_methods(module):
        factory = creator.factory
        if is_interface(factory) or any(map(_is_inner, ports_of(factory))):
            continue
        for port in _ports_made_by(creator):
            created.setdefault(factory, []).append((creator, port))
    for made in created.values():
        # One violation for each factory: about a port of the inner layers, if it creates any.
        of_inner_layers = [(creator, port) for creator, port in made if _is_inner(port)]
        creator, port = (of_inner_layers or made)[0]
        yield _violation(module, creator, port)


def _is_inner(interface: Class) -> bool:
    return interface.module.is_inner


def _ports_made_by(creator: Creator) -> Iterator[Class]:
    for product in creator.products:
        if not isinstance(product, Class):
            continue
        if is_adapter(product):
            if ports := ports_of(product):
                yield ports[0]
        elif is_interface(product) and implementers(product):
            yield product


def _violation(module: Module, creator: Creator, port: Class) -> Violation:
    factory = creator.factory
    message = f"{factory.name} creates the port {port.name}, but implements no interface of the inner layers"
    severity = Severity.ERROR if _is_inner(port) and _may_be_given_to_a_service(factory) else Severity.MINOR
    causes = defining_modules([factory, port, *factories_for(port)])
    return module.violation(creator.node, factory.name, message, _remedy(creator, port), severity, causes)


def _may_be_given_to_a_service(factory: Class) -> bool:
    """One with only static methods is a set of functions for the wiring, until an inner layer names it."""
    decorators = [set(method.decorators) for method in factory.facts.methods.values()]
    if not all(used & {"staticmethod", "classmethod"} for used in decorators):
        return True
    naming_factories = factory.module.project.mentioning(b"Factory")
    return any(each.name == factory.name for module in naming_factories if module.is_inner for each in module.imports)


def _remedy(creator: Creator, port: Class) -> list[str]:
    factory = creator.factory
    home = port.module.name if _is_inner(port) else inner_package(factory.module)
    declared = list(filter(is_interface, factories_for(port)))
    if inner := list(filter(_is_inner, declared)):
        first = f"Make `{factory.name}` implement `{inner[0].qualified}`, with the same method names and parameters."
    elif declared:
        first = f"Move the interface `{declared[0].qualified}` into {home}, and have `{factory.name}` implement it."
    else:
        first = (
            f"Declare a Protocol `{port.name}Factory` in {home} with `{creator.node.name}(...) -> {port.name}`, "
            f"and have `{factory.name}` implement it."
        )
    return [first, f"Have services take that interface, and pass `{factory.name}` in from the composition root."]


CHECK = ModuleCheck(check_module, Examples(_FAILS, _PASSES), needs_layers=True)
