"""Violations that the checks of test runs share."""

import re
import shlex
from collections.abc import Iterable
from posixpath import basename

from goalgate.change.change import Change
from goalgate.change.diff.behaviour import behaviour_changed, changed_functions
from goalgate.change.test_diff.inventory import Written
from goalgate.change.test_runs.interpreter_fit import interpreter_in_words
from goalgate.change.test_runs.suite import base_tree, full_run, has_tests, run_in
from goalgate.checks.tools.tool_findings import located
from goalgate.config.tool_settings import settings_in_force
from goalgate.core.errors import CannotJudge
from goalgate.core.git import git, split_paths
from goalgate.core.violation import Severity, Violation
from goalgate.runners.tools.pytest_run import DESELECTED, FAILED, SKIPPED, UNFINISHED, XFAILED, Failure, Result, Run
from goalgate.source.architecture.layout import stem_of

NO_TESTS = "the project has no tests, and no behaviour changed"
# The symbols of violations that are about no one test. The baseline records neither.
WHOLE_SUITE, NO_TEST_RAN = "the test suite", "no tests"
_FATES = {SKIPPED: "is skipped", XFAILED: "is marked as expected to fail", DESELECTED: "is deselected"}


def at_test(
    change: Change, test: Written, message: str, steps: Iterable[str], severity: Severity = Severity.ERROR
) -> Violation:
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
    if found := settings_in_force(change.project.root, "pytest"):
        return found[0]
    tests = (path for path in change.project.files if change.project.layout.is_test(path))
    return min(tests, key=lambda path: not path.endswith("conftest.py"), default=change.policy.config_file)


def label(result: Result) -> str:
    return result.id.partition("::")[2].replace("::", ".") or result.path or WHOLE_SUITE


def fate(cases: list[Result]) -> str:
    """What became of a test that did not run."""
    return next((_FATES[case.status] for case in cases if case.status in _FATES), "is not collected")


def has_nothing_to_test(change: Change) -> bool:
    if has_tests(change):
        run = full_run(change)
        if run.results or run.uncollected or run.cut_short:
            return False
    return not behaviour_changed(change)


def suite_failures(change: Change) -> list[Violation]:
    """All that keeps the full run from being green."""
    run = full_run(change) if has_tests(change) else None
    failed = _failed(run) if run else []
    old = {violation.key for violation in failures_on_base(change)} if failed else set()
    origins = {edit.new_path: edit.old_path for edit in change.edits}
    found = []
    for result in failed:
        violation = _failure(change, result)
        if (violation.check, origins.get(violation.path, violation.path), violation.symbol) in old:
            violation = _as_old_failure(violation, result)
        found.append(violation)
    if run and run.cut_short and (run.results or not failed):
        found.append(_cut_short(change, run))
    if not found and not (run and any(result.ran for result in run.results)):
        steps = ["Write a test for this change in a test_*.py file that pytest collects, and let it run."]
        found.append(at_change(change, NO_TEST_RAN, "pytest runs no test at all", steps))
    return found


def _failed(run: Run) -> list[Result]:
    return [result for result in (*run.uncollected, *run.results) if result.status == FAILED]


def failures_on_base(change: Change) -> list[Violation]:
    """What fails on the base, in the files whose tests fail now."""

    def run() -> list[Violation]:
        failed = _failed(full_run(change))
        if change.edits or change.outer_edits:
            origins = {edit.new_path: edit.old_path for edit in change.edits}
            files = {origins.get(result.path, result.path) for result in failed} - {""}
            is_whole = any(not result.name and not change.project.layout.holds_tests(result.path) for result in failed)
            try:
                failed = _failed(run_in(change, base_tree(change), None if is_whole else files)) if files else []
            except CannotJudge:
                # pytest cannot start on the base, so nothing is known to have failed there.
                failed = []
        return [_failure(change, result) for result in failed]

    return change.once("failures on base", run)


def _failure(change: Change, result: Result) -> Violation:
    verb = "fails" if result.name else "cannot be collected"
    steps = [f"Fix the code, and leave what the test expects as it is; `{_rerun(result)}` shows the failure."]
    if result.failure and result.failure.frames and result.failure.frames[-1][0] != result.path:
        steps.insert(0, "Look at {}:{}, where it was raised.".format(*result.failure.frames[-1]))
    if result.failure and "ImportError" in result.failure.kinds:
        steps += _about_missing_module(change, result.failure)
    if result.failure and "FileNotFoundError" in result.failure.kinds:
        steps = _about_missing_file(change, result.failure) + steps
    return at_failure(change, result, f"{label(result)} {verb}" + f": {result.failure}" * bool(result.failure), steps)


def _rerun(result: Result) -> str:
    return shlex.join(["pytest", result.id]) if result.id else "pytest"


def _about_missing_module(change: Change, failure: Failure) -> list[str]:
    words = set(re.findall(r"\w+", failure.message.partition("(")[0]))
    for source in change.trees.uncommitted_source:
        if any(basename(stem_of(path)) in words for path in source.files):
            return [f"git ignores {source.path}, so the tests ran without it. If the code needs it, commit it."]
    return [f"The tests ran under {interpreter_in_words(change)}; if a package is missing, install it there."]


def _about_missing_file(change: Change, failure: Failure) -> list[str]:
    repository = change.repository
    if not repository.commits_only:
        return []
    untracked = split_paths(git(repository.top, "ls-files", "-z", "--others", "--exclude-standard"))
    for path in (*change.trees.uncommitted_package_data, *untracked):
        if re.search(rf"[/']{re.escape(basename(path))}[/']", failure.message):
            return [f"{path} is not in the commit, so the tests ran without it. If they need it, commit it."]
    return []


def _as_old_failure(violation: Violation, result: Result) -> Violation:
    steps = (
        f"This change did not cause it. `{_rerun(result)}` shows the failure.",
        "Fix it, or have a person record it by running `goalgate baseline` on the base branch.",
    )
    return violation._replace(message=f"{violation.message} (it also fails on the base)", remediation=steps)


def interpreter_note(change: Change) -> list[str]:
    return [f"the tests ran under {interpreter_in_words(change)}"] if has_tests(change) else []


def _cut_short(change: Change, run: Run) -> Violation:
    message = f"pytest {run.cut_short}"
    steps = ["Remove whatever hangs or ends the run: an endless wait, an exit in a test or conftest.py, or an option."]
    steps += [f"Its last output: {last}" for last in [run.finished.tail(1)[:300]] if last and not run.finished.stopped]
    if stuck := [result for result in run.results if result.status == UNFINISHED]:
        return at_failure(change, stuck[0], f"{message}, during {label(stuck[0])}", steps)._replace(symbol=WHOLE_SUITE)
    return located(change.project, settings_file(change), 1, WHOLE_SUITE, message, steps)
