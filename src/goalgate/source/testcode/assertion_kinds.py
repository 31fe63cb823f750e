"""What an assertion means: which calls are assertions, which expect an error, and how exact each is."""

import ast
from enum import IntEnum

from goalgate.core.names import words
from goalgate.source.syntax.nodes import dotted, last_name, walk

# The calls that expect an error or a warning, each with how many arguments describe what it expects.
# One more argument is the code to run; without it, the call checks nothing until `with` enters it.
_EXPECTS_ERROR = {
    "raises": 1,
    "warns": 1,
    "deprecated_call": 0,
    "RaisesGroup": 1,
    "assertRaises": 1,
    "assertRaisesRegex": 2,
    "assertWarns": 1,
    "assertWarnsRegex": 2,
}
_BROADEST_ERRORS = ("Exception", "BaseException", "Warning")

_ASSERTION_PREFIXES = ("assert", "fnmatch_lines", "failUnless", "failIf")
_CHECKING_VERBS = ("assert", "check", "verify", "expect", "should", "must", "ensure")

# unittest's assertions that compare two values.
_COMPARISONS = {
    "assertEqual": ast.Eq,
    "assertAlmostEqual": ast.Eq,
    "assertCountEqual": ast.Eq,
    "assertDictEqual": ast.Eq,
    "assertListEqual": ast.Eq,
    "assertMultiLineEqual": ast.Eq,
    "assertSequenceEqual": ast.Eq,
    "assertSetEqual": ast.Eq,
    "assertTupleEqual": ast.Eq,
    "assertNotEqual": ast.NotEq,
    "assertIs": ast.Is,
    "assertIsNot": ast.IsNot,
    "assertIn": ast.In,
    "assertNotIn": ast.NotIn,
    "assertGreater": ast.Gt,
    "assertGreaterEqual": ast.GtE,
    "assertLess": ast.Lt,
    "assertLessEqual": ast.LtE,
}

# A mock's assertion methods, without their `assert_`. A mock answers to any name, and the answer is true.
MOCK_CHECKS = frozenset(
    (
        *("called_once", "called_with", "called_once_with", "not_called", "any_call", "has_calls"),
        *("awaited_once", "awaited_with", "awaited_once_with", "not_awaited", "any_await", "has_awaits"),
    )
)
MOCK_ASSERTIONS = ("assert_called", "assert_awaited", *(f"assert_{name}" for name in MOCK_CHECKS))

# Assertions that name no expected value.
_LOOSE_CALLS = (
    *("assertTrue", "assertFalse", "assertIsNotNone", "assertIsInstance"),
    *("assert_called", "assert_called_once", "assert_awaited", "assert_awaited_once"),
)
_COMPARING_FUNCTIONS = ("all", "isclose", "allclose", "equals", "fullmatch")
# What `assert x` or `assert not x` says just as well.
_TRUTH_VALUES = ("True", "False", "None", "[]", "{}", "()", "''", "0")


class Exactness(IntEnum):
    # Many results would pass: `x > 0`, `x is not None`, `raises(Exception)`.
    LOOSE = 0
    # Neither clearly: `x == 0`, or a call of a helper.
    UNCLEAR = 1
    # It names the one result that passes.
    EXACT = 2


def sounds_like_assertion(name: str) -> bool:
    """For a call that cannot be followed, its dotted name is all there is to go by."""
    owner, _, last = name.rpartition(".")
    if last in _EXPECTS_ERROR or last == "fail" or last.startswith(_ASSERTION_PREFIXES) or owner == "check":
        return True
    if owner == "subprocess":
        return False
    spoken = words(last)
    return bool(spoken) and spoken[0] in _CHECKING_VERBS


def is_unittest_assertion(call: ast.Call) -> bool:
    owner, _, method = dotted(call.func).rpartition(".")
    return owner == "self" and method.startswith("assert")


def asserts_equality(call: ast.Call) -> bool:
    """`assertEqual` and its variants."""
    return _COMPARISONS.get(last_name(call)) is ast.Eq


def expects_error(node: ast.AST) -> bool:
    """Whether it is `pytest.raises(…)` or the like. A warning counts as an error."""
    return last_name(node) in _EXPECTS_ERROR


def needs_with_block(call: ast.Call) -> bool:
    """Whether it expects an error, and is given no code to run."""
    owner, _, name = dotted(call.func).rpartition(".")
    if name not in _EXPECTS_ERROR or owner != ("self" if name.startswith("assert") else "pytest"):
        return False
    return len(call.args) == _EXPECTS_ERROR[name] and not any(isinstance(given, ast.Starred) for given in call.args)


