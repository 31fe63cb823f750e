"""The change has new or changed tests, and at least one of them fails for a right reason.

A test that has never failed may be unable to. Right reasons are a failed assertion, an error from the project's code,
NotImplementedError, and a project name that does not exist yet. Wrong ones are a syntax error, a missing fixture, step
or third-party module, a time-out, nothing collected, and a failure that no code could fix, such as `assert False`.

The tests that ran are recorded, and the goal stays met while they stay the same. If one that failed is edited, it must
fail again, on the code as it was when it first failed. In `ci`, and where the code was written first, the tests
must fail on the code as it was before the change.
"""

from goalgate.change.change import Change, Outcome
from goalgate.change.diff.behaviour import behaviour_changed
from goalgate.change.kind import claims_of
from goalgate.change.spec.spec_scenarios import scenarios_in_spec
from goalgate.change.test_diff.inventory import WrittenTest, touched_paths, written_in
from goalgate.change.test_runs.interpreter_fit import require_right_python_for_tests
from goalgate.change.test_runs.new_doctests import LEFT_TO_MUTANTS, rests_on_doctests
from goalgate.change.test_runs.red_run import JudgedTest, RecordedTest, RedRun, Status, judge_changed_tests, red_run
from goalgate.checks.check import ChangeCheck, Examples, Runs
from goalgate.checks.proof.run_findings import at_change, at_failure, at_test, why_not_run
from goalgate.config.policy import Options
from goalgate.core.names import counted
from goalgate.core.violation import Violation, ordered

_STRENGTHEN = "Assert on what the change adds, so that the test fails without it."


def check_change(change: Change, options: Options) -> Outcome:
    intent, earlier = change.intent, red_run(change)
    if intent.in_ci and not intent.new_behaviour and not behaviour_changed(change):
        return Outcome(skipped="no behaviour changed")
    if syntax_errors := _syntax_errors(change):
        return Outcome(syntax_errors)
    if earlier and not intent.must_fail_on_base:
        return _update_record(change, earlier)
    if rests_on_doctests(change):
        return Outcome(skipped=LEFT_TO_MUTANTS)
    return _run_and_record(change, intent.must_fail_on_base)


def _run_and_record(change: Change, on_base: bool) -> Outcome:
    judged = judge_changed_tests(change, change.base if on_base else change.tree)
    if wrong := _wrong_failures(change, judged):
        require_right_python_for_tests(change, [each.result for each in judged if each.wrong and each.result])
        return Outcome(wrong)
    failing = [each.test.name for each in judged if each.status is Status.FAILS]
    if not failing and not on_base and judged and behaviour_changed(change):
        # The code came first.
        return _run_and_record(change, on_base=True)
    if not failing:
        return Outcome(_nothing_fails(change, judged, on_base))
    recorded = [_record(each) for each in judged if each.status is not Status.DOES_NOT_RUN]
    note = f"failing as they should: {', '.join(failing[:5])}; {counted(len(recorded), 'test')} recorded"
    return Outcome(notes=[note], evidence=RedRun(change.tree, on_base, recorded).as_json())


def _record(judged: JudgedTest) -> RecordedTest:
    return RecordedTest(judged.test.key, judged.test.shape, judged.status is Status.FAILS, judged.cases_run)


def _syntax_errors(change: Change) -> list[Violation]:
    project = change.project
    found = []
    for edit in change.edits:
        if edit.new_path not in project.files or not project.layout.holds_tests(edit.new_path):
            continue
        module = project.module(edit.new_path)
        if problem := module.syntax_problem:
            message = f"these tests fail for the wrong reason, a syntax error: {problem.message}"
            steps = ["Fix the syntax, so that the test can run and fail by an assertion."]
            found.append(module.violation(problem.line, module.name, message, steps))
    return found


def _wrong_failures(change: Change, judged: list[JudgedTest]) -> list[Violation]:
    found = []
    for each in judged:
        if not each.wrong:
            continue
        # A file that cannot be collected is one fault, however many tests it holds.
        name = each.result.path if each.result and not each.result.name else each.test.name
        message = f"{name} fails for the wrong reason: {each.wrong.reason}"
        if each.result:
            found.append(at_failure(change, each.result, message, [each.wrong.remedy]))
        else:
            found.append(at_test(change, each.test, message, [each.wrong.remedy]))
    return ordered(found)


