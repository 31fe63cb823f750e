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
# Longer than any real chain of aliases; a cycle must not loop.
_MAX_ALIASES = 4
_OF_EQUALITY = ("reflexiv", "equality", "is_equal", "are_equal", "equals_itself", "_eq_")
_OF_REPEATING = """same determin idempot stab cach memo consist repeat twice again single hash ident reproduc equal
    _eq pure mutat change reuse persist constant fixed frozen call"""
_OPPOSITES = {ast.NotEq: ast.Eq, ast.IsNot: ast.Is, ast.NotIn: ast.In}


class ConstantConditions:
    """Judges conditions inside one function. `wildcards` are the names that equal anything, as `mock.ANY` does."""

    def __init__(self, function: FunctionNode, wildcards: Collection[str] = ()) -> None:
        self._function, self._wildcards = function, wildcards

    @cached_property
    def _fixed(self) -> dict[str, ast.expr]:
        """The names that are bound just once, to a constant or to another name that is never bound again."""
        bindings: Counter[str] = Counter()
        shared: set[str] = set()
        for node in walk(self._function):
            if isinstance(node, ast.Name) and type(node.ctx) is not ast.Load:
                bindings[node.id] += 1
            elif isinstance(node, ast.arg):
                bindings[node.arg] += 1
            elif isinstance(node, ast.Global | ast.Nonlocal):
                shared.update(node.names)
        fixed: dict[str, ast.expr] = {}
        for statement in self._function.body:
            for target, value in assigned(statement):
                if not isinstance(target, ast.Name) or bindings[target.id] != 1 or target.id in shared:
                    continue
                if isinstance(value, ast.Constant) or (isinstance(value, ast.Name) and bindings[value.id] == 1):
                    fixed[target.id] = value
        return fixed

    @cached_property
    def _caught_errors(self) -> set[str]:
        return {node.name for node in walk(self._function) if isinstance(node, ast.ExceptHandler) and node.name}

    def value_of(self, node: ast.expr) -> bool | None:
        """True or False where the condition is always so; else None."""
        match node:
            case ast.UnaryOp(op=ast.Not(), operand=operand):
                inner = self.value_of(operand)
                return None if inner is None else not inner
            case ast.BoolOp():
                return self._joined(node)
            case ast.IfExp(body=body, orelse=orelse):
                inner = self.value_of(body)
                return inner if inner == self.value_of(orelse) else None
            case ast.Tuple() | ast.List() | ast.Set() | ast.Dict() | ast.JoinedStr():
                return _has_content(node)
            case ast.Lambda() | ast.GeneratorExp():
                return True
            case ast.Call():
                return self._called(node)
            case ast.Compare(left=left, ops=[comparison], comparators=[right]):
                return self._compared(self._unaliased(left), type(comparison), self._unaliased(right))
        return _as_bool(self._value(node))

    def _joined(self, node: ast.BoolOp) -> bool | None:
        match node:
            # `x == RED or GREEN` is meant as `x in (RED, GREEN)`.
            case ast.BoolOp(op=ast.Or(), values=[ast.Compare(ops=[ast.Eq()], comparators=[first]), second]):
                names = last_name(first), dotted(second).rpartition(".")[2]
                if all(name.isupper() for name in names) and not _is_named_like_a_flag(names[1]):
                    return True
        # One true part settles an `or`, and one false part an `and`.
        decisive = isinstance(node.op, ast.Or)
        parts = [self.value_of(value) for value in node.values]
        forms = {_positive_form(value) for value in node.values}
        has_opposites = any((text, not is_positive) in forms for text, is_positive in forms)
        if decisive in parts or has_opposites:
            return decisive
        return None if None in parts else not decisive

    def _called(self, call: ast.Call) -> bool | None:
        match call:
            case ast.Call(func=ast.Name(id="isinstance"), args=[_, ast.Name(id="object")]):
                return True
            case ast.Call(func=ast.Name(id="isinstance"), args=[value, ast.Call(func=ast.Name(id="type"), args=[of])]):
                return True if _are_same_name(value, of) else None
            case ast.Call(func=ast.Name(id="all"), args=[ast.List(elts=[]) | ast.Tuple(elts=[])]):
                return True
            case ast.Call(func=ast.Name(id="bool"), args=[operand]):
                return self.value_of(operand)
            case ast.Call(func=ast.Name(id="range"), args=[ast.Constant(value=0)]):
                return False
        return _as_bool(self._value(call))

    def _compared(self, left: ast.expr, comparison: type, right: ast.expr) -> bool | None:
        if _compares_with_itself(left, comparison, right) or self._asks_twice(left, comparison, right):
            # `x == x` is how a test shows that its class's `==` is reflexive.
            # And `a.b == a.b` reads a property twice.
            stems = _OF_EQUALITY if isinstance(left, ast.Name) else (*_OF_EQUALITY, *_OF_REPEATING.split())
            return None if any(stem in self._function.name.lower() for stem in stems) else True
        is_length = isinstance(left, ast.Call) and dotted(left.func) == "len"
        if is_length and (comparison, self._value(right)) in ((ast.GtE, 0), (ast.Gt, -1)):
            return True
        if comparison is ast.Eq and (dotted(right).endswith("mock.ANY") or dotted(right) in self._wildcards):
            return True
        # To be found in a set, a value must be hashable.
        is_in_sequence = comparison is ast.In and not isinstance(right, ast.Set)
        if comparison is ast.IsNot and self._value(right) is None and dotted(left) in self._caught_errors:
            return True
        if is_in_sequence and any(_are_same_name(left, item) for item in getattr(right, "elts", ())):
            return True
        return _as_bool(self._apply(left, comparison, right))

    def _asks_twice(self, left: ast.expr, comparison: type, right: ast.expr) -> bool:
        """As in `cart.items() == cart.items()`."""
        if comparison is ast.Eq and self._are_assigned_alike(dotted(left), dotted(right)):
            return True
        match left:
            case ast.Call(func=ast.Attribute(value=ast.Name(id=holder)), args=[], keywords=[]) if comparison is ast.Eq:
                is_local = any(dotted(target) == holder for each in self._function.body for target, _ in assigned(each))
                return is_local and ast.dump(left) == ast.dump(right)
        return False

    def _are_assigned_alike(self, *names: str) -> bool:
        """`expected` and the result, by one call that is made twice in a row, just before the test ends."""
        *_, first, second, _ = [self._function, self._function, *self._function.body]
        pairs = [pair for statement in (first, second) for pair in assigned(statement)]
        if sorted(dotted(target) for target, _ in pairs) != sorted(names) or "expected" not in names:
            return False
        return isinstance(pairs[0][1], ast.Call) and ast.dump(pairs[0][1]) == ast.dump(pairs[1][1])

    def _unaliased(self, node: ast.expr) -> ast.expr:
        for _ in range(_MAX_ALIASES):
            if not isinstance(node, ast.Name):
                break
            node = self._fixed.get(node.id, node)
        return node

    def _value(self, node: ast.expr) -> Any:
        node = self._unaliased(node)
        if isinstance(node, ast.BinOp):
            return self._apply(node.left, type(node.op), node.right)
        try:
            return ast.literal_eval(node)
        except (ValueError, TypeError):
            return _UNKNOWN

    def _apply(self, left: ast.expr, kind: type, right: ast.expr) -> Any:
        if kind not in _OPERATORS:
            return _UNKNOWN
        first = self._value(left)
        if first is _UNKNOWN:
            return _UNKNOWN
        try:
            second = self._value(right)
            return _UNKNOWN if second is _UNKNOWN else _OPERATORS[kind](first, second)
        except (TypeError, ValueError, OverflowError):
            return _UNKNOWN


