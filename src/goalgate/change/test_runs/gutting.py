"""Instruments functions in a scratch copy so that each can be switched to do nothing."""

import ast
import os
import shutil
from collections.abc import Sequence

from goalgate.change.diff.behaviour import ChangedFunction
from goalgate.change.test_runs.splicing import Splice, spliced
from goalgate.core.files import write_atomically
from goalgate.core.names import words
from goalgate.runners.tools.inside import goalgate_switch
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
_LOG_METHODS = ("debug", "info", "warning", "warn", "error", "exception", "critical")


def _empty_value(function: FunctionNode) -> str:
    """The most trivial value of the annotated type, so that a test must look at the result to notice."""
    name, *_ = type_expression(function.returns) or ("",)
    returned = name.rpartition(".")[2].lower()
    return next((value for value, types in _EMPTY_VALUES.items() if returned in types), "None")


def has_behaviour(function: FunctionNode) -> bool:
    """Stubs, plain getters and setters, `__repr__`, and functions that only log have none to speak of."""
    if is_stub(function) or function.name in ("__repr__", "__del__"):
        return False
    body = [statement for statement in real_body(function) if not _is_logging(statement)]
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


def _is_logging(statement: ast.stmt) -> bool:
    match statement:
        case ast.Expr(value=ast.Call(func=ast.Attribute(value=holder, attr=method))) if method in _LOG_METHODS:
            return not {"log", "logger", "logging"}.isdisjoint(words(last_name(holder)))
    return False


def _only_stores(statement: ast.stmt) -> bool:
    if isinstance(statement, ast.Expr):
        return last_name(statement.value) == "__init__"
    return bool(assigned(statement))


def instrument(folder: str, roots: Sequence[str], functions: Sequence[ChangedFunction]) -> None:
    """Each function gets a first statement that asks the switch, by its place in `functions`, whether to return."""
    for module in {function.module for function in functions}:
        edits = [
            _switch_for(function.node, number, module.lines)
            for number, function in enumerate(functions)
            if function.module is module
        ]
        target = os.path.join(folder, module.path)
        # A link could lead back to the user's own file.
        if os.path.realpath(target).startswith(folder + os.sep):
            write_atomically(target, spliced(module.source, edits))
    # A Python that a test starts with an environment of its own finds the switch beside the source.
    for root in roots:
        shutil.copy(goalgate_switch.__file__, os.path.join(folder, root))


def _switch_for(function: FunctionNode, number: int, lines: list[str]) -> Splice:
    """The statement that asks the switch, to go after the docstring."""
    switch = f"if __import__('goalgate_switch').gutted('{number}'): {emptied_body(function)}"
    first = real_body(function)[0]
    line = min(node.lineno for node in (first, *getattr(first, "decorator_list", ())))
    column = first.col_offset
    before = _text_before(lines, line, column)
    indent = before.removesuffix(before.lstrip())
    opening = function.body[0]
    if _text_before(lines, opening.lineno, opening.col_offset).strip():
        # A body on the line of its `def` moves to a line of its own.
        line, column = opening.lineno, opening.col_offset
        text = f"\n{indent} {switch}\n{indent} "
    elif before.strip():
        # An `if` cannot follow a semicolon.
        text = f"\n{indent}{switch}\n{indent}"
    else:
        text = f"{switch}\n{indent}"
    return Splice(line, column, line, column, text)


def _text_before(lines: list[str], line: int, column: int) -> str:
    return lines[line - 1].encode()[:column].decode()


def emptied_body(function: FunctionNode) -> str:
    if not any(isinstance(node, ast.Yield | ast.YieldFrom) for node in walk(function, into_scopes=False)):
        return f"return {_empty_value(function)}"
    # A context manager that does nothing still yields once.
    is_context_manager = any("contextmanager" in last_name(used) for used in function.decorator_list)
    return "yield; return" if is_context_manager else "return"
