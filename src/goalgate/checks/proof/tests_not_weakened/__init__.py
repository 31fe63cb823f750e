"""No test has been removed, skipped, deselected or stripped, since the base or since the new tests first failed.

The quickest way to a passing run is to silence what fails. A test that ran on the base and does not run now is an
error, whatever keeps it from running: a marker, a fixture, a conftest.py or a setting. So are dropped cases of a
parametrised test, assertions or doctest examples taken out or made vaguer, a test that now accepts an error, and a new
hook that rewrites outcomes.

Renaming, moving, splitting or merging tests is fine. So is removing a test together with the code that it tested, and
a deliberate change of behaviour, whose updated test fails on the base's source, unless the workflow is a refactor's.
Neither a comment nor the baseline can excuse a violation.
"""

# The parts that report:
#   outcome_hooks        new pytest hooks that rewrite outcomes
#   silenced_tests       tests and cases that no longer run
#   weakened_assertions  tests that assert less
#   bent_tests           failing tests that were edited until they pass
#   weakened_helpers     helpers, fixtures and steps that assert less
#   weakened_doctests    doctest examples that are gone or vaguer
# The parts that those share:
#   successors           which test an old one has become, and whether the new source breaks the old one
#   removals             which old tests ran the code that a removal takes away
#   comparing            two versions of a test's assertions and values
# How exact an assertion is, is decided in source/testcode/assertion_kinds.py.
# The run in which the new tests first failed is recorded by tests_failing.py.

from goalgate.change.change import Change, Outcome
from goalgate.change.diff.docs_in_use import may_affect_tests
from goalgate.change.test_diff.inventory import edited_paths
from goalgate.change.test_runs.red_run import red_run
from goalgate.checks.check import ChangeCheck, Examples, Runs
from goalgate.checks.proof.tests_not_weakened import (
    outcome_hooks,
    silenced_tests,
    weakened_assertions,
    weakened_doctests,
    weakened_helpers,
)
from goalgate.checks.proof.tests_not_weakened.successors import Successors
from goalgate.config.policy import Options
from goalgate.core.violation import Violation, errors


def check_change(change: Change, options: Options) -> Outcome:
    earlier = red_run(change)
    if not (earlier or change.outer_edits or any(may_affect_tests(change, path) for path in edited_paths(change))):
        return Outcome()
    successors = Successors(change)
    found = [
        *outcome_hooks.since_base(change),
        *silenced_tests.since_base_and_red_run(change, successors, earlier),
        *weakened_assertions.since_base(change, successors),
        *weakened_doctests.run_by_tests(change),
        *weakened_helpers.since_base(change),
    ]
    if earlier:
        found += weakened_assertions.since_red_run(change, earlier)
    return Outcome(_one_for_each_test(found))


def _one_for_each_test(found: list[Violation]) -> list[Violation]:
    """Its first error, or else its first warning."""
    chosen: dict[tuple[str, str], Violation] = {}
    for violation in (*errors(found), *found):
        chosen.setdefault((violation.path, violation.symbol), violation)
    return list(chosen.values())


_EXAMPLES = Examples(
    base="""
# shop/domain/prices.py
def total(amounts):
    return sum(amounts)
# tests/test_prices.py
from shop.domain import prices
def test_total():
    assert prices.total([1, 2]) == 3
""",
    fails="""
# tests/test_prices.py
from shop.domain import prices
def test_total():
    assert prices.total([1, 2]) > 0
""",
    passes="""
# tests/test_prices.py
from shop.domain import prices
def test_amounts_are_added():
    assert prices.total([1, 2]) == 3
""",
)
CHECK = ChangeCheck(check_change, _EXAMPLES, runs=Runs.TESTS)
