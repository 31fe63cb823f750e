"""The whole test suite passes.

pytest runs in the project's environment with the project's settings. The verdict goes by what happened to each test,
so a run that ends early, or whose failures a plugin restates, does not pass. A plugin's own objection, such as too
little coverage, blocks as well. A test that also fails on the base is said to, and the baseline can hold it.
Not applicable when the project has no tests and no behaviour changed.
"""

from goalgate.change.change import Change, Outcome
from goalgate.change.test_runs.suite import full_run, has_tests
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


def check_change(change: Change, options: Options) -> Outcome:
    if has_nothing_to_test(change):
        return Outcome(skipped=NO_TESTS)
    violations = suite_failures(change)
    finished = full_run(change).finished if has_tests(change) else None
    if finished and finished.status:
        # With failing tests, which the baseline may hold, the exit status does not show that a plugin objects too.
        openings = ("FAIL ", "ERROR: ") if violations else ("FAIL", "ERROR")
        said = [line for line in finished.tail(200).splitlines() if line.startswith(openings)]
        if not violations or (said and change.policy.baseline):
            message = f"pytest fails, though not for a test: {said[-1] if said else finished.tail(1)}"
            steps = ["Run `pytest`, and meet what its plugins ask for."]
            violations.append(located(change.project, settings_file(change), 1, WHOLE_SUITE, message, steps))
    return Outcome(violations, interpreter_note(change))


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
