"""Business logic is given what it needs of the outside world, so that a test can give it a fake.

In the application and domain layers it is an error to build an adapter or a library's client: in a class, in a
function, in a cached getter, or at the top of a module. So is a constructor that takes one by its concrete type. In the
application layer it is also an error to do I/O by name: `requests.post`, `subprocess.run`, a shared client, a helper in
no layer that does such a thing, a write to a fixed path, or `datetime.now` where the project has a port for the time.
Callables, settings, values, logging and classes that only compute are fine. Where layers are detected, a class in a
`services` folder that takes ports, and implements none, is held to the same.

A use case may not reach through a port for its adapter's private attribute. A library that goalgate does not know
counts where one of the project's adapters wraps the same class behind a port.

It is a warning where a parameter can replace the client. A factory that builds adapters in an inner layer is not shown
by default, since its imports are the real problem.

The presentation layer may not reach a port through a service's private attribute; nor build an adapter, or a
connection to its database, for its own use, if the composition root wires that adapter already. An infrastructure
class named `*Service` may not build an adapter in its constructor, unless that is a part of itself.
"""

# building            where a scope builds an adapter or a client
# inner_layers        the application and the domain
# wrapped_libraries   libraries that only the project's own adapters show to be clients
# presentation        code that goes round the use cases
# infrastructure      services that build adapters

from collections.abc import Iterator

from goalgate.checks.architecture.dependencies_mockable import infrastructure, inner_layers, presentation
from goalgate.checks.check import Examples, ModuleCheck
from goalgate.config.layers import Role
from goalgate.config.policy import Options
from goalgate.core.violation import Violation
from goalgate.source.architecture.roles import is_container_module
from goalgate.source.module import Module

_ADAPTER = """
# shop/domain/ports.py
from typing import Protocol
class Mailer(Protocol):
    def send(self, text: str) -> None: ...
# shop/infrastructure/mail.py
class SmtpMailer:
    def send(self, text: str) -> None:
        print(text)
# shop/application/checkout.py
"""
_SERVICE = "class Checkout:\n    def __init__(self, mailer: {}) -> None:\n        self.mailer = mailer\n"
_FAILS = _ADAPTER + "from shop.infrastructure.mail import SmtpMailer\n" + _SERVICE.format("SmtpMailer")
_PASSES = _ADAPTER + "from shop.domain.ports import Mailer\n" + _SERVICE.format("Mailer")


def check_module(module: Module, options: Options) -> Iterator[Violation]:
    if module.is_inner and not is_container_module(module):
        yield from inner_layers.in_module(module)
    elif module.role == Role.INFRASTRUCTURE:
        yield from infrastructure.in_module(module)
    elif module.role == Role.PRESENTATION:
        yield from presentation.in_module(module)
    elif module.layer is None and module.project.layout.guessed:
        yield from inner_layers.in_unlayered_services(module)


CHECK = ModuleCheck(check_module, Examples(_FAILS, _PASSES), needs_layers=True)
