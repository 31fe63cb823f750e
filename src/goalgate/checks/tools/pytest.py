"""The whole test suite passes.

pytest runs in the project's environment with the project's settings. The verdict goes by the result of each test,
so a run that ends early, or whose failures a plugin reports as something else, does not pass. A failure from a plugin,
such as too little coverage, blocks as well. If a test also failed before this change, the message says so, and the
test can be listed in the baseline.
Not applicable when the project has no tests and no behaviour changed.
"""

from goalgate.change.change import Change, Outcome
from goalgate.change.test_runs.full_run import full_run
from goalgate.change.test_runs.suite import has_tests
from goalgate.checks.check import ChangeCheck, Examples, Runs
from goalgate.checks.proof.run_findings import (
    NO_TESTS,
    WHOLE_SUITE,
    has_nothing_to_test,
    interpreter_note,
    settings_file,
    suite_failures,
)
from goalgate.checks.tools.tool_findings import located
from goalgate.config.policy import Options
from goalgate.core.violation import Violation


def check_change(change: Change, options: Options) -> Outcome:
    if has_nothing_to_test(change):
        return Outcome(skipped=NO_TESTS)
    violations = suite_failures(change)
    if has_tests(change) and (failure := _failure_outside_tests(change, some_tests_fail=bool(violations))):
        violations.append(failure)
    return Outcome(violations, interpreter_note(change))


def _failure_outside_tests(change: Change, some_tests_fail: bool) -> Violation | None:
    finished = full_run(change).finished
    if not finished.status:
        return None
    # The lines for failing tests begin with `FAILED` or `ERROR `, and must not be taken for a plugin's.
    prefixes = ("FAIL ", "ERROR: ") if some_tests_fail else ("FAIL", "ERROR")
    complaints = [line for line in finished.tail(200).splitlines() if line.startswith(prefixes)]
    # Failing tests explain the exit status. But the baseline may accept those, and must not hide a plugin's failure.
    if some_tests_fail and not (complaints and change.policy.baseline):
        return None
    message = f"pytest fails, though not for a test: {complaints[-1] if complaints else finished.tail(1)}"
    steps = ["Run `pytest`, and fix what its plugins report."]
    return located(change.project, settings_file(change), 1, WHOLE_SUITE, message, steps)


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
# shop/domain/prices.py
def total(amounts):
    return max(amounts)
""",
    passes="""
# shop/domain/prices.py
def total(amounts):
    return sum(amounts, start=0)
""",
)
CHECK = ChangeCheck(check_change, _EXAMPLES, runs=Runs.TESTS)
