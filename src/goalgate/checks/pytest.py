"""The whole test suite passes.

pytest runs in the project's environment with the project's settings. The verdict goes by what happened to each test,
so a run that ends early, or whose failures a plugin restates, does not pass. A plugin's own objection, such as too
little coverage, blocks as well. Not applicable when the project has no tests and no behaviour changed.
"""

from goalgate.change.change import Change, Outcome
from goalgate.change.suite import full_run
from goalgate.checks.run_findings import NO_TESTS, has_nothing_to_test, settings_file, suite_failures
from goalgate.checks.tool_findings import located
from goalgate.config.policy import Options


def check_change(change: Change, options: Options) -> Outcome:
    if has_nothing_to_test(change):
        return Outcome(skipped=NO_TESTS)
    if failures := suite_failures(change):
        return Outcome(failures)
    finished = full_run(change).finished
    if finished.status:
        said = [line for line in finished.tail().splitlines() if line.startswith(("FAIL", "ERROR"))]
        message = f"every test passes, yet pytest fails: {said[-1] if said else finished.tail(1)}"
        steps = ["Run `pytest`, and meet what its plugins ask for."]
        return Outcome([located(change.project, settings_file(change), 1, "the test suite", message, steps)])
    return Outcome()
