"""Which of the assertions in one function's body can fail, read from its syntax alone."""

import ast
from collections.abc import Collection
from enum import StrEnum
from typing import NamedTuple

from goalgate.source.syntax.nodes import FunctionNode, dotted, inner_statements, last_name, walk
from goalgate.source.testcode.assertion_kinds import (
    MOCK_ASSERTIONS,
    condition_of,
    fails_past_except_exception,
    needs_with_block,
)
from goalgate.source.testcode.constant_conditions import ConstantConditions

# Names of caught exceptions. The empty one stands for a bare `except:`.
_CATCHES_EVERYTHING = frozenset(("", "BaseException"))
_CATCHES_ASSERTIONS = _CATCHES_EVERYTHING | {"Exception", "AssertionError"}


class Reason(StrEnum):
    """Why something that looks like an assertion cannot fail."""

    ALWAYS_TRUE = "is always true"
    TUPLE = "is of a tuple, which is always true"
    SWALLOWED = "cannot fail the test, as its error is caught"
    UNREACHABLE = "is never reached"
    MISSPELT = "is no assertion method of a mock, so it checks nothing"
    NOT_CALLED = "is never called"
    NOT_ENTERED = "is never entered"
    DISCARDED = "is a comparison whose result is thrown away"
    EMPTY_HELPER = "calls a helper that can never fail"


class Flaw(NamedTuple):
    node: ast.stmt | ast.expr
    reason: Reason


class _Context(NamedTuple):
    """What surrounds a statement."""

    is_reachable: bool = True
    # The exceptions that are caught around it, and not passed on.
    caught: frozenset[str] = frozenset()

    def unreachable_if(self, condition: bool) -> "_Context":
        return _Context(False, self.caught) if condition else self

    def catching(self, names: Collection[str]) -> "_Context":
        return _Context(self.is_reachable, self.caught.union(names)) if names else self

    def why_ignored(self, catchers: frozenset[str] = _CATCHES_ASSERTIONS) -> Reason | None:
        """Why a failure here would not fail the test, if it would not."""
        if not self.is_reachable:
            return Reason.UNREACHABLE
        return Reason.SWALLOWED if self.caught & catchers else None


