"""What it is for a function to do nothing, and which functions do so little that no test need miss them."""

import ast

from goalgate.change.logic.incidental import incidental_nodes
from goalgate.source.module import Module
from goalgate.source.syntax.nodes import (
    FunctionNode,
    assigned,
    dotted,
    is_stub,
    last_name,
    parameters_of,
    real_body,
    type_expression,
    walk,
)

_EMPTY_VALUES = {
    "False": ("bool", "typeguard", "typeis"),
    "0": ("int",),
    "0.0": ("float",),
    "''": ("str",),
    "b''": ("bytes",),
    "[]": ("list", "sequence", "iterable", "collection", "mutablesequence"),
    "{}": ("dict", "mapping", "mutablemapping"),
    "{*()}": ("set", "frozenset", "abstractset"),
    "()": ("tuple",),
}


def _empty_value(function: FunctionNode) -> str:
    """The most trivial value of the annotated type, so that a test must look at the result to notice."""
    name, *_ = type_expression(function.returns) or ("",)
    returned = name.rpartition(".")[2].lower()
    return next((value for value, types in _EMPTY_VALUES.items() if returned in types), "None")


def has_behaviour(module: Module, function: FunctionNode) -> bool:
    """Stubs, plain getters and setters, `__repr__`, and functions that only log have none to speak of."""
    if is_stub(function):
        return False
    body = [statement for statement in real_body(function) if statement not in incidental_nodes(module)]
    match body:
        case []:
            return False
        case [ast.Return(value=value)]:
            return value is not None and not _is_trivial_result(function, value)
    is_setter = any(last_name(used) == "setter" for used in function.decorator_list)
    if function.name == "__init__" or is_setter:
        return not all(map(_only_stores, body))
    return True


def _is_trivial_result(function: FunctionNode, value: ast.expr) -> bool:
    """Whether it is empty already, or is what a plain getter returns."""
    if ast.unparse(value) in (_empty_value(function), "None"):
        return True
    takes_only_self = [argument.arg for argument, _ in parameters_of(function)] in (["self"], ["cls"])
    is_plain = isinstance(value, ast.Constant) or dotted(value).partition(".")[0] in ("self", "cls")
    return takes_only_self and is_plain


def _only_stores(statement: ast.stmt) -> bool:
    if isinstance(statement, ast.Expr):
        return last_name(statement.value) == "__init__"
    return bool(assigned(statement))


def emptied_body(function: FunctionNode) -> str:
    if not any(isinstance(node, ast.Yield | ast.YieldFrom) for node in walk(function, into_scopes=False)):
        return f"return {_empty_value(function)}"
    # A context manager that does nothing still yields once.
    is_context_manager = any("contextmanager" in last_name(used) for used in function.decorator_list)
    return "yield; return" if is_context_manager else "return"
