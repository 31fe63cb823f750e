"""Where a scope builds an adapter or an I/O client, and what is said of that."""

import ast
from collections.abc import Iterator
from typing import NamedTuple

from goalgate.checks.architecture.remedies import defining_modules, name_of, retype_to_port
from goalgate.config.layers import Role
from goalgate.core.violation import Severity, Violation
from goalgate.source.architecture.computing import only_computes
from goalgate.source.architecture.io_sites import calls_of, is_default_for
from goalgate.source.architecture.roles import is_adapter, is_client, is_factory, is_named_like_adapter, ports_of
from goalgate.source.module import Module
from goalgate.source.semantics.inference import Scope
from goalgate.source.semantics.symbols import Class, External, Function, Type
from goalgate.source.syntax.nodes import FunctionNode, assigned, dotted, parameters_of, walk

_CONSTRUCTORS = ("__init__", "__post_init__", "__attrs_post_init__")


class Built(NamedTuple):
    scope: Scope
    node: ast.expr
    kind: Type

    @property
    def replaced_by(self) -> str:
        """The parameter that it is only the default of; empty if there is none."""
        function = self.scope.node
        for parameter, default in parameters_of(function) if isinstance(function, FunctionNode) else ():
            if default and self.node in walk(default):
                return parameter.arg
        return next(filter(None, (is_default_for(self.scope, node, self.node) for node in self.scope.nodes)), "")

    @property
    def names(self) -> set[str]:
        """The variables that it is assigned to, alone or inside another value."""
        return {name for name, values in self.scope.values.items() if any(self.node in walk(each) for each in values)}

    @property
    def is_handed_out(self) -> bool:
        """Whether its function returns it, or an object that holds it, and so only puts parts together."""
        names = self.names
        for statement in self.scope.nodes:
            for target, value in assigned(statement):
                if _holds(value, self.node, names):
                    names.add(dotted(target))
        return any(_holds(value, self.node, names) for value in self.scope.returned())


def _holds(value: ast.expr, built: ast.expr, names: set[str]) -> bool:
    if value is built or (dotted(value) and dotted(value) in names):
        return True
    if not isinstance(value, ast.Call) or not dotted(value.func).rpartition(".")[2][:1].isupper():
        return False
    return any(_holds(given, built, names) for given in (*value.args, *(each.value for each in value.keywords)))


def is_constructor(scope: Scope) -> bool:
    """A data class's body is its constructor."""
    return isinstance(scope.node, ast.ClassDef) or getattr(scope.node, "name", "") in _CONSTRUCTORS


def first_adapter_or_client(module: Module, types: list[Type]) -> Type | None:
    return next((kind for kind in types if _needs_a_fake(kind) or is_client(module, kind)), None)


def _needs_a_fake(kind: Type) -> bool:
    """A helper that only computes can run in a test, even if it is kept in infrastructure."""
    if not isinstance(kind, Class) or not is_adapter(kind):
        return False
    return bool(ports_of(kind)) or is_factory(kind) or is_named_like_adapter(kind) or not only_computes(kind)


def built_in(scope: Scope) -> Iterator[Built]:
    places: list[tuple[ast.expr, ast.Call]] = [(call, call) for call in calls_of(scope)]
    # A field's `default_factory=SmtpMailer` amounts to a call.
    for node in scope.nodes if isinstance(scope.node, ast.ClassDef) else ():
        if isinstance(node, ast.keyword) and node.arg in ("default_factory", "factory"):
            places.append((node.value, ast.Call(node.value, [], [])))
    for at, call in places:
        if kind := first_adapter_or_client(scope.module, _made_by(scope, call)):
            yield Built(scope, at, kind)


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


def builds_its_own(built: Built, severity: Severity) -> Violation:
    scope, node, kind = built
    module, what = scope.module, name_of(kind)
    builder = scope.owner.name if scope.owner else scope.name
    given = f"`{what}`" if isinstance(kind, Class) else f"an adapter that wraps `{what}`"
    pass_it_in = f"Pass {given} in from the composition root."
    if parameter := built.replaced_by:
        message = f"{builder} falls back on the concrete {what} when it is given no `{parameter}`"
        steps = [f"Take that default away, so that `{parameter}` is required.", pass_it_in]
    else:
        if scope.owner:
            take_it = f"Take it as a parameter of `{builder}.__init__` instead of building it."
        elif isinstance(scope.node, ast.Module) or built.is_handed_out:
            take_it = f"Delete this, and give each function or class that uses the {what} a parameter for it."
        else:
            take_it = f"Take it as a parameter of `{builder}` instead of building it."
        message = f"{builder} builds its own {what}, which a test cannot replace"
        steps = [take_it, retype_to_port(module, "that parameter", kind), pass_it_in]
    return module.violation(node, f"{scope.name} builds {what}", message, steps, severity, defining_modules([kind]))
