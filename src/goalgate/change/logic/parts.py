"""Splits a function into the parts of its logic: conditions, handlers, raises, effects, operators and statements."""

import ast
from collections.abc import Iterator
from enum import Enum, auto
from typing import NamedTuple

from goalgate.change.logic.incidental import incidental_nodes
from goalgate.source.module import Module
from goalgate.source.syntax.nodes import (
    FunctionNode,
    dotted,
    inner_statements,
    last_name,
    operands_in,
    questions_in,
    walk,
)

ARITHMETIC = (ast.Add, ast.Sub, ast.Mult, ast.Div, ast.FloorDiv, ast.Mod)
_TRUTH_CALLS = ("any", "all", "isinstance", "startswith", "endswith")


class PartKind(Enum):
    # One question of a condition: what is left when `and`, `or` and `not` are taken off.
    QUESTION = auto()
    CASE = auto()
    HANDLER = auto()
    RAISE = auto()
    EFFECT = auto()
    OPERATOR = auto()
    STATEMENT = auto()

    @property
    def is_logic(self) -> bool:
        """A statement is new whenever a word of it is, whatever it does."""
        return self is not PartKind.STATEMENT


class Part(NamedTuple):
    kind: PartKind
    node: ast.AST
    # The condition of the nearest `if` around it.
    under: ast.expr | None = None


class Condition(NamedTuple):
    test: ast.expr
    # The `if`, loop or conditional expression that it decides; None if it is used as a value.
    owner: ast.AST | None


def parts_of(module: Module, function: FunctionNode) -> list[Part]:
    incidental = incidental_nodes(module)
    under: dict[ast.AST, ast.expr] = {}
    found = []
    for node in logic_in(module, function):
        if isinstance(node, ast.If):
            under.update(dict.fromkeys((inner for each in inner_statements(node) for inner in walk(each)), node.test))
        found += [Part(kind, node, under.get(node)) for kind in _kinds_of(node)]
    for condition in conditions_in(module, function):
        found += [Part(PartKind.QUESTION, node) for node in questions_in(condition.test) if node not in incidental]
    return found


def logic_in(module: Module, function: FunctionNode) -> list[ast.AST]:
    """The nodes of its body that are not incidental, parents first."""
    incidental = incidental_nodes(module)
    return [node for statement in function.body for node in walk(statement) if node not in incidental]


def _kinds_of(node: ast.AST) -> Iterator[PartKind]:
    if isinstance(node, ast.match_case):
        yield PartKind.CASE
    elif isinstance(node, ast.ExceptHandler):
        yield PartKind.HANDLER
    elif isinstance(node, ast.Raise):
        yield PartKind.RAISE
    elif _is_effect(node):
        yield PartKind.EFFECT
    if isinstance(node, ast.BinOp | ast.AugAssign) and isinstance(node.op, ARITHMETIC):
        yield PartKind.OPERATOR
    if isinstance(node, ast.Return | ast.Raise | ast.Expr | ast.Assign | ast.AnnAssign | ast.AugAssign | ast.Delete):
        yield PartKind.STATEMENT


def _is_effect(node: ast.AST) -> bool:
    """A statement that is there for what it changes, and that the code after it can run without."""
    match node:
        case ast.Expr(value=ast.Call() | ast.Await() | ast.Yield()) | ast.AugAssign():
            return True
        case ast.Assign(targets=[ast.Attribute() | ast.Subscript()]) | ast.Delete(targets=[ast.Subscript()]):
            return True
        case ast.Assign(targets=[ast.Name(id=name)], value=value):
            return any(dotted(part) == name for part in walk(value))
    return False


def effect_target(statement: ast.AST) -> ast.expr:
    """What an effect calls or changes."""
    match statement:
        case ast.Expr(value=ast.Await(value=value)) | ast.Expr(value=value) | ast.AugAssign(target=value):
            target = value
        case ast.Assign(targets=[value, *_]) | ast.Delete(targets=[value, *_]):
            target = value
    return target.value if isinstance(target, ast.Subscript) else target


def conditions_in(module: Module, function: FunctionNode) -> list[Condition]:
    found = []
    inside: set[ast.AST] = set()
    for node in logic_in(module, function):
        for condition in _conditions_at(node):
            if condition.test not in inside and not isinstance(condition.test, ast.Constant):
                found.append(condition)
                inside.update(operands_in(condition.test))
    return found


def _conditions_at(node: ast.AST) -> list[Condition]:
    match node:
        case ast.If(test=test) | ast.While(test=test) | ast.IfExp(test=test):
            return [Condition(test, node)]
        case ast.comprehension(ifs=tests):
            return [Condition(test, node) for test in tests]
        case ast.match_case(guard=ast.expr() as guard):
            return [Condition(guard, node)]
        case ast.Return(value=ast.Call() as call) if _is_true_or_false(call):
            return [Condition(call, None)]
        case ast.BoolOp() | ast.Compare() | ast.UnaryOp(op=ast.Not()) if _is_true_or_false(node):
            return [Condition(node, None)]
    return []


def _is_true_or_false(node: ast.expr) -> bool:
    """`a or b` may be a fallback value instead."""
    if isinstance(node, ast.BoolOp):
        return any(map(_is_true_or_false, node.values))
    is_negation = isinstance(node, ast.UnaryOp) and isinstance(node.op, ast.Not)
    return is_negation or isinstance(node, ast.Compare) or last_name(node) in _TRUTH_CALLS
