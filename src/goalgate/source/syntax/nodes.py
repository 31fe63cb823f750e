"""Small questions about syntax trees that many checks ask."""

import ast
import re
from collections.abc import Iterable, Iterator
from functools import cache
from typing import Any

FunctionNode = ast.FunctionDef | ast.AsyncFunctionDef
# A type as written: its dotted name, then its arguments. `A | B` is ("|", ("A",), ("B",)).
TypeExpression = tuple[Any, ...]

_BLOCKS = ("body", "handlers", "orelse", "finalbody", "cases")
_NOT_NODES = ("identifier", "int", "string", "constant", "object", "expr_context")
_COMPOUND = frozenset(
    (
        ast.If,
        ast.For,
        ast.AsyncFor,
        ast.While,
        ast.With,
        ast.AsyncWith,
        ast.Try,
        ast.TryStar,
        ast.ExceptHandler,
        ast.Match,
        ast.match_case,
    )
)
_SCOPES = (ast.FunctionDef, ast.AsyncFunctionDef, ast.ClassDef, ast.Lambda)
_MAX_TYPE_DEPTH = 40
_MOST_SHOWN = 70


def dotted(node: ast.AST | None) -> str:
    """`a.b.c` as text; empty for any other expression."""
    parts = []
    while isinstance(node, ast.Attribute):
        parts.append(node.attr)
        node = node.value
    return ".".join([node.id, *reversed(parts)]) if isinstance(node, ast.Name) else ""


def last_name(node: ast.AST | None) -> str:
    """The final identifier of a name, an attribute, or a call of one."""
    if isinstance(node, ast.Call):
        node = node.func
    if isinstance(node, ast.Attribute):
        return node.attr
    return node.id if isinstance(node, ast.Name) else ""


def string_of(node: ast.AST | None) -> str | None:
    return node.value if isinstance(node, ast.Constant) and isinstance(node.value, str) else None


def shown(node: ast.AST) -> str:
    """The start of some code, for a message."""
    return _cut(_first_line(node))


def contrasted(one: ast.AST, other: ast.AST) -> tuple[str, str]:
    """As `shown`, for two pieces of code. Long ones are shown from just before where they differ."""
    first, second = _first_line(one), _first_line(other)
    alike = 0
    while first[alike : alike + 1] == second[alike : alike + 1] != "":
        alike += 1
    start = alike - _MOST_SHOWN // 3
    if start <= 0 or max(len(first), len(second)) <= _MOST_SHOWN:
        return _cut(first), _cut(second)
    return _cut(f"…{first[start:]}"), _cut(f"…{second[start:]}")


def _first_line(node: ast.AST) -> str:
    return ast.unparse(ast.fix_missing_locations(node)).partition("\n")[0]


def _cut(text: str) -> str:
    return text if len(text) <= _MOST_SHOWN else text[: _MOST_SHOWN - 1] + "…"


def position_of(node: ast.stmt | ast.expr) -> tuple[int, int, int]:
    """The line, and the byte columns of the start and the end. The end is 0 if it is on a later line."""
    end = node.end_col_offset if node.end_lineno == node.lineno else None
    return node.lineno, node.col_offset, end or 0


def walk(node: ast.AST, into_scopes: bool = True) -> list[ast.AST]:
    """The node and all below it, parents first. Twice as quick as `ast.walk`, which is a generator of generators."""
    found = [node]
    for current in found:
        if not into_scopes and type(current) in _SCOPES and current is not node:
            continue
        for field in _child_fields(type(current).__name__):
            child = getattr(current, field, None)
            if type(child) is list:
                # The keys of a dict and the defaults of keyword parameters may hold None.
                found += filter(None, child)
            elif child is not None:
                found.append(child)
    return found


@cache
def _child_fields(kind: str) -> tuple[str, ...]:
    """The fields that hold nodes, besides the load or store context, which says nothing."""
    # Each node class documents its grammar rule, such as `Attribute(expr value, identifier attr, expr_context ctx)`.
    rule = re.findall(r"(\w+)[*?]* (\w+)[,)]", getattr(ast, kind).__doc__)
    return tuple(field for holds, field in rule if holds not in _NOT_NODES)


def inner_statements(node: ast.AST) -> list[Any]:
    """The statements, handlers and cases directly inside a compound statement."""
    return [inner for block in _BLOCKS for inner in getattr(node, block, ())]


def statements(body: Iterable[ast.stmt]) -> Iterator[ast.stmt]:
    """The statements of one scope in order, through `if`, `try` and loops but not into definitions."""
    waiting = list(body)[::-1]
    while waiting:
        statement = waiting.pop()
        yield statement
        if type(statement) in _COMPOUND:
            waiting += inner_statements(statement)[::-1]


