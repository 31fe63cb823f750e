"""Traces a value in wiring back to the class that is really built, through names, providers and functions."""

import ast

from goalgate.source.architecture.roles import is_factory, is_interface
from goalgate.source.module import Module
from goalgate.source.semantics.inference import Scope, scopes_of
from goalgate.source.semantics.symbols import Class, Function, Variable, resolve, resolve_qualified
from goalgate.source.syntax.nodes import FunctionNode, dotted, last_name, parameters_of, string_of, walk

# None stands for a choice made elsewhere: by a factory, by configuration, or by code that cannot be followed.
Origin = Class | None

_MAX_DEPTH = 12
# The libraries' wrappers that give what their first argument gives.
_WRAPPING = ("dependency_injector.providers.", "fastapi.", "lagom.", "injector.", "functools.partial")
_CHOOSING = ("Selector", "Aggregate", "FactoryAggregate", "Dependency", "Configuration", "providers.List")


def origins(scope: Scope, node: ast.AST | None, depth: int = 0) -> list[Origin]:
    if depth > _MAX_DEPTH:
        return [None]
    parts: list[ast.expr]
    match node:
        case ast.Call():
            return _of_call(scope, node, depth + 1)
        case ast.Name() | ast.Attribute():
            return _of_name(scope, node, depth + 1)
        case ast.Subscript(value=value) if isinstance(scope.symbol(value), Class):
            parts = [value]
        case ast.Subscript() if marker := dependency_marker(scope, node):
            parts = [marker]
        case ast.Await(value=value) | ast.NamedExpr(value=value) | ast.Lambda(body=value):
            parts = [value]
        case ast.IfExp(body=body, orelse=orelse):
            parts = [body, orelse]
        case ast.BoolOp(values=values) | ast.List(elts=values) | ast.Tuple(elts=values):
            parts = values
        case _:
            return [None]
    return _of_each(scope, parts, depth + 1)


def origins_of_result(scope: Scope, depth: int = 0) -> list[Origin]:
    return _of_each(scope, scope.returned(), depth)


def dependency_marker(scope: Scope, node: ast.AST | None) -> ast.Call | None:
    """The FastAPI `Depends(…)` in a default or an annotation."""
    calls = [found for found in walk(node) if isinstance(found, ast.Call)] if node else []
    return next((call for call in calls if _is_depends(scope.external(call.func))), None)


def named_by_string(scope: Scope, node: ast.expr) -> Class | Function | None:
    """dependency-injector takes a dotted path in place of a class or function."""
    path = string_of(node) or ""
    found = resolve_qualified(scope.module, path) if "." in path[1:] and path[0] != "." else None
    return found if isinstance(found, Class | Function) else None


def _is_depends(name: str) -> bool:
    return name.startswith("fastapi.") and name.endswith((".Depends", ".Security"))


def _of_each(scope: Scope, nodes: list[ast.expr], depth: int) -> list[Origin]:
    return list(dict.fromkeys(found for node in nodes for found in origins(scope, node, depth))) or [None]


def _of_call(scope: Scope, call: ast.Call, depth: int) -> list[Origin]:
    name = scope.external(call.func)
    if name == "typing.cast":
        return _of_each(scope, call.args[1:], depth)
    if name.startswith(_WRAPPING) and not name.endswith(_CHOOSING):
        if call.args and (named := named_by_string(scope, call.args[0])):
            return [named if isinstance(named, Class) else None]
        wrapped = call.args[:1] or [keyword.value for keyword in call.keywords if keyword.arg == "dependency"]
        return _of_each(scope, wrapped, depth)
    return origins(scope, call.func, depth)


def _of_name(scope: Scope, node: ast.Name | ast.Attribute, depth: int) -> list[Origin]:
    name = dotted(node)
    holder: Scope | None = scope
    while holder:
        values = holder.values.get(name, [])
        if isinstance(holder.node, FunctionNode):
            for parameter, default in parameters_of(holder.node):
                if parameter.arg == name:
                    return [*_of_parameter(holder, parameter, default, depth), *([None] if values else [])]
        if any(name == dotted(part) for value in values for part in walk(value)):
            return [None]
        if values:
            return _of_each(holder, values, depth)
        holder = holder.outer
    symbol = scope.symbol(node)
    if isinstance(symbol, Class):
        return [None if is_interface(symbol) else symbol]
    if isinstance(symbol, Function | Variable):
        return _of_definition(symbol, depth)
    return _of_attribute(scope, node, depth) if isinstance(node, ast.Attribute) else [None]


def _of_parameter(scope: Scope, parameter: ast.arg, default: ast.expr | None, depth: int) -> list[Origin]:
    marker = dependency_marker(scope, default) or dependency_marker(scope, parameter.annotation)
    if marker and (marker.args or marker.keywords):
        return origins(scope, marker, depth)
    return origins(scope.outer or scope, parameter.annotation, depth)


def _of_definition(symbol: Function | Variable, depth: int) -> list[Origin]:
    owner, _, name = symbol.name.rpartition(".")
    if isinstance(holder := resolve(symbol.module, owner), Class) and is_factory(holder):
        return [None]
    scopes = _scopes_in(symbol.module)
    if isinstance(symbol, Variable):
        return _of_each(scopes[0], scopes[0].values.get(name, []), depth)
    for scope in scopes:
        if getattr(scope.node, "name", "") == name and (scope.owner.name if scope.owner else "") == owner:
            return origins_of_result(scope, depth)
    return [None]


def _of_attribute(scope: Scope, node: ast.Attribute, depth: int) -> list[Origin]:
    """`self.client`, `Gateways.client`, or `gateways.client` of a nested container."""
    holders = [scope.owner] if dotted(node.value) == "self" else origins(scope, node.value, depth)
    found: list[Origin] = []
    for holder in holders:
        if holder is None or is_factory(holder):
            return [None]
        for inner in _scopes_in(holder.module):
            if inner.owner == holder:
                name = last_name(node) if isinstance(inner.node, ast.ClassDef) else f"self.{node.attr}"
                found += _of_each(inner, inner.values[name], depth) if name in inner.values else []
    return list(dict.fromkeys(found)) or [None]


def _scopes_in(module: Module) -> list[Scope]:
    # Bodies are read here, so any edit to that file must invalidate the result.
    module.project.tracker.reading.add(f"!{module.path}")
    return scopes_of(module)
