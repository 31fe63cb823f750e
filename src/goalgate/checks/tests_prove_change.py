"""Where behaviour changed, one of the change's tests fails on the base's source and passes on the new.

Otherwise the tests would be green without the change, and say nothing of it. Both runs are in scratch copies, where
only that copy's source can be imported, so a test that fails merely for being in a copy proves nothing. Not
applicable when no behaviour changed.
"""

from goalgate.change.behaviour import behaviour_changed, changed_functions
from goalgate.change.change import Change, Outcome
from goalgate.change.trial import RED, Tried, run_written, try_changed_tests
from goalgate.checks.run_findings import at_change, at_test
from goalgate.config.policy import Options
from goalgate.core.violation import Violation
from goalgate.runners.pytest_run import FAILED, PASSED


def check_change(change: Change, options: Options) -> Outcome:
    if not behaviour_changed(change):
        return Outcome(skipped="no behaviour changed")
    trial = try_changed_tests(change, change.base)
    reds = [tried for tried in trial if tried.colour == RED]
    if not reds:
        return Outcome([_unproved(change, trial)])
    green = run_written(change, [tried.test for tried in reds], change.tree, change.tree)
    for tried in reds:
        cases = green.cases_of(tried.test.key, tried.test.files)
        red_id = tried.result.id if tried.result else ""
        # The very case that was red must pass, if it still exists; its neighbours passing is not enough.
        statuses = {case.status for case in [case for case in cases if case.id == red_id] or cases}
        if PASSED in statuses and FAILED not in statuses:
            return Outcome(notes=[f"proved by {tried.test.key}"])
    steps = ["Make it pass with only the files that git tracks: a copy has no ignored folders and no .git."]
    message = "{} fails on the base's source, but does not pass in a copy of the new source either"
    return Outcome([at_test(change, tried.test, message.format(tried.test.name), steps) for tried in reds[:10]])


def _unproved(change: Change, trial: list[Tried]) -> Violation:
    subject = ", ".join(function.name for function in changed_functions(change)[:3]) or "the changed code"
    steps = [f"Add a test of what {subject} does now and did not do before."]
    steps += [f"{tried.test.name} is a wrong red there: {tried.wrong.reason}." for tried in trial[:5] if tried.wrong]
    steps.append("If it changes nothing that a test could see, it is a refactor: say `workflow: refactor` in its spec.")
    finding = "none of the change's tests fails on the base's source" if trial else "no test is new or changed"
    return at_change(change, "unproved", f"behaviour changed, yet {finding}", steps)