def _nothing_fails(change: Change, judged: list[JudgedTest], on_base: bool) -> list[Violation]:
    found = []
    if judged and on_base and claims_of(change):
        found.append(at_change(change, "unproved", "no test fails without this", [_STRENGTHEN]))
    for each in judged:
        if each.status is Status.PASSES:
            found.append(_passes_already(change, each.test, on_base))
        elif each.result or each.test.function:
            reason = why_not_run([each.result] if each.result else [])
            steps = ["Let it run: take away the skip or xfail, and put it where pytest collects it."]
            message = f"{each.test.name} {reason}, so it does not count as a failing test"
            found.append(at_test(change, each.test, message, steps))
    return found[:3] or [_no_new_tests(change)]


def _passes_already(change: Change, test: WrittenTest, on_base: bool) -> Violation:
    if on_base:
        message = f"{test.name} passes on the code as it was before this change, and no new test fails"
        return at_test(change, test, message, [_STRENGTHEN])
    return at_test(change, test, f"{test.name} passes already, and no new test fails", [_STRENGTHEN])


def _no_new_tests(change: Change) -> Violation:
    steps = [f"Write a test of the new behaviour, in a file named {change.policy.test_naming['python_files'][0]}."]
    if change.intent.must_fail_on_base or behaviour_changed(change):
        steps.append("It must fail on the code as it was before this change.")
    else:
        steps.append("Run `goalgate advance` while it still fails.")
    if (
        change.intent.new_behaviour
        and behaviour_changed(change)
        and scenarios_in_spec(change)
        and not claims_of(change)
    ):
        steps.append("If behaviour is to stay as it is, take the scenarios out of the spec: a refactor has none.")
    return at_change(change, "no new tests", "the change has no new or changed test", steps)


def _update_record(change: Change, earlier: RedRun) -> Outcome:
    """Follows the recorded tests through renames and edits."""
    now = written_in(change, change.tree, [*touched_paths(change), *(recorded.path for recorded in earlier.tests)])
    by_shape = {test.shape: test for test in now}
    by_key = {test.key: test for test in now}
    kept, edited = [], []
    for recorded in earlier.tests:
        same = by_key.get(recorded.key)
        if same and (same.shape == recorded.shape or not recorded.is_red):
            kept.append(recorded._replace(shape=same.shape))
        elif renamed := by_shape.get(recorded.shape):
            kept.append(recorded._replace(key=renamed.key))
        elif recorded.is_red:
            edited.append(recorded)
        else:
            kept.append(recorded)
    if edited:
        return _rerun_edited(change, earlier, kept, edited)
    return Outcome(evidence=earlier._replace(tests=kept).as_json())


def _rerun_edited(change: Change, earlier: RedRun, kept: list[RecordedTest], edited: list[RecordedTest]) -> Outcome:
    """A test that is gone or does not run stays in the record as it was, for `tests-passing` to miss."""
    source = change.base if earlier.on_base else earlier.tree
    by_key = {judged.test.key: judged for judged in judge_changed_tests(change, source)}
    known = {recorded.key for recorded in (*kept, *edited)}
    newly_failing = [_record(each) for key, each in by_key.items() if key not in known and each.status is Status.FAILS]
    tests = list(kept)
    violations = []
    for recorded in edited:
        judged = by_key.get(recorded.key)
        if judged is None:
            if not newly_failing:
                tests.append(recorded)
        elif judged.status is Status.PASSES:
            violations.append(_no_longer_fails(change, judged.test))
        elif judged.status is Status.FAILS:
            tests.append(recorded._replace(shape=judged.test.shape))
        else:
            violations += _wrong_failures(change, [judged])
            tests.append(recorded)
    return Outcome(violations, evidence=earlier._replace(tests=tests + newly_failing).as_json())


def _no_longer_fails(change: Change, test: WrittenTest) -> Violation:
    message = f"{test.name} was edited, and now passes on the code as it was when the test first failed"
    steps = [
        _STRENGTHEN,
        "If it rightly tests old behaviour, run `goalgate advance --code-first` to record the failing tests again.",
    ]
    return at_test(change, test, message, steps)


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
