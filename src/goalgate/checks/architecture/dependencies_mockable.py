"""A service takes interfaces, and builds no adapter or I/O client of its own.

A test can give a service a fake only through a parameter whose type allows one. A service is a class with behaviour
in the application or domain layer; its constructor's parameters, its fields and every call in it are checked.
Callables, settings, values and pure domain services are fine. A factory that builds adapters in an inner layer gets
only a warning, since its imports are the real problem.

An infrastructure class named `*Service` is reported only for building an adapter in its constructor. That is a warning
where a parameter can replace the adapter, or where the service implements a port and builds a helper from its own
subpackage that implements none.
"""

import ast
import re
from collections.abc import Iterator

from goalgate.checks.architecture.remedies import defining_modules, name_of, retype_to_port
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
_SERVICE_CLASS = rb"class\s+\w*Service(Impl)?\b"


def check_module(module: Module, options: Options) -> Iterator[Violation]:
    if module.is_inner:
        if reaches_outside(module) and not is_container_module(module):
            yield from _check_inner_services(module)
    elif module.role == Role.INFRASTRUCTURE and re.search(_SERVICE_CLASS, module.source):
        yield from _check_infrastructure_services(module)


def _check_inner_services(module: Module) -> Iterator[Violation]:
    for scope in scopes_of(module):
        service = scope.owner
        if service is None or not is_service(service):
            continue
        if _is_constructor(scope):
            yield from _concrete_parameters(scope, service)
        is_factory_method = is_factory(service) and not _is_constructor(scope)
        severity = Severity.WARNING if is_factory_method else Severity.ERROR
        for node, kind in _dependencies_built(scope):
            yield _builds_its_own(scope, service, node, kind, severity)


def _check_infrastructure_services(module: Module) -> Iterator[Violation]:
    for scope in filter(_is_constructor, scopes_of(module)):
        service = scope.owner
        if service is None or not service.name.removesuffix("Impl").endswith("Service"):
            continue
        for node, kind in _dependencies_built(scope):
            if isinstance(kind, Class) and is_adapter(kind):
                is_replaceable = _is_fallback(scope, node) or _is_private_helper(service, kind)
                severity = Severity.WARNING if is_replaceable else Severity.ERROR
                yield _builds_its_own(scope, service, node, kind, severity)


def _is_constructor(scope: Scope) -> bool:
    """A data class's body is its constructor."""
    return not isinstance(scope.node, FunctionNode) or scope.node.name in _CONSTRUCTORS


def _first_adapter_or_client(module: Module, types: list[Type]) -> Type | None:
    return next((kind for kind in types if is_adapter(kind) or is_client(module, kind)), None)


def _concrete_parameters(scope: Scope, service: Class) -> Iterator[Violation]:
    module = scope.module
    for node, name, annotation in scope.signature():
        if kind := _first_adapter_or_client(module, types_in(module, annotation)):
            message = f"{service.name} takes `{name}` as the concrete {name_of(kind)}, which a test cannot replace"
            steps = [retype_to_port(module, f"`{name}`", kind), _pass_it_in(kind)]
            yield module.violation(node, f"{service.name}.{name}", message, steps, causes=defining_modules([kind]))


def _dependencies_built(scope: Scope) -> Iterator[tuple[ast.expr, Type]]:
    """Each place in a scope where an adapter or an I/O client is built, with its type."""
    # A decorator is applied once, as the class is defined; it is no collaborator.
    in_decorators = {node for decorator in getattr(scope.node, "decorator_list", ()) for node in walk(decorator)}
    at: ast.expr
    for node in scope.nodes_with_lambdas:
        if node in in_decorators:
            continue
        match node:
            case ast.Call():
                at, call = node, node
            # A field's `default_factory=SmtpMailer` amounts to a call.
            case ast.keyword(arg="default_factory" | "factory") if isinstance(scope.node, ast.ClassDef):
                at, call = node.value, ast.Call(node.value, [], [])
            case _:
                continue
        if kind := _first_adapter_or_client(scope.module, _made_by(scope, call)):
            yield at, kind


def _made_by(scope: Scope, call: ast.Call) -> list[Type]:
    """What a call makes, unless it asks a collaborator, which a test can replace."""
    callee = scope.symbol(call.func)
    if isinstance(callee, Class | External):
        return [] if dotted(call.func) == "cls" else [callee]
    if not isinstance(callee, Function) or callee.module.role != Role.INFRASTRUCTURE or not _is_static(scope, call):
        return []
    # In infrastructure a function may hand out a shared instance, so only a class's own constructors count there.
    is_method = "." in callee.name
    if scope.module.role == Role.INFRASTRUCTURE and not is_method:
        return []
    return scope.types(call)


def _is_static(scope: Scope, call: ast.Call) -> bool:
    """Whether a call goes through a name, a class or a module, and not through an instance."""
    if isinstance(call.func, ast.Attribute):
        return isinstance(scope.symbol(call.func.value), Class | Module)
    return isinstance(call.func, ast.Name)


def _is_fallback(scope: Scope, built: ast.expr) -> bool:
    """`mailer or SmtpMailer()`, a default, and the like."""
    return any(_depends_on_parameter(scope, node) and built in walk(node) for node in scope.nodes)


def _depends_on_parameter(scope: Scope, node: ast.AST) -> bool:
    if isinstance(node, ast.arguments):
        return True
    condition = node.values[0] if isinstance(node, ast.BoolOp) else getattr(node, "test", None)
    return condition is not None and any(dotted(part) in scope.annotations for part in walk(condition))


def _is_private_helper(service: Class, built: Class) -> bool:
    """One adapter written as a package of classes: tests replace the whole of it, at its port."""
    project = service.module.project
    folder = service.module.path.rpartition("/")[0]
    is_subpackage = any(folder.startswith(f"{place}/") for place in project.layout.layer_paths)
    if not is_subpackage or not built.module.path.startswith(f"{folder}/") or not ports_of(service):
        return False
    if ports_of(built) or is_factory(built) or is_named_like_adapter(built):
        return False
    return not any(io_kind(imported.module, project.policy.io_packages) for imported in built.module.imports)


def _builds_its_own(scope: Scope, service: Class, node: ast.expr, kind: Type, severity: Severity) -> Violation:
    module = scope.module
    message = f"{service.name} builds its own {name_of(kind)}, which a test cannot replace"
    steps = [
        f"Take it as a parameter of `{service.name}.__init__` instead of building it.",
        retype_to_port(module, "that parameter", kind),
        _pass_it_in(kind),
    ]
    return module.violation(
        node, f"{scope.name} builds {name_of(kind)}", message, steps, severity, defining_modules([kind])
    )


def _pass_it_in(kind: Type) -> str:
    given = f"`{kind.name}`" if isinstance(kind, Class) else f"an adapter that wraps `{kind}`"
    return f"Pass {given} in from the composition root."


CHECK = ModuleCheck(check_module, Examples(_FAILS, _PASSES), needs_layers=True)