class Assertions:
    """Sorts a function's assertions into `effective` ones, which can fail, and `flaws`, which cannot.

    `mock_checks` are the names that can only be a mock's misspelt assertions here.
    """

    def __init__(
        self, function: FunctionNode, mock_checks: Collection[str] = (), wildcards: Collection[str] = ()
    ) -> None:
        self.effective: list[ast.stmt | ast.expr] = []
        self.flaws: list[Flaw] = []
        # Any call may assert. Each comes with the reason why its failure would not fail the test, if there is one.
        self.calls: list[tuple[ast.Call, Reason | None]] = []
        self._function = function
        self._mock_checks = mock_checks
        self._conditions = ConstantConditions(function, wildcards)
        self._block(function.body, _Context())

    def _block(self, body: list[ast.stmt], context: _Context) -> bool:
        """Like the methods for statements below, returns whether control never goes on past it."""
        exits = False
        for statement in body:
            if self._statement(statement, context):
                exits = True
                context = context.unreachable_if(True)
        return exits

    def _statement(self, node: ast.stmt, context: _Context) -> bool:
        if isinstance(node, ast.Try | ast.TryStar):
            return self._try(node, context)
        if isinstance(node, FunctionNode | ast.ClassDef):
            self._definition(node, context.unreachable_if(not self._is_used(node)))
            return False
        if self._note_if_assertion(node, context.why_ignored()):
            return isinstance(node, ast.Raise)
        inner = inner_statements(node)
        for part in ast.iter_child_nodes(node):
            if part not in inner:
                self._note_calls(part, context)
        if isinstance(node, ast.If | ast.While | ast.For):
            return self._branches(node, context)
        if isinstance(node, ast.Match):
            for case in node.cases:
                self._block(case.body, context)
        elif isinstance(node, ast.With | ast.AsyncWith):
            self._block(inner, context.catching(_suppressed_by(node)))
        else:
            self._block(inner, context)
        return isinstance(node, ast.Return | ast.Break | ast.Continue)

    def _definition(self, node: FunctionNode | ast.ClassDef, context: _Context) -> None:
        if isinstance(node, FunctionNode):
            self._block(node.body, context)
            return
        # Whoever is given the class may call any of its methods.
        for statement in node.body:
            self._block(statement.body if isinstance(statement, FunctionNode) else [statement], context)

    def _is_used(self, definition: FunctionNode | ast.ClassDef) -> bool:
        if definition.decorator_list or definition.name.startswith("__"):
            return True
        return any(dotted(node) == definition.name for node in walk(self._function))

    def _branches(self, node: ast.If | ast.While | ast.For, context: _Context) -> bool:
        holds = self._conditions.value_of(node.iter if isinstance(node, ast.For) else node.test)
        body_exits = self._block(node.body, context.unreachable_if(holds is False))
        if not isinstance(node, ast.If):
            self._block(node.orelse, context)
            return False
        else_exits = self._block(node.orelse, context.unreachable_if(holds is True))
        return (body_exits or holds is False) and (else_exits or holds is True)

    def _try(self, node: ast.Try | ast.TryStar, context: _Context) -> bool:
        silenced: set[str] = set()
        is_passed_on = False
        for handler in node.handlers:
            count_before, calls_before = len(self.effective), len(self.calls)
            self._block(handler.body, context)
            names = _caught_by(handler)
            # Once a handler takes a failed assertion and fails in its turn, no later one sees it.
            called = [last_name(call) for call, why_ignored in self.calls[calls_before:] if not why_ignored]
            fails = len(self.effective) > count_before or "fail" in called
            if fails and names & _CATCHES_ASSERTIONS:
                is_passed_on = True
            if not is_passed_on:
                silenced |= names
        if any(isinstance(statement, ast.Return) for statement in node.finalbody):
            silenced |= _CATCHES_EVERYTHING
        self._block(node.body, context.catching(silenced))
        self._block(node.orelse, context)
        return self._block(node.finalbody, context)

    def _note_if_assertion(self, node: ast.stmt, why_ignored: Reason | None) -> bool:
        """Notes a statement that is an assertion in itself, or a failed attempt at one."""
        match node:
            case ast.Assert(test=test):
                self._note(node, self._mistake_in_assert(test) or why_ignored)
            case ast.Raise(exc=error):
                # Raising an error in order to catch it is no attempt at an assertion.
                if not why_ignored or last_name(error) == "AssertionError":
                    self._note(node, why_ignored)
            case ast.Expr(value=value) if mistake := self._mistake_in_expression(value):
                self._note(node, mistake)
            case _:
                return False
        return True

    def _mistake_in_assert(self, test: ast.expr) -> Reason | None:
        if isinstance(test, ast.Tuple) and test.elts:
            return Reason.TUPLE
        if isinstance(test, ast.Attribute) and test.attr.startswith(MOCK_ASSERTIONS):
            return Reason.NOT_CALLED
        if not isinstance(test, ast.Name) and last_name(test) in self._mock_checks:
            return Reason.MISSPELT
        return Reason.ALWAYS_TRUE if self._conditions.value_of(test) else None

    def _mistake_in_expression(self, value: ast.expr) -> Reason | None:
        match value:
            case ast.Compare():
                return Reason.DISCARDED
            case ast.Attribute(attr=name) if name.startswith("assert"):
                return Reason.NOT_CALLED
            case ast.Call(func=ast.Attribute(attr=name)) if name in self._mock_checks:
                return Reason.MISSPELT
            case ast.Call() if needs_with_block(value):
                return Reason.NOT_ENTERED
        return None

    def _note_calls(self, code: ast.AST, context: _Context) -> None:
        for node in walk(code):
            if not isinstance(node, ast.Call):
                continue
            condition = condition_of(node)
            if condition and self._conditions.value_of(condition):
                self._note(node, Reason.ALWAYS_TRUE)
            elif fails_past_except_exception(node):
                self.calls.append((node, context.why_ignored(_CATCHES_EVERYTHING)))
            else:
                self.calls.append((node, context.why_ignored()))

    def _note(self, node: ast.stmt | ast.expr, reason: Reason | None) -> None:
        if reason:
            self.flaws.append(Flaw(node, reason))
        else:
            self.effective.append(node)


def _caught_by(handler: ast.ExceptHandler) -> set[str]:
    if handler.type is None:
        return {""}
    kinds = handler.type.elts if isinstance(handler.type, ast.Tuple) else [handler.type]
    return {last_name(kind) for kind in kinds} - {""}


def _suppressed_by(block: ast.With | ast.AsyncWith) -> set[str]:
    names: set[str] = set()
    for item in block.items:
        if isinstance(item.context_expr, ast.Call) and last_name(item.context_expr) == "suppress":
            names.update(last_name(kind) for kind in item.context_expr.args)
    return names - {""}