def definitions_in(body: Iterable[ast.stmt], prefix: str = "") -> Iterator[tuple[str, FunctionNode | ast.ClassDef]]:
    """Every function and class outside a function, with its name inside the module."""
    for statement in statements(body):
        if isinstance(statement, FunctionNode | ast.ClassDef):
            yield prefix + statement.name, statement
            if isinstance(statement, ast.ClassDef):
                yield from definitions_in(statement.body, f"{prefix}{statement.name}.")


def methods_of(node: ast.ClassDef | ast.Module) -> list[FunctionNode]:
    return [statement for statement in statements(node.body) if isinstance(statement, FunctionNode)]


def parameters_of(function: FunctionNode | ast.Lambda) -> list[tuple[ast.arg, ast.expr | None]]:
    """Each named parameter with its default."""
    arguments = function.args
    positional = arguments.posonlyargs + arguments.args
    defaults = [None] * (len(positional) - len(arguments.defaults)) + arguments.defaults
    return list(zip(positional + arguments.kwonlyargs, defaults + arguments.kw_defaults, strict=True))


def assigned(statement: ast.AST) -> list[tuple[ast.expr, ast.expr]]:
    """The (target, value) pairs of an assignment; none for any other statement."""
    if isinstance(statement, ast.Assign):
        return [(target, statement.value) for target in statement.targets]
    if isinstance(statement, ast.AnnAssign | ast.NamedExpr) and statement.value:
        return [(statement.target, statement.value)]
    # A `type` statement, whose node class Python 3.11 lacks.
    if type(statement).__name__ == "TypeAlias":
        return [(statement.name, statement.value)]  # type: ignore[attr-defined]
    return []


def unpacked(statement: ast.AST) -> list[tuple[ast.expr, ast.expr]]:
    """The (target, value) pairs of `a, b = x, y`; none where a star hides which goes with which."""
    pairs: list[tuple[ast.expr, ast.expr]] = []
    for target, value in assigned(statement):
        if not isinstance(target, ast.Tuple | ast.List) or not isinstance(value, ast.Tuple | ast.List):
            continue
        if not any(isinstance(part, ast.Starred) for part in (*target.elts, *value.elts)):
            pairs += zip(target.elts, value.elts, strict=False)
    return pairs


def is_main_guard(node: ast.AST) -> bool:
    """`if __name__ == "__main__":`"""
    match node:
        case ast.If(test=ast.Compare(left=ast.Name(id="__name__"), ops=[ast.Eq()])):
            return True
    return False


def real_body(node: FunctionNode | ast.ClassDef | ast.Module) -> list[ast.stmt]:
    """A body without its docstring, `pass` and `...`."""
    return [
        statement
        for statement in node.body
        if not isinstance(statement, ast.Pass)
        and not (isinstance(statement, ast.Expr) and isinstance(statement.value, ast.Constant))
    ]


def only_raises_not_implemented(function: FunctionNode) -> bool:
    match real_body(function):
        case [ast.Raise(exc=error)] | [ast.Assign(value=ast.Constant() | ast.JoinedStr()), ast.Raise(exc=error)]:
            return last_name(error) in ("NotImplementedError", "NotImplemented")
    return False


def is_stub(function: FunctionNode) -> bool:
    return not real_body(function) or only_raises_not_implemented(function)


def type_expression(node: ast.AST | None, depth: int = 0) -> TypeExpression:
    """The type that an annotation spells, quoted or not; empty if it is not one."""
    if node is None or depth > _MAX_TYPE_DEPTH:
        return ()
    if name := dotted(node):
        return (name,)
    if isinstance(node, ast.Subscript):
        arguments = node.slice.elts if isinstance(node.slice, ast.Tuple) else [node.slice]
        return (dotted(node.value), *(type_expression(argument, depth + 1) for argument in arguments))
    if isinstance(node, ast.BinOp) and isinstance(node.op, ast.BitOr):
        return ("|", type_expression(node.left, depth + 1), type_expression(node.right, depth + 1))
    if text := string_of(node):
        try:
            return type_expression(ast.parse(f"({text})", mode="eval").body, depth + 1)
        except (SyntaxError, ValueError, RecursionError, MemoryError):
            return ()
    return ()


def operands_in(test: ast.expr) -> list[ast.expr]:
    """A condition, and all that `and`, `or` and `not` join in it."""
    match test:
        case ast.BoolOp(values=values):
            return [test, *(node for value in values for node in operands_in(value))]
        case ast.UnaryOp(op=ast.Not(), operand=operand):
            return [test, *operands_in(operand)]
    return [test]


def questions_in(test: ast.expr) -> list[ast.expr]:
    return [node for node in operands_in(test) if len(operands_in(node)) == 1]
