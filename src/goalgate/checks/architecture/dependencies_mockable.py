"""A service takes interfaces, and builds no adapter or I/O client of its own.

A test can hand a service a fake only through a parameter whose type allows one. A service is a class with behaviour
in the application or domain layer; its constructor's parameters and its fields are judged, and so is every call in
it. An infrastructure class named `*Service` errs only by building an adapter in its constructor, and that is a
warning where a parameter can stand in for it, or where the service implements a port and builds a portless helper
of its own subpackage. So is a factory that builds adapters in an inner layer: its imports are the fault. Callables,
settings, values and pure domain services are fine.
"""

import ast
import re
from collections.abc import Iterator

from goalgate.checks.architecture.remedies import homes_of, name_of, retype_to_port
from goalgate.checks.check import Examples, ModuleCheck
from goalgate.config.layers import Role
from goalgate.config.policy import Options
from goalgate.core.violation import Severity, Violation
from goalgate.source.architecture.io_packages import io_kind
from goalgate.source.architecture.reach import reaches_outside
from goalgate.source.architecture.roles import (
    is_adapter,
    is_client,
    is_container_module,
    is_factory,
    is_named_like_adapter,
    is_service,
    ports_of,
)
from goalgate.source.module import Module
from goalgate.source.semantics.inference import Scope, scopes_of
from goalgate.source.semantics.symbols import Class, External, Function, Type, types_in
from goalgate.source.syntax.nodes import FunctionNode, dotted, walk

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

_CONSTRUCTORS = ("__init__", "__post_init__", "__attrs_post_init__")


def check_module(module: Module, options: Options) -> Iterator[Violation]:
    if module.is_inner and reaches_outside(module) and not is_container_module(module):
        for scope in scopes_of(module):
            if scope.owner and is_service(scope.owner):
                yield from _taken(scope, scope.owner)
                severity = (
                    Severity.WARNING if is_factory(scope.owner) and not _is_constructor(scope) else Severity.ERROR
                )
                yield from (_building(scope, scope.owner, node, kind, severity) for node, kind in _built(scope))
    elif module.role == Role.INFRASTRUCTURE and re.search(rb"class\s+\w*Service(Impl)?\b", module.source):
        for scope in filter(_is_constructor, scopes_of(module)):
            if scope.owner and scope.owner.name.removesuffix("Impl").endswith("Service"):
                for node, kind in _built(scope):
                    if isinstance(kind, Class) and is_adapter(kind):
                        is_arguable = _is_fallback(scope, node) or _is_part_of(scope.owner, kind)
                        yield _building(
                            scope, scope.owner, node, kind, Severity.WARNING if is_arguable else Severity.ERROR
                        )


def _is_constructor(scope: Scope) -> bool:
    """A data class's body is its constructor."""
    return not isinstance(scope.node, FunctionNode) or scope.node.name in _CONSTRUCTORS


def _concrete(module: Module, types: list[Type]) -> list[Type]:
    """The first adapter or client, if any."""
    return [kind for kind in types if is_adapter(kind) or is_client(module, kind)][:1]


def _taken(scope: Scope, service: Class) -> Iterator[Violation]:
    module = scope.module
    for node, name, annotation in scope.signature() if _is_constructor(scope) else ():
        for kind in _concrete(module, types_in(module, annotation)):
            message = f"{service.name} takes `{name}` as the concrete {name_of(kind)}, which a test cannot replace"
            steps = [retype_to_port(module, f"`{name}`", kind), _wire(kind)]
            yield module.violation(node, f"{service.name}.{name}", message, steps, causes=homes_of([kind]))


def _built(scope: Scope) -> Iterator[tuple[ast.expr, Type]]:
    lambdas = scope.in_lambdas
    # A decorator is applied once, as the class is defined; it is no collaborator.
    decorating = {inner for used in getattr(scope.node, "decorator_list", ()) for inner in walk(used)}
    for node in dict.fromkeys(node for node in scope.nodes + lambdas if node not in decorating):
        if isinstance(node, ast.Call):
            yield from ((node, kind) for kind in _concrete(scope.module, _made_by(scope, node)))
        elif isinstance(node, ast.keyword) and node.arg in ("default_factory", "factory"):
            made = _made_by(scope, ast.Call(node.value, [], [])) if isinstance(scope.node, ast.ClassDef) else []
            yield from ((node.value, kind) for kind in _concrete(scope.module, made))


def _made_by(scope: Scope, call: ast.Call) -> list[Type]:
    """What a call makes, unless it asks a collaborator, which a test can replace."""
    callee = scope.symbol(call.func)
    if isinstance(callee, Class | External):
        return [callee] if dotted(call.func) != "cls" else []
    is_static = isinstance(call.func, ast.Name) or (
        isinstance(call.func, ast.Attribute) and isinstance(scope.symbol(call.func.value), Class | Module)
    )
    # In infrastructure a function may hand out a shared instance, so only a class's own constructors count there.
    if isinstance(callee, Function) and is_static and callee.module.role == Role.INFRASTRUCTURE:
        return scope.types(call) if scope.module.role != Role.INFRASTRUCTURE or "." in callee.name else []
    return []


def _is_fallback(scope: Scope, built: ast.expr) -> bool:
    """`mailer or SmtpMailer()`, a default, and the like."""
    given = scope.annotations
    for node in scope.nodes:
        test = node.values[0] if isinstance(node, ast.BoolOp) else getattr(node, "test", None)
        is_optional = isinstance(node, ast.arguments) or (test and any(dotted(part) in given for part in walk(test)))
        if is_optional and built in walk(node):
            return True
    return False


def _is_part_of(service: Class, built: Class) -> bool:
    """One adapter written as a package of classes: tests replace the whole of it, at its port."""
    folder = service.module.path.rpartition("/")[0]
    is_subpackage = any(folder.startswith(f"{place}/") for place in service.module.project.layout.layer_paths)
    is_beside = is_subpackage and built.module.path.startswith(f"{folder}/")
    if not is_beside or not ports_of(service) or ports_of(built) or is_factory(built) or is_named_like_adapter(built):
        return False
    return not any(io_kind(known.module, built.module.project.policy.io_packages) for known in built.module.imports)


def _building(scope: Scope, service: Class, node: ast.expr, kind: Type, severity: Severity) -> Violation:
    module = scope.module
    message = f"{service.name} builds its own {name_of(kind)}, which a test cannot replace"
    steps = [
        f"Take it as a parameter of `{service.name}.__init__` instead of building it.",
        retype_to_port(module, "that parameter", kind),
        _wire(kind),
    ]
    return module.violation(node, f"{scope.name} builds {name_of(kind)}", message, steps, severity, homes_of([kind]))


def _wire(kind: Type) -> str:
    given = f"`{kind.name}`" if isinstance(kind, Class) else f"an adapter that wraps `{kind}`"
    return f"Pass {given} in from the composition root."


CHECK = ModuleCheck(check_module, Examples(_FAILS, _PASSES), needs_layers=True)
