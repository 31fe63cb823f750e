"""lagom: `container[Port] = Adapter`, `define` and `@dependency_definition`. It builds unbound classes by type."""

import ast

from goalgate.source.architecture.wiring.model import Wiring, argument, is_from, name_in

ADVICE = "container[{port}] = {adapter}"


def read(wiring: Wiring) -> None:
    for scope, _ in wiring.decorated("lagom", "dependency_definition", "context_dependency_definition"):
        wiring.provide(scope)
    definitions = [(scope, target.slice, value, value) for scope, target, value in wiring.stored("lagom")]
    for scope, call in wiring.calls():
        match name_in("lagom", scope, call.func), argument(call, 0, "dep", "dep_type"), argument(call, 1, "resolver"):
            case "define", ast.expr() as key, ast.expr() as value:
                definitions.append((scope, key, value, call))
            case "resolve", key, _:
                wiring.call(scope, scope.symbol(key), [], [], call, autowired=True)
    for scope, key, value, at in definitions:
        is_wrapped = isinstance(value, ast.Call) and name_in("lagom", scope, value.func) in ("Singleton", "Alias")
        wiring.register(scope, key, argument(value, 0) if is_wrapped else value, at)
    for scope in wiring.scopes:
        for node in scope.nodes:
            if (
                isinstance(node, ast.Subscript)
                and isinstance(node.ctx, ast.Load)
                and is_from("lagom", scope, node.value)
            ):
                wiring.call(scope, scope.symbol(node.slice), [], [], node, autowired=True)
