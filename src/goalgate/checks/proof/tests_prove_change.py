"""Where behaviour changed, one of the change's tests fails on the base's source and passes on the new.

Otherwise the tests would pass without the change, and say nothing of it. Both runs are in scratch checkouts,
where only that checkout's source can be imported, and a test that passes in neither proves nothing. Nor
does an old test that only follows a rename or a move, or one that only reads the source. Not applicable
when no behaviour changed, or when the only new tests are doctests in the source.
"""

from goalgate.change.change import Change, Outcome
from goalgate.change.diff.behaviour import behaviour_changed, changed_functions
from goalgate.change.kind import claims_of
from goalgate.change.test_diff.inventory import WrittenTest
from goalgate.change.test_diff.proof import failing_on_base
from goalgate.change.test_runs.full_run import full_run
from goalgate.change.test_runs.new_doctests import LEFT_TO_MUTANTS, rests_on_doctests
from goalgate.change.test_runs.red_run import JudgedTest, judge_changed_tests, run_written
from goalgate.change.test_runs.suite import run_in, scratch_tree
from goalgate.checks.check import ChangeCheck, Examples, Runs
from goalgate.checks.proof.run_findings import at_change, at_test
from goalgate.config.policy import Options
from goalgate.core.violation import Violation
from goalgate.runners.tools.pytest_run import FAILED, PASSED, Run


def check_change(change: Change, options: Options) -> Outcome:
    if not behaviour_changed(change):
        return Outcome(skipped="no behaviour changed")
    if rests_on_doctests(change):
        return Outcome(skipped=LEFT_TO_MUTANTS)
    candidates, objections = failing_on_base(change)
    if not candidates:
        return Outcome([_unproved(change, judge_changed_tests(change, change.base), min(objections, default=""))])
    on_new_source = run_written(change, [judged.test for judged in candidates], change.tree, change.tree)
    for judged in candidates:
        if _passes_in(on_new_source, judged):
            return Outcome(notes=[f"proved by {judged.test.key}"])
    # A test may need the others beside it, so it is also tried with the whole suite on both sides.
    passing = [judged for judged in candidates if _passes_in(full_run(change), judged)]
    if passing:
        whole = run_in(change, scratch_tree(change, change.base, change.tree), None)
        for judged in passing:
            if any(case.status == FAILED for case in whole.cases_of(judged.test.key, judged.test.files)):
                return Outcome(notes=[f"proved by {judged.test.key}"])
    return Outcome([_passes_nowhere(change, judged.test) for judged in candidates[:10]])


def _passes_in(run: Run, failed: JudgedTest) -> bool:
    cases = run.cases_of(failed.test.key, failed.test.files)
    # The very case that failed must pass, if it still exists; its neighbours passing is not enough.
    same_case = [case for case in cases if failed.result and case.id == failed.result.id]
    statuses = {case.status for case in same_case or cases}
    return PASSED in statuses and FAILED not in statuses


def _passes_nowhere(change: Change, test: WrittenTest) -> Violation:
    message = f"{test.name} fails on the base's source, but does not pass by itself on the new source either"
    return at_test(change, test, message, ["Make it pass when it is run alone, without the tests before it."])


def _unproved(change: Change, on_base: list[JudgedTest], objection: str) -> Violation:
    names = [claim.name for claim in claims_of(change)] or [function.name for function in changed_functions(change)]
    subject = ", ".join(list(dict.fromkeys(names))[:3]) or "the changed code"
    steps = [f"Add a test of what {subject} does now and did not do before."]
    for judged in on_base[:5]:
        if judged.wrong:
            steps.append(f"{judged.test.name} fails for the wrong reason there: {judged.wrong.reason}.")
    finding = "none of the change's tests fails on the base's source" if on_base else "no test is new or changed"
    if objection:
        finding += f" except by {objection}"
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
