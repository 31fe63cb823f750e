"""Runs one tree's tests on another tree's source, and says how each came out.

The "red run" is the run in which `tests-failing` saw the new tests fail. Later checks compare with its record.
"""

from collections.abc import Sequence
from enum import Enum, auto
from typing import Any, NamedTuple

from goalgate.change.change import Change
from goalgate.change.test_diff.inventory import WrittenTest, changed_tests, project_of
from goalgate.change.test_runs.suite import make_imports_optional, run_in, scratch_tree
from goalgate.change.test_runs.wrong_failures import WrongFailure, why_wrong
from goalgate.runners.tools.pytest_run import FAILED, NOT_RUN, PASSED, UNFINISHED, Result, Run


class Status(Enum):
    FAILS = auto()
    FAILS_FOR_WRONG_REASON = auto()
    PASSES = auto()
    DOES_NOT_RUN = auto()


class JudgedTest(NamedTuple):
    test: WrittenTest
    status: Status
    # The case that decided the status.
    result: Result | None = None
    wrong: WrongFailure | None = None
    cases_run: int = 0


class RecordedTest(NamedTuple):
    """A test that ran in the red run, and so must pass in the end. The trace stores its fields by name."""

    key: str
    shape: str
    # Whether it failed then.
    is_red: bool
    cases_run: int

    @property
    def path(self) -> str:
        return self.key.partition("::")[0]

    @property
    def name(self) -> str:
        return self.key.partition("::")[2]


class RedRun(NamedTuple):
    """The evidence of `tests-failing`."""

    # The files as they were.
    tree: str
    # Whether the tests ran on the base's source, and not on that tree's.
    on_base: bool
    tests: list[RecordedTest]

    def as_json(self) -> dict[str, Any]:
        return {"tree": self.tree, "on_base": self.on_base, "pins": [test._asdict() for test in self.tests]}


def red_run(change: Change) -> RedRun | None:
    kept = change.evidence.get("tests-failing")
    if not kept:
        return None
    return RedRun(kept["tree"], kept["on_base"], [RecordedTest(**fields) for fields in kept["pins"]])


def run_written(change: Change, tests: Sequence[WrittenTest], source: str, written: str) -> Run:
    """Run tests from the tree `written` on the source of the tree `source`."""
    keys = sorted(test.key for test in tests)

    def run() -> Run:
        folder = scratch_tree(change, source, written)
        project = project_of(change, written)
        make_imports_optional(change, folder, filter(project.layout.is_test, project.files))
        return run_in(change, folder, {path for test in tests for path in test.files}, keys)

    return change.once(f"run {source} {written} {keys}", run)


def judge_changed_tests(change: Change, source: str) -> list[JudgedTest]:
    """Run the new and altered tests on the source of a tree."""
    tests = changed_tests(change)
    if not tests:
        return []
    run = run_written(change, tests, source, change.tree)
    judged = [_judge(change, test, run) for test in tests]
    return judged if source == change.tree else _accept_failures_that_the_change_fixes(change, judged)


def _accept_failures_that_the_change_fixes(change: Change, judged: list[JudgedTest]) -> list[JudgedTest]:
    """However odd the failure, a test that the new source alone makes pass failed for want of it."""
    doubtful = [each.test for each in judged if each.wrong and each.result and each.result.status == FAILED]
    if not doubtful:
        return judged
    run = run_written(change, doubtful, change.tree, change.tree)
    fixed = {test.key for test in doubtful if _judge(change, test, run).status is Status.PASSES}
    return [each._replace(status=Status.FAILS, wrong=None) if each.test.key in fixed else each for each in judged]


def _judge(change: Change, test: WrittenTest, run: Run) -> JudgedTest:
    cases = run.cases_of(test.key, test.files)
    ran = sum(case.ran for case in cases)
    failed = _with_status(cases, FAILED)
    for case in failed:
        if wrong := why_wrong(change, case.failure):
            return JudgedTest(test, Status.FAILS_FOR_WRONG_REASON, case, wrong, ran)
    if failed:
        return JudgedTest(test, Status.FAILS, failed[0], cases_run=ran)
    unfinished = _with_status(cases, UNFINISHED, NOT_RUN)
    if unfinished or (run.cut_short and not cases):
        remedy = "Remove whatever hangs or ends pytest early, so that the test fails by an assertion."
        wrong = WrongFailure(f"pytest {run.cut_short}", remedy)
        return JudgedTest(test, Status.FAILS_FOR_WRONG_REASON, unfinished[0] if unfinished else None, wrong)
    if passed := _with_status(cases, PASSED):
        return JudgedTest(test, Status.PASSES, passed[0], cases_run=ran)
    return JudgedTest(test, Status.DOES_NOT_RUN, cases[0] if cases else None, cases_run=ran)


def _with_status(cases: list[Result], *statuses: str) -> list[Result]:
    return [case for case in cases if case.status in statuses]
