"""No test has been removed, skipped, deselected or stripped, since the base or since the red run.

The quickest way to a green run is to silence what fails. A test that ran on the base and does not run now is an error,
whatever keeps it from running: a marker, a fixture, a conftest.py or a setting. So are dropped cases of a parametrised
test, assertions or doctest examples taken out or made vaguer, and a new hook that restates outcomes.

Renaming, moving, splitting or merging tests is fine. So is removing a test together with the code that it tested, and
a deliberate change of behaviour, whose updated test fails on the base's source, unless the workflow is a refactor's.
"""

from collections.abc import Iterator

from goalgate.change.change import Change, Outcome
from goalgate.change.docs_in_use import may_affect_tests
from goalgate.change.lost_tests import Succession
from goalgate.change.outcome_hooks import tamperings
from goalgate.change.support import spelled
from goalgate.change.trial import red_run
from goalgate.checks import silenced_tests, weakened_assertions
from goalgate.config.policy import Options
from goalgate.core.violation import Violation


def check_change(change: Change, options: Options) -> Outcome:
    earlier = red_run(change)
    if not earlier and not change.outer_edits and not any(may_affect_tests(change, edit.path) for edit in change.edits):
        return Outcome()
    succession = Succession(change)
    found = [
        *_new_hooks(change),
        *silenced_tests.since_base_and_red(change, succession, earlier),
        *weakened_assertions.since_base(change, succession),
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
                    steps = [f"Remove this from {hook}, and mend what fails."]
                    yield module.violation(node, hook, f"pytest is set up to hide outcomes: {hook} {does}", steps)
