"""The one run of the whole suite that the checks of a change share."""

from goalgate.change.change import Change
from goalgate.change.mutants.choosing import mutants_of
from goalgate.change.mutants.reach import reach_of
from goalgate.change.test_runs.interpreter_fit import require_right_python_for_tests
from goalgate.change.test_runs.suite import run_in, scratch_tree
from goalgate.core.violation import Severity
from goalgate.runners.tools.pytest_run import FAILED, Run

MUTATING_CHECKS = ("tests-catch-gutting", "tests-catch-mutants")


def full_run(change: Change) -> Run:
    """Every test that the project's settings select, on the files being judged."""

    def run() -> Run:
        whole = _instrumented_run(change) or run_in(change, scratch_tree(change, change.tree, change.tree), None)
        require_right_python_for_tests(change, [*whole.uncollected, *whole.results])
        return whole

    return change.once("full run", run)


def _instrumented_run(change: Change) -> Run | None:
    """The run that finds which tests reach the mutants, if it can stand for a run on the code as written."""
    is_off = all(change.policy.options_for(check).get("severity") == Severity.OFF for check in MUTATING_CHECKS)
    if is_off or not mutants_of(change):
        return None
    reach = reach_of(change)
    run = reach.run
    has_failed = run.finished.status or run.cut_short or any(result.status == FAILED for result in run.results)
    # A suite that ran out of time is not waited for twice.
    return run if run.finished.stopped or not (has_failed or reach.is_tainted) else None