def _is_named_like_a_flag(name: str) -> bool:
    return name.lstrip("_").startswith(("IS_", "HAS_", "ON_", "USE", "NO_", "PY", "WIN", "MAC", "LINUX", "CI", "DEBUG"))


def _as_bool(value: Any) -> bool | None:
    return None if value is _UNKNOWN else bool(value)


def _has_content(node: ast.Tuple | ast.List | ast.Set | ast.Dict | ast.JoinedStr) -> bool | None:
    """None if all that it holds is unpacked or interpolated, and so may come to nothing."""
    if isinstance(node, ast.JoinedStr):
        return True if any(isinstance(piece, ast.Constant) for piece in node.values) else None
    if isinstance(node, ast.Dict):
        is_unpacked = [key is None for key in node.keys]
    else:
        is_unpacked = [isinstance(item, ast.Starred) for item in node.elts]
    if not is_unpacked:
        return False
    return None if all(is_unpacked) else True


def _compares_with_itself(left: ast.expr, comparison: type, right: ast.expr) -> bool:
    if comparison not in (ast.Eq, ast.Is, ast.LtE, ast.GtE):
        return False
    # Two calls may give different results, and `a.b is a.b` tests a cached property.
    is_stable = isinstance(left, ast.Name) or (comparison is not ast.Is and _is_lookup(left))
    return is_stable and ast.dump(left) == ast.dump(right)


def _are_same_name(one: ast.expr, other: ast.expr) -> bool:
    return isinstance(one, ast.Name) and one.id == dotted(other)


def _is_lookup(node: ast.expr) -> bool:
    return not any(isinstance(part, ast.Await | ast.Call) and last_name(part) != "len" for part in walk(node))


def _positive_form(node: ast.expr) -> tuple[str, bool]:
    """A condition in its positive form, and whether it was written so: `a != b` is (`a == b`, False)."""
    match node:
        case ast.UnaryOp(op=ast.Not(), operand=operand):
            text, is_positive = _positive_form(operand)
            return text, not is_positive
        case ast.Compare(left=left, ops=[comparison], comparators=others) if type(comparison) in _OPPOSITES:
            return ast.dump(ast.Compare(left, [_OPPOSITES[type(comparison)]()], others)), False
    return ast.dump(node), True
