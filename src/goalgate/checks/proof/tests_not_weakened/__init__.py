"""No test has been removed, skipped, deselected or stripped, since the base or since the red run.

The quickest way to a green run is to silence what fails. A test that ran on the base and does not run now is an error,
whatever keeps it from running: a marker, a fixture, a conftest.py or a setting. So are dropped cases of a parametrised
test, assertions or doctest examples taken out or made vaguer, and a new hook that restates outcomes.

Renaming, moving, splitting or merging tests is fine. So is removing a test together with the code that it tested, and
a deliberate change of behaviour, whose updated test fails on the base's source, unless the workflow is a refactor's.
"""

from collections.abc import Iterator

from goalgate.change.change import Change, Outcome
from goalgate.change.diff.docs_in_use import may_affect_tests
from goalgate.change.test_diff.lost_tests import Succession
from goalgate.change.test_diff.support import spelled
from goalgate.change.test_runs.red_run import red_run
from goalgate.checks.check import ChangeCheck, Examples, Runs
from goalgate.checks.proof.tests_not_weakened import silenced_tests, weakened_assertions, weakened_doctests
from goalgate.checks.proof.tests_not_weakened.outcome_hooks import tamperings
from goalgate.config.policy import Options
from goalgate.core.violation import Violation


def check_change(change: Change, options: Options) -> Outcome:
    earlier = red_run(change)
    paths = {path for edit in change.edits for path in (edit.old_path, edit.new_path) if path}
    if not earlier and not change.outer_edits and not any(may_affect_tests(change, path) for path in paths):
        return Outcome()
    succession = Succession(change)
    found = [
        *_new_hooks(change),
        *silenced_tests.since_base_and_red(change, succession, earlier),
        *weakened_assertions.since_base(change, succession),
        *weakened_doctests.run_by_tests(change),
        *weakened_assertions.in_helpers(change),
        *(weakened_assertions.since_red(change, earlier) if earlier else ()),
    ]
    # One finding for each test is enough, and an error goes before a warning.
    ranked = sorted(found, key=lambda violation: violation.severity)
    return Outcome(list({(violation.path, violation.symbol): violation for violation in ranked[::-1]}.values()))


def _new_hooks(change: Change) -> Iterator[Violation]:
    for edit in change.edits:
        if edit.new_path in change.project.files:
            module = change.project.module(edit.new_path)
            for node, hook, does in tamperings(module):
                old = tamperings(change.project_at(change.base).module(edit.old_path))
                if (spelled(node), hook) not in [(spelled(each), name) for each, name, _ in old]:
                    steps = [f"Remove this from {hook}, and fix what fails."]
                    yield module.violation(node, hook, f"pytest is set up to hide outcomes: {hook} {does}", steps)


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
