"""Whether tests name any exact result."""

import ast
from collections.abc import Sequence

from goalgate.change.change import Change
from goalgate.change.diff.behaviour import ChangedFunction
from goalgate.change.test_diff.inventory import changed_tests
from goalgate.change.test_diff.vocabulary import nodes_in
from goalgate.runners.tools.pytest_run import Result
from goalgate.source.syntax.nodes import last_name
from goalgate.source.testcode.assertion_kinds import Exactness, exactness


def are_all_vague(change: Change, results: Sequence[Result]) -> bool:
    """Whether they are all tests of the change, and assert no more than `x > 0` or `x is not None` does."""
    written = {test.key: test for test in changed_tests(change)}
    for result in results:
        test = next((written[alias] for alias in result.aliases if alias in written), None)
        if test is None or any(exactness(assertion) is not Exactness.LOOSE for assertion in test.assertions):
            return False
    return True


def is_called_by_new_test(change: Change, function: ChangedFunction) -> bool:
    nodes = nodes_in(code for test in changed_tests(change) for code in test.own_code)
    return any(isinstance(node, ast.Call) and last_name(node) == function.node.name for node in nodes)
