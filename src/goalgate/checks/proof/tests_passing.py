"""The new tests that failed at first now pass, and so do all the others.

It goes by what happened to each test, never by pytest's exit code: every test that `tests-failing` recorded, and every
test that the change adds or alters, must really have run and passed. A new test that is skipped only where a condition
holds, or that the base's own settings leave out, is a warning. Not applicable when the project has no tests and no
behaviour changed.
"""

import ast
from collections.abc import Iterator

from goalgate.change.change import Change, Outcome
from goalgate.change.test_diff.inventory import WrittenTest, changed_tests, touched_paths, written_in
from goalgate.change.test_diff.pytest_setup import selection_changed
from goalgate.change.test_diff.vocabulary import nodes_in
from goalgate.change.test_runs.full_run import full_run
from goalgate.change.test_runs.red_run import RecordedTest, red_run
from goalgate.change.test_runs.suite import has_tests
from goalgate.checks.check import ChangeCheck, Examples, Runs
from goalgate.checks.proof.run_findings import (
    NO_TESTS,
    at_test,
    has_nothing_to_test,
    interpreter_note,
    is_uncollectable,
    suite_failures,
    why_not_run,
)
from goalgate.checks.tools.tool_findings import located
from goalgate.config.policy import Options
from goalgate.core.violation import Severity, Violation
from goalgate.runners.tools.pytest_run import FAILED, SKIPPED, XFAILED, Result
from goalgate.source.syntax.nodes import last_name, string_of, walk

_LET_IT_RUN = "Take away whatever skips, deselects or xfails it, and make it pass."


def check_change(change: Change, options: Options) -> Outcome:
    if not red_run(change) and has_nothing_to_test(change):
        return Outcome(skipped=NO_TESTS)
    violations = suite_failures(change)
    if has_tests(change) and not full_run(change).cut_short:
        violations += _required_tests_not_passed(change)
    return Outcome(violations, interpreter_note(change))


def _required_tests_not_passed(change: Change) -> Iterator[Violation]:
    """The recorded and the changed tests that did not fail, and yet cannot be counted as passed."""
    earlier = red_run(change)
    recorded = {test.key: test for test in earlier.tests} if earlier else {}
    required = _required_tests(change, recorded)
    for was in recorded.values():
        if was.is_red and was.key not in required and not full_run(change).cases_of(was.key, [was.path]):
            yield _gone(change, was)
    on_base = {test.key for test in written_in(change, change.base, touched_paths(change))}
    for test in required.values():
        if violation := _why_not_passed(change, test, recorded.get(test.key), is_new=test.key not in on_base):
            yield violation


def _required_tests(change: Change, recorded: dict[str, RecordedTest]) -> dict[str, WrittenTest]:
    in_same_files = written_in(change, change.tree, [test.path for test in recorded.values()])
    still_written = [test for test in in_same_files if test.key in recorded]
    return {test.key: test for test in (*still_written, *changed_tests(change))}


def _gone(change: Change, recorded: RecordedTest) -> Violation:
    steps = [
        "Restore it, or replace it with a test that also fails on the code as it was when this one first failed.",
        "If it was a mistake to write it, run `goalgate advance --code-first` to record the failing tests again.",
    ]
    message = f"{recorded.name} was recorded as failing, and is now gone"
    return located(change.project, recorded.path, 1, recorded.name, message, steps)


def _why_not_passed(change: Change, test: WrittenTest, recorded: RecordedTest | None, is_new: bool) -> Violation | None:
    cases = full_run(change).cases_of(test.key, test.files)
    if is_new and change.policy.baseline and is_uncollectable(cases):
        # The baseline may hold that its file cannot be collected.
        steps = [f"Make {test.path} importable, or move the test to a file that is."]
        return at_test(change, test, f"{test.name} is in a file that cannot be collected", steps)
    if any(case.status == FAILED for case in cases):
        # That is among the suite's failures.
        return None
    if not cases or not all(case.ran for case in cases):
        return _did_not_run(change, test, cases, was_recorded=recorded is not None, is_new=is_new)
    if recorded and recorded.is_red and recorded.shape != test.shape:
        steps = ["Make it run, and fail, on the code as it was when it first failed: nothing there may skip it."]
        return at_test(change, test, f"{test.name} was edited, and has not been seen to fail since", steps)
    return None


def _did_not_run(
    change: Change, test: WrittenTest, cases: list[Result], was_recorded: bool, is_new: bool
) -> Violation | None:
    not_run = [case for case in cases if not case.ran]
    if was_recorded and len(not_run) == len(cases):
        severity = Severity.ERROR
    elif is_new and (cases or test.function):
        severity = Severity.WARNING if _has_excuse(change, test, not_run) else Severity.ERROR
    else:
        # What an old test did on the base is for `tests-not-weakened` to compare.
        return None
    return at_test(change, test, f"{test.name} {why_not_run(not_run)}, so it has not passed", [_LET_IT_RUN], severity)


def _has_excuse(change: Change, test: WrittenTest, not_run: list[Result]) -> bool:
    """Whether a new test is kept from running by this machine, or by how the project was already set up."""
    statuses = {case.status for case in not_run}
    if XFAILED in statuses or selection_changed(change):
        return False
    if SKIPPED in statuses:
        return _skips_on_a_condition(test)
    return bool(not_run) or all(result.path != test.path for result in full_run(change).results)


def _skips_on_a_condition(test: WrittenTest) -> bool:
    nodes = nodes_in(test.code)
    conditional = set(nodes_in(node for node in nodes if isinstance(node, ast.If | ast.ExceptHandler)))
    for node in nodes:
        if last_name(node) in ("skip", "skipTest", "SkipTest") and node not in conditional:
            return False
        if _is_skipif_with_constant(node):
            return False
    return True


def _is_skipif_with_constant(node: ast.AST) -> bool:
    match node:
        case ast.Call(args=[condition, *_]) if last_name(node).lower() in ("skipif", "skipunless"):
            # pytest evaluates a string as a condition.
            return string_of(condition) is None and not any(isinstance(part, ast.Name) for part in walk(condition))
    return False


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