def fails_past_except_exception(call: ast.Call) -> bool:
    """pytest's own failure is no Exception, so `except Exception` lets it through."""
    return last_name(call) in ("fail", "raises") and not dotted(call.func).startswith("self.")


def condition_of(call: ast.Call) -> ast.expr | None:
    """What one of unittest's assertions says, as a plain expression."""
    match last_name(call), call.args:
        case "assertTrue", [value, *_]:
            return value
        case "assertFalse", [value, *_]:
            return ast.UnaryOp(ast.Not(), value)
        case "assertIsNone", [value, *_]:
            return ast.Compare(value, [ast.Is()], [ast.Constant(None)])
        case "assertIsNotNone", [value, *_]:
            return ast.Compare(value, [ast.IsNot()], [ast.Constant(None)])
        case "assertIsInstance", [value, kind, *_]:
            return ast.Call(ast.Name("isinstance", ast.Load()), [value, kind], [])
        case name, [left, right, *_] if name in _COMPARISONS:
            return ast.Compare(left, [_COMPARISONS[name]()], [right])
    return None


def claim(assertion: ast.AST) -> ast.AST:
    """An assertion without its message."""
    return assertion.test if isinstance(assertion, ast.Assert) else assertion


def exactness(assertion: ast.AST) -> Exactness:
    """For an `assert` statement, a call that asserts, or a `raise`."""
    node = claim(assertion)
    if isinstance(node, ast.BoolOp):
        return max(map(exactness, node.values)) if isinstance(node.op, ast.And) else Exactness.LOOSE
    if any(isinstance(part, ast.Call) and _is_wide_approximation(part) for part in walk(node)):
        return Exactness.LOOSE
    match node:
        case ast.Compare(ops=[ast.Eq() | ast.Is()], left=left, comparators=[right]):
            return _exactness_of_equality(left, right)
        case ast.Call() if expects_error(node):
            return _exactness_of_expected_error(node)
        case ast.Call() if last_name(node) in _COMPARING_FUNCTIONS:
            return Exactness.UNCLEAR
        case ast.Call() if node is assertion:
            return _exactness_of_call(node)
    return Exactness.LOOSE if isinstance(node, ast.expr) else Exactness.UNCLEAR


def _exactness_of_equality(left: ast.expr, right: ast.expr) -> Exactness:
    sides = {ast.unparse(left), ast.unparse(right)}
    if len(sides) == 1:
        return Exactness.LOOSE
    return Exactness.EXACT if sides.isdisjoint(_TRUTH_VALUES) else Exactness.UNCLEAR


def _exactness_of_expected_error(call: ast.Call) -> Exactness:
    if call.args:
        return Exactness.LOOSE if dotted(call.args[0]) in _BROADEST_ERRORS else Exactness.EXACT
    if last_name(call) == "deprecated_call":
        return Exactness.EXACT
    return Exactness.UNCLEAR if call.keywords else Exactness.LOOSE


def _exactness_of_call(call: ast.Call) -> Exactness:
    name, condition = last_name(call), condition_of(call)
    of_condition = exactness(condition) if condition else Exactness.UNCLEAR
    if of_condition is Exactness.EXACT or name.endswith("_with"):
        return Exactness.EXACT
    if asserts_equality(call):
        # Exact even against a value such as 0, unless both sides are the same.
        return Exactness.LOOSE if of_condition is Exactness.LOOSE else Exactness.EXACT
    if name in _LOOSE_CALLS or _COMPARISONS.get(name) not in (None, ast.Is):
        return Exactness.LOOSE
    return of_condition


def _is_wide_approximation(call: ast.Call) -> bool:
    """Whether a tolerance is a tenth of the expected number or more, which no rounding error calls for."""
    if last_name(call) not in ("approx", "isclose", "assertAlmostEqual"):
        return False
    expected = max((_magnitude(argument) for argument in call.args), default=0)
    scales = {"rel": 1, "rel_tol": 1, "abs": expected, "abs_tol": expected, "delta": expected}
    return any(0 < scales.get(option.arg or "", 0) <= 10 * _magnitude(option.value) for option in call.keywords)


def _magnitude(node: ast.expr) -> float:
    return node.value if isinstance(node, ast.Constant) and isinstance(node.value, int | float) else 0
