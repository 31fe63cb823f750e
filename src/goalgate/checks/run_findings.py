"""Violations that the checks of test runs share."""

from collections.abc import Iterable

from goalgate.change.behaviour import behaviour_changed, changed_functions
from goalgate.change.change import Change
from goalgate.change.inventory import Written
from goalgate.change.suite import full_run, has_tests
from goalgate.checks.tool_findings import located
from goalgate.config.tool_settings import tool_settings
from goalgate.core.violation import ERROR, Violation
from goalgate.runners.pytest_run import DESELECTED, FAILED, SKIPPED, UNFINISHED, XFAILED, Result, Run

NO_TESTS = "the project has no tests, and no behaviour changed"
_FATES = {SKIPPED: "is skipped", XFAILED: "is marked as expected to fail", DESELECTED: "is deselected"}


def at_test(change: Change, test: Written, message: str, steps: Iterable[str], severity: str = ERROR) -> Violation:
    return located(change.project, test.path, test.line, test.name, message, steps, severity)


def at_failure(change: Change, result: Result, message: str, steps: Iterable[str]) -> Violation:
    """At the last line of the test's own file that the traceback passes through."""
    frames = result.failure.frames if result.failure else ()
    own = [frame for frame in frames if frame[0] == result.path and not result.feature]
    path, line = own[-1] if own else (result.feature or result.path, result.line)
    if not result.name and not own and frames:
        path, line = frames[-1]
    return located(change.project, path or settings_file(change), line, label(result), message, steps)


def at_change(change: Change, symbol: str, message: str, steps: Iterable[str]) -> Violation:
    """For a test that is missing: at the code that wants it, or else at the spec."""
    project = change.project
    if functions := changed_functions(change):
        return functions[0].module.violation(functions[0].node, symbol, message, steps)
    edited = [edit.new_path for edit in change.edits if edit.new_path in project.files]
    paths = [*sorted(edited, key=project.layout.is_test), change.intent.spec, settings_file(change)]
    return located(project, next(filter(None, paths)), 1, symbol, message, steps)


def settings_file(change: Change) -> str:
    if found := tool_settings(change.project.root, "pytest"):
        return found[0]
    tests = (path for path in change.project.files if change.project.layout.is_test(path))
    return min(tests, key=lambda path: not path.endswith("conftest.py"), default=change.policy.config_file)


def label(result: Result) -> str:
    return result.id.partition("::")[2].replace("::", ".") or result.path or "the test suite"


def fate(cases: list[Result]) -> str:
    """What became of a test that did not run."""
    return next((_FATES[case.status] for case in cases if case.status in _FATES), "is not collected")


def has_nothing_to_test(change: Change) -> bool:
    if has_tests(change.project):
        run = full_run(change)
        if run.results or run.uncollected or run.cut_short:
            return False
    return not behaviour_changed(change)


def suite_failures(change: Change) -> list[Violation]:
    """All that keeps the full run from being green."""
    run = full_run(change) if has_tests(change.project) else None
    failed = [result for result in (*run.uncollected, *run.results) if result.status == FAILED] if run else []
    found = [_failure(change, result) for result in failed]
    if run and run.cut_short and (run.results or not failed):
        found.append(_cut_short(change, run))
    if not found and not (run and any(result.ran for result in run.results)):
        steps = ["Write a test for this change in a test_*.py file that pytest collects, and let it run."]
        found.append(at_change(change, "no tests", "pytest runs no test at all", steps))
    return found


def _failure(change: Change, result: Result) -> Violation:
    verb = "fails" if result.name else "cannot be collected"
    steps = [f"Mend the code, and leave what the test expects as it is; `pytest '{result.id}'` shows the failure."]
    if result.failure and result.failure.frames and result.failure.frames[-1][0] != result.path:
        steps.insert(0, "Look at {}:{}, where it was raised.".format(*result.failure.frames[-1]))
    return at_failure(change, result, f"{label(result)} {verb}" + f": {result.failure}" * bool(result.failure), steps)


def _cut_short(change: Change, run: Run) -> Violation:
    message = f"pytest {run.cut_short}"
    steps = ["Remove whatever hangs or ends the run: an endless wait, an exit in a test or conftest.py, or an option."]
    steps += [f"Its last words: {last}" for last in [run.finished.tail(1)[:300]] if last and not run.finished.stopped]
    if stuck := [result for result in run.results if result.status == UNFINISHED]:
        return at_failure(change, stuck[0], f"{message}, during {label(stuck[0])}", steps)
    return located(change.project, settings_file(change), 1, "the test suite", message, steps)
