"""Where behaviour changed, one of the change's tests fails on the base's source and passes on the new.

Otherwise the tests would be green without the change, and say nothing of it. Both runs are in scratch checkouts,
where only that checkout's source can be imported, and a test that passes in neither proves nothing. Nor
does an old test that only follows a rename or a move, or one that only reads the source. Not applicable
when no behaviour changed.
"""

from goalgate.change.change import Change, Outcome
from goalgate.change.diff.behaviour import behaviour_changed, changed_functions
from goalgate.change.test_diff.expectations import words_in
from goalgate.change.test_diff.inventory import Written
from goalgate.change.test_diff.lost_tests import Succession, own_code
from goalgate.change.test_runs.red_run import RED, Tried, run_written, try_changed_tests
from goalgate.checks.check import ChangeCheck, Examples, Runs
from goalgate.checks.proof.run_findings import at_change, at_test
from goalgate.config.policy import Options
from goalgate.core.violation import Violation
from goalgate.runners.tools.pytest_run import FAILED, PASSED


def check_change(change: Change, options: Options) -> Outcome:
    if not behaviour_changed(change):
        return Outcome(skipped="no behaviour changed")
    trial = try_changed_tests(change, change.base)
    succession = Succession(change)
    reds = [tried for tried in trial if tried.colour == RED]
    hollow = {tried.test.key: why for tried in reds if (why := _why_hollow(succession, tried.test))}
    if not (reds := [tried for tried in reds if tried.test.key not in hollow]):
        return Outcome([_unproved(change, trial, min(hollow.values(), default=""))])
    green = run_written(change, [tried.test for tried in reds], change.tree, change.tree)
    for tried in reds:
        cases = green.cases_of(tried.test.key, tried.test.files)
        red_id = tried.result.id if tried.result else ""
        # The very case that was red must pass, if it still exists; its neighbours passing is not enough.
        statuses = {case.status for case in [case for case in cases if case.id == red_id] or cases}
        if PASSED in statuses and FAILED not in statuses:
            return Outcome(notes=[f"proved by {tried.test.key}"])
    steps = ["Make it pass when it is run alone, without the tests before it."]
    message = "{} fails on the base's source, but does not pass by itself on the new source either"
    return Outcome([at_test(change, tried.test, message.format(tried.test.name), steps) for tried in reds[:10]])


def _why_hollow(succession: Succession, test: Written) -> str:
    """How a test can fail on the base without showing that anything behaves differently."""
    used = words_in(own_code(test))
    reads_source = "getsource" in used or ("__file__" in used and not used.isdisjoint(("read", "read_text")))
    if reads_source and not succession.subjects(test) and "parent" not in used:
        return "reading the source as text"
    is_old = not succession.refutes_base(test) and succession.only_follows_renames(test)
    return "following a rename or a move" if is_old else ""


def _unproved(change: Change, trial: list[Tried], hollow: str) -> Violation:
    subject = ", ".join(function.name for function in changed_functions(change)[:3]) or "the changed code"
    steps = [f"Add a test of what {subject} does now and did not do before."]
    steps += [
        f"{tried.test.name} fails for the wrong reason there: {tried.wrong.reason}."
        for tried in trial[:5]
        if tried.wrong
    ]
    steps.append("If it changes nothing that a test could see, it is a refactor: say `workflow: refactor` in its spec.")
    finding = "none of the change's tests fails on the base's source" if trial else "no test is new or changed"
    finding += f" except by {hollow}" if hollow else ""
    return at_change(change, "unproved", f"behaviour changed, yet {finding}", steps)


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
# shop/domain/discounts.py
def discount(amount):
    return amount // 10
# tests/test_more.py
from shop.domain import prices
def test_nothing():
    assert prices.total([]) == 0
""",
    passes="""
# shop/domain/discounts.py
def discount(amount):
    return amount // 10
# tests/test_discounts.py
from shop.domain import discounts
def test_discount():
    assert discounts.discount(200) == 20
""",
)
CHECK = ChangeCheck(check_change, _EXAMPLES, runs=Runs.TESTS)
