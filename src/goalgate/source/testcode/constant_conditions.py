"""Whether a condition is settled by how it is written, whatever the code under test does."""

import ast
import operator
from collections import Counter
from collections.abc import Callable, Collection, Mapping
from functools import cached_property
from typing import Any

from goalgate.source.syntax.nodes import FunctionNode, assigned, dotted, last_name, walk

_UNKNOWN: Any = object()
_OPERATORS: Mapping[type, Callable[[Any, Any], Any]] = {
    ast.Eq: operator.eq,
    ast.NotEq: operator.ne,
    ast.Lt: operator.lt,
    ast.LtE: operator.le,
    ast.Gt: operator.gt,
    ast.GtE: operator.ge,
    ast.Is: operator.is_,
    ast.IsNot: operator.is_not,
    ast.In: lambda item, items: item in items,
    ast.NotIn: lambda item, items: item not in items,
    ast.Add: operator.add,
    ast.Sub: operator.sub,
    ast.Mult: lambda left, right: float(left) * float(right),
}
_OPPOSITES = {ast.NotEq: ast.Eq, ast.IsNot: ast.Is, ast.NotIn: ast.In}


class Truth:
    """Judges conditions inside one function. `wildcards` are the names that equal anything, as `mock.ANY` does."""

    def __init__(self, function: FunctionNode, wildcards: Collection[str] = ()) -> None:
        self._function, self._wildcards = function, wildcards

    @cached_property
    def _fixed(self) -> dict[str, ast.expr]:
        """The names that are bound just once, to a constant or to another name that is never bound again."""
        nodes = walk(self._function)
        bound = Counter(node.id for node in nodes if isinstance(node, ast.Name) and type(node.ctx) is not ast.Load)
        bound.update(node.arg for node in nodes if isinstance(node, ast.arg))
        shared = {name for node in nodes if isinstance(node, ast.Global | ast.Nonlocal) for name in node.names}
        return {
            target.id: value
            for statement in self._function.body
            for target, value in assigned(statement)
            if isinstance(target, ast.Name) and bound[target.id] == 1 and target.id not in shared
            if isinstance(value, ast.Constant) or (isinstance(value, ast.Name) and bound[value.id] == 1)
        }

    def of(self, node: ast.expr) -> bool | None:
        """True or False where the condition is always so; else None."""
        match node:
            case ast.UnaryOp(op=ast.Not(), operand=operand):
                return None if (inner := self.of(operand)) is None else not inner
            case ast.BoolOp(op=joiner, values=values):
                decisive, parts = isinstance(joiner, ast.Or), [self.of(value) for value in values]
                sides = {_sided(value) for value in values}
                if decisive in parts or any((text, not side) in sides for text, side in sides):
                    return decisive
                return None if None in parts else not decisive
            case ast.IfExp(body=body, orelse=orelse):
                return inner if (inner := self.of(body)) == self.of(orelse) else None
            case ast.Tuple(elts=items) | ast.List(elts=items) | ast.Set(elts=items):
                return None if items and all(isinstance(item, ast.Starred) for item in items) else bool(items)
            case ast.Dict(keys=keys):
                return any(keys) or (None if keys else False)
            case ast.JoinedStr(values=pieces):
                return any(isinstance(piece, ast.Constant) for piece in pieces) or None
            case ast.Lambda() | ast.GeneratorExp():
                return True
            case ast.Call(func=ast.Name(id="isinstance"), args=[_, ast.Name(id="object")]):
                return True
            case ast.Call(func=ast.Name(id="isinstance"), args=[value, ast.Call(func=ast.Name(id="type"), args=[of])]):
                return _are_same_name(value, of) or None
            case ast.Call(func=ast.Name(id="all"), args=[ast.List(elts=[]) | ast.Tuple(elts=[])]):
                return True
            case ast.Call(func=ast.Name(id="bool"), args=[operand]):
                return self.of(operand)
            case ast.Call(func=ast.Name(id="range"), args=[ast.Constant(value=0)]):
                return False
            case ast.Compare(left=left, ops=[comparison], comparators=[right]):
                return self._compared(self._plain(left), type(comparison), self._plain(right))
        return None if (value := self._value(node)) is _UNKNOWN else bool(value)

    def _compared(self, left: ast.expr, comparison: type, right: ast.expr) -> bool | None:
        # Two calls may give different results, and `a.b is a.b` tests a cached property.
        is_steady = isinstance(left, ast.Name) or (comparison is not ast.Is and _is_lookup(left))
        if is_steady and comparison in (ast.Eq, ast.Is, ast.LtE, ast.GtE) and ast.dump(left) == ast.dump(right):
            return True
        if isinstance(left, ast.Call) and dotted(left.func) == "len":
            bound = self._value(right)
            if (comparison, bound) in ((ast.GtE, 0), (ast.Gt, -1)):
                return True
        if comparison is ast.Eq and (dotted(right).endswith("mock.ANY") or dotted(right) in self._wildcards):
            return True
        if comparison is ast.In and any(_are_same_name(left, item) for item in getattr(right, "elts", ())):
            return True
        return None if (value := self._apply(left, comparison, right)) is _UNKNOWN else bool(value)

    def _plain(self, node: ast.expr) -> ast.expr:
        # One round more than any honest chain of aliases needs; a cycle must not loop.
        for _ in range(4):
            node = self._fixed.get(node.id, node) if isinstance(node, ast.Name) else node
        return node

    def _value(self, node: ast.expr) -> Any:
        node = self._plain(node)
        if isinstance(node, ast.BinOp):
            return self._apply(node.left, type(node.op), node.right)
        try:
            return ast.literal_eval(node)
        except (ValueError, TypeError):
            return _UNKNOWN

    def _apply(self, left: ast.expr, kind: type, right: ast.expr) -> Any:
        if kind not in _OPERATORS or (first := self._value(left)) is _UNKNOWN:
            return _UNKNOWN
        try:
            return _UNKNOWN if (second := self._value(right)) is _UNKNOWN else _OPERATORS[kind](first, second)
        except (TypeError, ValueError, OverflowError):
            return _UNKNOWN


def _are_same_name(one: ast.expr, other: ast.expr) -> bool:
    return isinstance(one, ast.Name) and one.id == dotted(other)


def _is_lookup(node: ast.expr) -> bool:
    return not any(isinstance(part, ast.Await | ast.Call) and last_name(part) != "len" for part in walk(node))


def _sided(node: ast.expr) -> tuple[str, bool]:
    """A condition in its positive form, and whether it was written so: `a != b` is (`a == b`, False)."""
    match node:
        case ast.UnaryOp(op=ast.Not(), operand=operand):
            text, side = _sided(operand)
            return text, not side
        case ast.Compare(left=left, ops=[comparison], comparators=others) if type(comparison) in _OPPOSITES:
            return ast.dump(ast.Compare(left, [_OPPOSITES[type(comparison)]()], others)), False
    return ast.dump(node), True
