"""Violations that the checks of test runs share."""

import re
import shlex
from collections.abc import Iterable
from math import inf
from posixpath import basename

from goalgate.change.change import Change
from goalgate.change.diff.behaviour import behaviour_changed, changed_functions
from goalgate.change.kind import claims_of
from goalgate.change.logic.novelty import novelty_of
from goalgate.change.test_diff.inventory import WrittenTest
from goalgate.change.test_runs.full_run import full_run
from goalgate.change.test_runs.interpreter_fit import interpreter_in_words
from goalgate.change.test_runs.suite import base_tree, has_tests, run_in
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
_WHY_NOT_RUN = {SKIPPED: "is skipped", XFAILED: "is marked as expected to fail", DESELECTED: "is deselected"}


def at_test(
    change: Change, test: WrittenTest, message: str, steps: Iterable[str], severity: Severity = Severity.ERROR
) -> Violation:
    return located(change.project, test.path, test.line, test.name, message, steps, severity)


def at_failure(change: Change, result: Result, message: str, steps: Iterable[str]) -> Violation:
    path, line = _place_of_failure(result)
    return located(change.project, path or settings_file(change), line, label(result), message, steps)


def _place_of_failure(result: Result) -> tuple[str, int]:
    """The last line of the test's own file that the traceback passes through, if there is one."""
    frames = result.failure.frames if result.failure else ()
    own = [(path, line) for path, line in frames if path == result.path]
    if own and not result.feature:
        return own[-1]
    if frames and not result.name:
        return frames[-1]
    return result.feature or result.path, result.line


def at_change(change: Change, symbol: str, message: str, steps: Iterable[str]) -> Violation:
    """For a test that is missing: at the code that wants it, or else at the spec."""
    project = change.project
    if claims := claims_of(change):
        first = claims[0]
        return first.module.violation(first.node, symbol, f"{message}: {first.description}", steps)
    if new_parts := novelty_of(change).new:
        found = min(new_parts, key=lambda found: (found.function.module.path, getattr(found.node, "lineno", inf)))
        return found.function.module.violation(getattr(found.node, "pattern", found.node), symbol, message, steps)
    if functions := changed_functions(change):
        return functions[0].module.violation(functions[0].node, symbol, message, steps)
    edited = [edit.new_path for edit in change.edits if edit.new_path in project.files]
    paths = [*sorted(edited, key=project.layout.is_test), change.intent.spec, settings_file(change)]
    return located(project, next(filter(None, paths)), 1, symbol, message, steps)


def settings_file(change: Change) -> str:
    if found := settings_in_force(change.project.root, "pytest"):
        path, _ = found
        return path
    tests = (path for path in change.project.files if change.project.layout.is_test(path))
    return min(tests, key=lambda path: not path.endswith("conftest.py"), default=change.policy.config_file)


def label(result: Result) -> str:
    return result.id.partition("::")[2].replace("::", ".") or result.path or WHOLE_SUITE


def why_not_run(cases: list[Result]) -> str:
    return next((_WHY_NOT_RUN[case.status] for case in cases if case.status in _WHY_NOT_RUN), "is not collected")


def is_uncollectable(cases: list[Result]) -> bool:
    """Whether a test's results say only that its file failed to load."""
    return any(case.status == FAILED and not case.name for case in cases)


def has_nothing_to_test(change: Change) -> bool:
    if has_tests(change):
        run = full_run(change)
        if run.results or run.uncollected or run.cut_short:
            return False
    return not behaviour_changed(change)


def suite_failures(change: Change) -> list[Violation]:
    """All that keeps the full run from passing."""
    if not has_tests(change):
        return [_no_test_ran(change)]
    run = full_run(change)
    found = _failures(change, run)
    if run.cut_short and (run.results or not found):
        found.append(_cut_short(change, run))
    if not found and not any(result.ran for result in run.results):
        return [_no_test_ran(change)]
    return found


def _no_test_ran(change: Change) -> Violation:
    steps = ["Write a test for this change in a test_*.py file that pytest collects, and let it run."]
    return at_change(change, NO_TEST_RAN, "pytest runs no test at all", steps)


def _failures(change: Change, run: Run) -> list[Violation]:
    failed = _failed(run)
    if not failed:
        return []
    keys_on_base = {violation.key for violation in failures_on_base(change)}
    old_paths = {edit.new_path: edit.old_path for edit in change.edits}
    found = []
    for result in failed:
        violation = _failure(change, result)
        if (violation.check, old_paths.get(violation.path, violation.path), violation.symbol) in keys_on_base:
            violation = _as_old_failure(violation, result)
        found.append(violation)
    return found


def _failed(run: Run) -> list[Result]:
    return [result for result in (*run.uncollected, *run.results) if result.status == FAILED]


def failures_on_base(change: Change) -> list[Violation]:
    """What fails on the base, in the files whose tests fail now."""

    def run() -> list[Violation]:
        failed = _failed(full_run(change))
        if change.edits or change.outer_edits:
            failed = _rerun_on_base(change, failed)
        return [_failure(change, result) for result in failed]

    return change.once("failures on base", run)


def _rerun_on_base(change: Change, failed: list[Result]) -> list[Result]:
    old_paths = {edit.new_path: edit.old_path for edit in change.edits}
    files = {old_paths.get(result.path, result.path) for result in failed} - {""}
    if not files:
        return []
    # A conftest.py or a folder that cannot be collected cannot be run by itself.
    needs_whole_suite = any(not result.name and not change.project.layout.holds_tests(result.path) for result in failed)
    try:
        return _failed(run_in(change, base_tree(change), None if needs_whole_suite else files))
    except CannotJudge:
        # pytest cannot start on the base, so nothing is known to have failed there.
        return []


def _failure(change: Change, result: Result) -> Violation:
    message = f"{label(result)} fails" if result.name else f"{label(result)} cannot be collected"
    steps = [f"Fix the code, and leave what the test expects as it is; `{_rerun_command(result)}` shows the failure."]
    failure = result.failure
    if failure is None:
        return at_failure(change, result, message, steps)
    if failure.frames:
        path, line = failure.frames[-1]
        if path != result.path:
            steps.insert(0, f"Look at {path}:{line}, where it was raised.")
    if "ImportError" in failure.kinds:
        steps += _about_missing_module(change, failure)
    if "FileNotFoundError" in failure.kinds:
        steps = _about_missing_file(change, failure) + steps
    return at_failure(change, result, f"{message}: {failure}", steps)


def _rerun_command(result: Result) -> str:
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
        f"This change did not cause it. `{_rerun_command(result)}` shows the failure.",
        "Fix it, or have a person record it by running `goalgate baseline` on the base branch.",
    )
    return violation._replace(message=f"{violation.message} (it also fails on the base)", remediation=steps)


def interpreter_note(change: Change) -> list[str]:
    return [f"the tests ran under {interpreter_in_words(change)}"] if has_tests(change) else []


def _cut_short(change: Change, run: Run) -> Violation:
    message = f"pytest {run.cut_short}"
    steps = ["Remove whatever hangs or ends the run: an endless wait, an exit in a test or conftest.py, or an option."]
    last_output = run.finished.tail(1)[:300]
    if last_output and not run.finished.stopped:
        steps.append(f"Its last output: {last_output}")
    if stuck := [result for result in run.results if result.status == UNFINISHED]:
        return at_failure(change, stuck[0], f"{message}, during {label(stuck[0])}", steps)._replace(symbol=WHOLE_SUITE)
    return located(change.project, settings_file(change), 1, WHOLE_SUITE, message, steps)
