"""Runs one moment's tests on another moment's source, and says how each came out."""

from collections.abc import Sequence
from typing import Any, NamedTuple

from goalgate.change.change import Change
from goalgate.change.test_diff.inventory import Written, changed_tests, project_of
from goalgate.change.test_runs.suite import make_imports_optional, run_in, scratch_tree
from goalgate.change.test_runs.wrong_reds import Wrong, why_wrong
from goalgate.runners.tools.pytest_run import FAILED, NOT_RUN, PASSED, UNFINISHED, Result, Run

RED, WRONG_RED, GREEN, UNRUN = "red", "wrong red", "green", "unrun"


class Tried(NamedTuple):
    test: Written
    colour: str
    # The case that decided the colour.
    result: Result | None = None
    wrong: Wrong | None = None
    cases_run: int = 0


class Pin(NamedTuple):
    """A test that ran at the red run, and so is owed at the green one."""

    key: str
    shape: str
    is_red: bool
    cases_run: int

    @property
    def path(self) -> str:
        return self.key.partition("::")[0]


class RedRun(NamedTuple):
    """The evidence of `tests-failing`."""

    # The files as they were.
    tree: str
    on_base: bool
    pins: list[Pin]

    def as_json(self) -> dict[str, Any]:
        return {"tree": self.tree, "on_base": self.on_base, "pins": [pin._asdict() for pin in self.pins]}


def red_run(change: Change) -> RedRun | None:
    kept = change.evidence.get("tests-failing")
    return RedRun(kept["tree"], kept["on_base"], [Pin(**pin) for pin in kept["pins"]]) if kept else None


def run_written(change: Change, tests: Sequence[Written], source: str, written: str) -> Run:
    """Run tests from the tree `written` on the source of the tree `source`."""

    def run() -> Run:
        folder, project = scratch_tree(change, source, written), project_of(change, written)
        make_imports_optional(change, folder, filter(project.layout.is_test, project.files))
        return run_in(change, folder, {path for test in tests for path in test.files}, keys)

    keys = sorted(test.key for test in tests)
    return change.once(f"run {source} {written} {keys}", run)


def try_changed_tests(change: Change, source: str) -> list[Tried]:
    if not (tests := changed_tests(change)):
        return []
    run = run_written(change, tests, source, change.tree)
    trial = [_tried(change, test, run) for test in tests]
    doubted = [tried.test for tried in trial if tried.wrong and tried.result and tried.result.status == FAILED]
    if doubted and source != change.tree:
        # However odd the failure, a test that the new source alone makes pass failed for want of it.
        now = run_written(change, doubted, change.tree, change.tree)
        fixed = {test.key for test in doubted if _tried(change, test, now).colour == GREEN}
        return [tried._replace(colour=RED, wrong=None) if tried.test.key in fixed else tried for tried in trial]
    return trial


def _tried(change: Change, test: Written, run: Run) -> Tried:
    cases = run.cases_of(test.key, test.files)
    ran = sum(case.ran for case in cases)
    failed = [(case, why_wrong(change, case.failure)) for case in cases if case.status == FAILED]
    for case, wrong in sorted(failed, key=lambda entry: entry[1] is None):
        return Tried(test, WRONG_RED if wrong else RED, case, wrong, ran)
    unfinished = [case for case in cases if case.status in (UNFINISHED, NOT_RUN)]
    if unfinished or (run.cut_short and not cases):
        remedy = "Remove whatever hangs or ends pytest early, so that the test fails by an assertion."
        return Tried(test, WRONG_RED, next(iter(unfinished), None), Wrong(f"pytest {run.cut_short}", remedy))
    passed = [case for case in cases if case.status == PASSED]
    return Tried(test, GREEN if passed else UNRUN, next(iter(passed or cases), None), None, ran)
