"""Traces a value in wiring back to the class that is really built, through names, providers and functions."""

import ast

from goalgate.source.architecture.roles import is_factory, is_interface
from goalgate.source.module import Module
from goalgate.source.semantics.inference import Scope, scopes_of
from goalgate.source.semantics.symbols import Class, Function, Variable, descend, resolve, resolve_qualified
from goalgate.source.syntax.nodes import FunctionNode, dotted, parameters_of, string_of, walk

# None stands for a choice made elsewhere: by a factory, by configuration, or by code that cannot be followed.
Origin = Class | None

_MAX_DEPTH = 12
# The libraries' wrappers that give what their first argument gives.
_WRAPPERS = ("dependency_injector.providers.", "fastapi.", "lagom.", "injector.", "functools.partial")
# Those among them that choose at run time instead.
_CHOOSERS = ("Selector", "Aggregate", "FactoryAggregate", "Dependency", "Configuration", "providers.List")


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
    if node is None:
        return None
    for inner in walk(node):
        if isinstance(inner, ast.Call) and _is_depends(scope.external(inner.func)):
            return inner
    return None


def named_by_string(scope: Scope, node: ast.AST) -> Class | Function | None:
    """As in "shop.db.Orders", "shop.db:Orders", ".db.Orders", or "Orders" for one in the same module."""
    module, path = scope.module, (string_of(node) or "").replace(":", ".")
    name = path.lstrip(".")
    if not name.replace(".", "").isidentifier():
        return None
    if level := len(path) - len(name):
        located = module.project.locate(name, module, level)
        found = descend(*located) if located else None
    else:
        found = resolve_qualified(module, name) if "." in name else resolve(module, name)
    return found if isinstance(found, Class | Function) else None


def _is_depends(name: str) -> bool:
    return name.startswith("fastapi.") and name.endswith((".Depends", ".Security"))


def _of_each(scope: Scope, nodes: list[ast.expr], depth: int) -> list[Origin]:
    found: list[Origin] = []
    for node in nodes:
        found += origins(scope, node, depth)
    return list(dict.fromkeys(found)) or [None]


def _of_call(scope: Scope, call: ast.Call, depth: int) -> list[Origin]:
    name = scope.external(call.func)
    if name == "typing.cast":
        return _of_each(scope, call.args[1:], depth)
    if name.startswith(_WRAPPERS) and not name.endswith(_CHOOSERS):
        return _of_wrapped(scope, call, depth)
    return origins(scope, call.func, depth)


def _of_wrapped(scope: Scope, call: ast.Call, depth: int) -> list[Origin]:
    if not call.args:
        return _of_each(
            scope, [keyword.value for keyword in call.keywords if keyword.arg in ("dependency", "provides")], depth
        )
    wrapped = call.args[0]
    if named := named_by_string(scope, wrapped):
        return [named if isinstance(named, Class) else None]
    return _of_each(scope, [wrapped], depth)


def _of_name(scope: Scope, node: ast.Name | ast.Attribute, depth: int) -> list[Origin]:
    name = dotted(node)
    enclosing: Scope | None = scope
    while enclosing:
        if found := _of_local(enclosing, name, depth):
            return found
        enclosing = enclosing.outer
    symbol = scope.symbol(node)
    if isinstance(symbol, Class):
        return [None if is_interface(symbol) else symbol]
    if isinstance(symbol, Function | Variable):
        return _of_definition(symbol, depth)
    if isinstance(node, ast.Attribute):
        return _of_attribute(scope, node, depth)
    return [None]


def _of_local(scope: Scope, name: str, depth: int) -> list[Origin]:
    """Empty if this scope neither takes the name as a parameter nor assigns it."""
    values = scope.values.get(name, [])
    if isinstance(scope.node, FunctionNode):
        for parameter, default in parameters_of(scope.node):
            if parameter.arg == name:
                passed = _of_parameter(scope, parameter, default, depth)
                # A parameter that is assigned again may hold anything.
                return [*passed, None] if values else passed
    if not values:
        return []
    # `client = wrap(client)` would lead round in a circle.
    if any(name == dotted(part) for value in values for part in walk(value)):
        return [None]
    return _of_each(scope, values, depth)


def _of_parameter(scope: Scope, parameter: ast.arg, default: ast.expr | None, depth: int) -> list[Origin]:
    marker = dependency_marker(scope, default) or dependency_marker(scope, parameter.annotation)
    if marker and (marker.args or marker.keywords):
        return origins(scope, marker, depth)
    return origins(scope.outer or scope, parameter.annotation, depth)


def _of_definition(symbol: Function | Variable, depth: int) -> list[Origin]:
    class_name, _, name = symbol.name.rpartition(".")
    owner = resolve(symbol.module, class_name)
    if isinstance(owner, Class) and is_factory(owner):
        return [None]
    scopes = _scopes_in(symbol.module)
    if isinstance(symbol, Variable):
        module_scope = scopes[0]
        return _of_each(module_scope, module_scope.values.get(name, []), depth)
    for scope in scopes:
        owner_name = scope.owner.name if scope.owner else ""
        if getattr(scope.node, "name", "") == name and owner_name == class_name:
            return origins_of_result(scope, depth)
    return [None]


def _of_attribute(scope: Scope, node: ast.Attribute, depth: int) -> list[Origin]:
    """`self.client`, `Gateways.client`, or `gateways.client` of a nested container."""
    owners = [scope.owner] if dotted(node.value) == "self" else origins(scope, node.value, depth)
    found: list[Origin] = []
    for owner in owners:
        if owner is None or is_factory(owner):
            return [None]
        for inner in _scopes_in(owner.module):
            name = node.attr if isinstance(inner.node, ast.ClassDef) else f"self.{node.attr}"
            if inner.owner == owner and name in inner.values:
                found += _of_each(inner, inner.values[name], depth)
    return list(dict.fromkeys(found)) or [None]


def _scopes_in(module: Module) -> list[Scope]:
    # Bodies are read here, so any edit to that file must invalidate the result.
    module.project.tracker.reading.add(f"!{module.path}")
    return scopes_of(module)
