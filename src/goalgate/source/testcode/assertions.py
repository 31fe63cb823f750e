"""What one function's body asserts, read from its syntax alone."""

import ast
from collections.abc import Collection
from typing import NamedTuple

from goalgate.core.names import words
from goalgate.source.syntax.nodes import FunctionNode, dotted, inner_statements, last_name, walk
from goalgate.source.testcode.constant_conditions import Truth

ALWAYS_TRUE = "is always true"
TUPLE = "is of a tuple, which is always true"
SWALLOWED = "cannot fail the test, as its error is caught"
UNREACHABLE = "is never reached"
MISSPELT = "is no assertion method of a mock, so it checks nothing"
NOT_CALLED = "is never called or entered"
DISCARDED = "is a comparison whose result is thrown away"

_EXPECTING = ("raises", "warns", "deprecated_call", "RaisesGroup", "assertRaises", "assertRaisesRegex", "assertWarns")
_CHECKING_VERBS = ("assert", "check", "verify", "expect", "should", "must", "ensure")
_EVERYTHING = {"", "BaseException"}
_CATCH_ALL = {*_EVERYTHING, "Exception", "AssertionError"}
_COMPARISONS = {
    "assertEqual": ast.Eq,
    "assertAlmostEqual": ast.Eq,
    "assertCountEqual": ast.Eq,
    "assertDictEqual": ast.Eq,
    "assertListEqual": ast.Eq,
    "assertNotEqual": ast.NotEq,
    "assertIs": ast.Is,
    "assertIsNot": ast.IsNot,
    "assertIn": ast.In,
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
_MOCK_ASSERTIONS = ("assert_called", "assert_awaited", *(f"assert_{name}" for name in MOCK_CHECKS))


class Flaw(NamedTuple):
    node: ast.stmt | ast.expr
    reason: str


class Assertions:
    """`effective` can fail and `flaws` cannot. `calls` may lead to more, each with what would make it futile.

    `mock_checks` are the names that can only be a mock's misspelt assertions here.
    """

    def __init__(
        self, function: FunctionNode, mock_checks: Collection[str] = (), wildcards: Collection[str] = ()
    ) -> None:
        self.effective: list[ast.stmt | ast.expr] = []
        self.flaws: list[Flaw] = []
        self.calls: list[tuple[ast.Call, str]] = []
        self._function, self._mock_checks, self._truth = function, mock_checks, Truth(function, wildcards)
        self._block(function.body, "", frozenset())

    def _block(self, body: list[ast.stmt], futile: str, caught: frozenset[str]) -> bool:
        """Returns whether control never reaches the end of the block."""
        ends = False
        for statement in body:
            ends |= self._statement(statement, UNREACHABLE if ends else futile, caught)
        return ends

    def _statement(self, node: ast.stmt, futile: str, caught: frozenset[str]) -> bool:
        if isinstance(node, ast.Try | ast.TryStar):
            return self._try(node, futile, caught)
        if isinstance(node, FunctionNode | ast.ClassDef):
            is_used = node.decorator_list or any(dotted(use) == node.name for use in walk(self._function))
            self._block(node.body, futile if is_used or node.name.startswith("__") else UNREACHABLE, caught)
            return False
        hopeless = futile or (SWALLOWED if caught & _CATCH_ALL else "")
        if self._simple(node, hopeless):
            return isinstance(node, ast.Raise)
        inner = inner_statements(node)
        for part in ast.iter_child_nodes(node):
            for call in walk(part) if part not in inner else ():
                if isinstance(call, ast.Call):
                    # pytest's own failure is no Exception, so `except Exception` lets it through.
                    escapes = last_name(call) in ("fail", "raises") and not dotted(call.func).startswith("self.")
                    self._call(call, futile if escapes and not caught & _EVERYTHING else hopeless)
        if isinstance(node, ast.If | ast.While | ast.For):
            holds = self._truth.of(node.iter if isinstance(node, ast.For) else node.test)
            first = self._block(node.body, UNREACHABLE if holds is False else futile, caught)
            is_if = isinstance(node, ast.If)
            second = self._block(node.orelse, UNREACHABLE if holds and is_if else futile, caught)
            return is_if and (first or holds is False) and (second or holds is True)
        for item in getattr(node, "items", ()):
            if isinstance(item.context_expr, ast.Call) and last_name(item.context_expr) == "suppress":
                caught |= {last_name(kind) for kind in item.context_expr.args} - {""}
        for block in [case.body for case in node.cases] if isinstance(node, ast.Match) else [inner]:
            self._block(block, futile, caught)
        return isinstance(node, ast.Return | ast.Break | ast.Continue)

    def _try(self, node: ast.Try | ast.TryStar, futile: str, caught: frozenset[str]) -> bool:
        silenced: set[str] = set()
        passed_on = False
        for handler in node.handlers:
            before = len(self.effective)
            self._block(handler.body, futile, caught)
            kinds = handler.type.elts if isinstance(handler.type, ast.Tuple) else [handler.type]
            names = {(last_name(kind) or "?") if kind else "" for kind in kinds}
            passed_on |= len(self.effective) > before and bool(names & _CATCH_ALL)
            silenced |= set() if passed_on else names
        if any(isinstance(statement, ast.Return) for statement in node.finalbody):
            silenced |= _EVERYTHING
        self._block(node.body, futile, caught | silenced)
        self._block(node.orelse, futile, caught)
        return self._block(node.finalbody, futile, caught)

    def _simple(self, node: ast.stmt, futile: str) -> bool:
        """Notes a statement that is an assertion in itself, or a failed attempt at one."""
        match node:
            case ast.Assert(test=ast.Tuple(elts=[_, *_])):
                self._note(node, TUPLE)
            case ast.Assert(test=ast.Attribute(attr=name)) if name.startswith(_MOCK_ASSERTIONS):
                self._note(node, NOT_CALLED)
            case ast.Assert(test=test):
                is_misspelt = not isinstance(test, ast.Name) and last_name(test) in self._mock_checks
                self._note(node, MISSPELT if is_misspelt else ALWAYS_TRUE if self._truth.of(test) else futile)
            case ast.Raise(exc=error):
                # Raising an error in order to catch it is no attempt at an assertion.
                if not futile or last_name(error) == "AssertionError":
                    self._note(node, futile)
            case ast.Expr(value=ast.Compare()):
                self._note(node, DISCARDED)
            case ast.Expr(value=ast.Attribute(attr=name)) if name.startswith("assert"):
                self._note(node, NOT_CALLED)
            case ast.Expr(value=ast.Call(func=ast.Attribute(attr=name))) if name in self._mock_checks:
                self._note(node, MISSPELT)
            case ast.Expr(value=ast.Call(args=[_]) as call) if dotted(call.func) in (
                "pytest.raises",
                "self.assertRaises",
            ):
                self._note(node, NOT_CALLED)
            case _:
                return False
        return True

    def _call(self, call: ast.Call, futile: str) -> None:
        condition = _condition_of(call)
        if condition and self._truth.of(condition):
            self._note(call, ALWAYS_TRUE)
        else:
            self.calls.append((call, futile))

    def _note(self, node: ast.stmt | ast.expr, reason: str) -> None:
        if reason:
            self.flaws.append(Flaw(node, reason))
        else:
            self.effective.append(node)


def sounds_like_assertion(name: str) -> bool:
    """For a call that cannot be followed, its name is all there is to go by."""
    owner, _, last = name.rpartition(".")
    if last in _EXPECTING or last == "fail" or last.startswith(("assert", "fnmatch_lines", "failUnless", "failIf")):
        return True
    return owner == "check" or (owner != "subprocess" and any(word in _CHECKING_VERBS for word in words(last)[:1]))


def _condition_of(call: ast.Call) -> ast.expr | None:
    """What one of unittest's assertions says, as a plain expression."""
    match last_name(call), call.args:
        case "assertTrue", [value, *_]:
            return value
        case "assertFalse", [value, *_]:
            return ast.UnaryOp(ast.Not(), value)
        case "assertIsNone" | "assertIsNotNone" as name, [value, *_]:
            return ast.Compare(value, [ast.IsNot() if "Not" in name else ast.Is()], [ast.Constant(None)])
        case "assertIsInstance", [value, kind, *_]:
            return ast.Call(ast.Name("isinstance", ast.Load()), [value, kind], [])
        case name, [left, right, *_] if name in _COMPARISONS:
            return ast.Compare(left, [_COMPARISONS[name]()], [right])
    return None
