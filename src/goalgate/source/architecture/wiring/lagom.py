"""lagom: `container[Port] = Adapter`, `define` and `@dependency_definition`. It builds unbound classes by type."""

import ast

from goalgate.source.architecture.wiring.model import Wiring, argument, is_from, name_in
from goalgate.source.semantics.inference import Scope

ADVICE = "container[{port}] = {adapter}"


def read(wiring: Wiring) -> None:
    for scope, _ in wiring.decorated("lagom", "dependency_definition", "context_dependency_definition"):
        wiring.provide(scope)
    _read_resolve_calls(wiring)
    for scope, target, value in wiring.stored("lagom"):
        _define(wiring, scope, target.slice, value, value)
    _read_define_calls(wiring)
    _read_lookups(wiring)


def _read_resolve_calls(wiring: Wiring) -> None:
    for scope, call in wiring.calls():
        if name_in("lagom", scope, call.func) == "resolve":
            wiring.autowire(scope, scope.symbol(argument(call, 0, "dep", "dep_type")), call)


def _read_define_calls(wiring: Wiring) -> None:
    for scope, call in wiring.calls():
        key, value = argument(call, 0, "dep", "dep_type"), argument(call, 1, "resolver")
        if key and value and name_in("lagom", scope, call.func) == "define":
            _define(wiring, scope, key, value, call)


def _define(wiring: Wiring, scope: Scope, key: ast.expr, value: ast.expr, at: ast.AST) -> None:
    is_wrapped = isinstance(value, ast.Call) and name_in("lagom", scope, value.func) in ("Singleton", "Alias")
    wiring.register(scope, key, argument(value, 0) if is_wrapped else value, at)


def _read_lookups(wiring: Wiring) -> None:
    """`container[Service]` builds the service."""
    for scope in wiring.scopes:
        for node in scope.nodes:
            match node:
                case ast.Subscript(value=container, slice=key, ctx=ast.Load()) if is_from("lagom", scope, container):
                    wiring.autowire(scope, scope.symbol(key), node)
