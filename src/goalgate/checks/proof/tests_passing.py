"""The tests that were red now pass, and so do all the others.

It goes by what happened to each test, never by pytest's exit code: every pinned test, and every test that the change
adds or alters, must really have run and passed. A new test that is skipped only where a condition holds, or that the
base's own settings leave out, is a warning. Not applicable when the project has no tests and no behaviour changed.
"""

import ast
from collections.abc import Iterator

from goalgate.change.change import Change, Outcome
from goalgate.change.test_diff.inventory import Written, changed_tests, touched_paths, written_in
from goalgate.change.test_diff.pytest_setup import selection_changed
from goalgate.change.test_runs.red_run import red_run
from goalgate.change.test_runs.suite import full_run, has_tests
from goalgate.checks.check import ChangeCheck, Examples, Runs
from goalgate.checks.proof.run_findings import (
    NO_TESTS,
    at_test,
    fate,
    has_nothing_to_test,
    interpreter_note,
    suite_failures,
)
from goalgate.checks.tools.tool_findings import located
from goalgate.config.policy import Options
from goalgate.core.violation import Severity, Violation
from goalgate.runners.tools.pytest_run import FAILED, SKIPPED, XFAILED, Result
from goalgate.source.syntax.nodes import last_name, walk

_LET_IT_RUN = "Take away whatever skips, deselects or xfails it, and make it pass."


def check_change(change: Change, options: Options) -> Outcome:
    if not red_run(change) and has_nothing_to_test(change):
        return Outcome(skipped=NO_TESTS)
    violations = suite_failures(change)
    if has_tests(change) and not full_run(change).cut_short:
        violations += _owed(change)
    return Outcome(violations, interpreter_note(change))


def _owed(change: Change) -> Iterator[Violation]:
    run, earlier = full_run(change), red_run(change)
    pins = {pin.key: pin for pin in (earlier.pins if earlier else ())}
    pinned = [test for test in written_in(change, change.tree, (pin.path for pin in pins.values())) if test.key in pins]
    tests = {test.key: test for test in (*pinned, *changed_tests(change))}
    for pin in pins.values():
        if pin.is_red and pin.key not in tests and not run.cases_of(pin.key, [pin.path]):
            name = pin.key.partition("::")[2]
            steps = ["Restore it, or replace it with a test that also fails on the source as it was at the red run."]
            steps.append("If it was a mistake to write it, `goalgate advance --code-first` takes the red anew.")
            yield located(change.project, pin.path, 1, name, f"{name} was red, and is now gone", steps)
    old = {test.key for test in written_in(change, change.base, touched_paths(change))}
    for test in tests.values():
        cases, pinned_as = run.cases_of(test.key, test.files), pins.get(test.key)
        unrun = [case for case in cases if not case.ran]
        if test.key not in old and change.policy.baseline and any(c.status == FAILED and not c.name for c in cases):
            # The baseline may hold that its file cannot be collected.
            steps = [f"Make {test.path} importable, or move the test to a file that is."]
            yield at_test(change, test, f"{test.name} is in a file that cannot be collected", steps)
            continue
        if any(case.status == FAILED for case in cases) or not (cases or test.function or pinned_as):
            continue
        if unrun or not cases:
            is_owed = pinned_as is not None and len(unrun) == len(cases)
            # What an old test did on the base is for `tests-not-weakened` to compare.
            if is_owed or test.key not in old:
                severity = Severity.WARNING if not is_owed and _has_excuse(change, test, unrun) else Severity.ERROR
                yield at_test(change, test, f"{test.name} {fate(unrun)}, so it has not passed", [_LET_IT_RUN], severity)
        elif pinned_as and pinned_as.is_red and pinned_as.shape != test.shape:
            steps = ["Make it run, and fail, on the source as it was at the red run: nothing there may skip it."]
            yield at_test(change, test, f"{test.name} was edited, and has not been proved red since", steps)


def _has_excuse(change: Change, test: Written, unrun: list[Result]) -> bool:
    """Whether a new test is kept from running by this machine, or by how the project was already set up."""
    statuses = {case.status for case in unrun}
    if XFAILED in statuses or selection_changed(change):
        return False
    if SKIPPED in statuses:
        return _skips_on_a_condition(test)
    return bool(unrun) or all(result.path != test.path for result in full_run(change).results)


def _skips_on_a_condition(test: Written) -> bool:
    nodes = [node for root in test.code for node in walk(root)]
    guarded = {id(inner) for node in nodes if isinstance(node, ast.If | ast.ExceptHandler) for inner in walk(node)}
    for node in nodes:
        name = last_name(node)
        if name in ("skip", "skipTest", "SkipTest") and id(node) not in guarded:
            return False
        if isinstance(node, ast.Call) and name.lower() in ("skipif", "skipunless") and node.args:
            is_constant = not any(isinstance(part, ast.Name) for part in walk(node.args[0]))
            if is_constant and not isinstance(getattr(node.args[0], "value", None), str):
                return False
    return True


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
# tests/test_discounts.py
from shop.domain import discounts
def test_discount():
    assert discounts.discount(200) == 50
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
