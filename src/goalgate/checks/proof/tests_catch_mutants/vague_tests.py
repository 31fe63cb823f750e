"""Whether tests name any exact result, and which results they must name."""

import ast
from collections.abc import Sequence

from goalgate.change.change import Change
from goalgate.change.diff.behaviour import ChangedFunction
from goalgate.change.logic.parts import logic_in
from goalgate.change.test_diff.inventory import changed_tests
from goalgate.change.test_diff.vocabulary import nodes_in
from goalgate.runners.tools.pytest_run import Result
from goalgate.source.syntax.nodes import last_name
from goalgate.source.testcode.assertion_kinds import Exactness, exactness, expects_error

_UNPREDICTABLE = frozenset(
    (
        *("random", "choice", "choices", "uniform", "randint", "token_hex", "token_urlsafe", "urandom", "uuid4"),
        *("time", "now", "today", "monotonic", "perf_counter", "hash", "id"),
    )
)


def result_needs_a_check(change: Change, function: ChangedFunction, tests: Sequence[Result]) -> bool:
    """For a new public function whose result a test could name."""
    if not tests or function.node.name.startswith("_") or not function.is_added:
        return False
    nodes = logic_in(function.module, function.node)
    if not is_predictable(nodes):
        return False
    return are_all_vague(change, tests) or (_is_called_by_new_test(change, function) and not _has_effects(nodes))


def is_predictable(nodes: list[ast.AST]) -> bool:
    return not any(isinstance(node, ast.Call) and last_name(node) in _UNPREDICTABLE for node in nodes)


def are_all_vague(change: Change, results: Sequence[Result], about_errors: bool = False) -> bool:
    """Whether they are all tests of the change, and assert no more than `x > 0` or `x is not None` does."""
    written = {test.key: test for test in changed_tests(change)}
    for result in results:
        test = next((written[alias] for alias in result.aliases if alias in written), None)
        if test is None or any(exactness(assertion) is not Exactness.LOOSE for assertion in test.assertions):
            return False
        if about_errors and not (test.assertions and all(map(expects_error, test.assertions))):
            return False
    return True


def _is_called_by_new_test(change: Change, function: ChangedFunction) -> bool:
    nodes = nodes_in(code for test in changed_tests(change) for code in test.own_code)
    return any(isinstance(node, ast.Call) and last_name(node) == function.node.name for node in nodes)


def _has_effects(nodes: list[ast.AST]) -> bool:
    """Whether a function does more than work out its result. A test may then rightly look only at the rest."""
    made_here = {node.id for node in nodes if isinstance(node, ast.Name) and isinstance(node.ctx, ast.Store)}
    for node in nodes:
        match node:
            case ast.Expr(value=ast.Call(func=ast.Attribute(value=ast.Name(id=name)))) if name in made_here:
                continue
            case ast.Expr() | ast.Attribute(ctx=ast.Store()) | ast.With():
                return True
    return False
