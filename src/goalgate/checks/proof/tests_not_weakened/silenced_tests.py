"""Compares which tests run with which used to."""

from collections.abc import Iterator
from fnmatch import fnmatchcase
from posixpath import basename

from goalgate.change.change import Change
from goalgate.change.reverts import reverted_commit
from goalgate.change.test_diff.inventory import WrittenTest, changed_tests, written_in
from goalgate.change.test_diff.pytest_setup import edited_plugins, selection_changed, settings_before, settings_now
from goalgate.change.test_diff.vocabulary import deleted_words, words_in
from goalgate.change.test_runs.full_run import full_run
from goalgate.change.test_runs.red_run import RecordedTest, RedRun
from goalgate.change.test_runs.suite import base_tree, has_tests, run_in
from goalgate.checks.proof.run_findings import at_test, is_uncollectable, settings_file, why_not_run
from goalgate.checks.proof.tests_not_weakened import weakened_doctests
from goalgate.checks.proof.tests_not_weakened.comparing import counted_values_in, values_in
from goalgate.checks.proof.tests_not_weakened.successors import Successors
from goalgate.checks.tools.tool_findings import located
from goalgate.config.tool_settings import settings_in_force, test_naming
from goalgate.core.violation import Violation
from goalgate.runners.tools.pytest_run import Result, Run

_LET_IT_RUN = "Take away whatever keeps it from running, and fix the code until it passes."
_RESTORE = "Restore it. A test may go only with the code that it tested, or for one that expects the same."
_KEEP = "If the behaviour is meant to change, update what it expects, and keep either its name or its inputs."


def since_base_and_red_run(change: Change, successors: Successors, earlier: RedRun | None) -> Iterator[Violation]:
    if has_tests(change) and (cut_short := full_run(change).cut_short):
        # Which tests are missing cannot be told from half a run.
        message = f"pytest {cut_short}, so tests that ran on the base may not run now"
        yield located(change.project, settings_file(change), 1, "the test suite", message, [_LET_IT_RUN])
        return
    yield from _since_base(change, successors)
    if earlier:
        yield from _since_red_run(change, successors, earlier)


def _cases_now(change: Change, key: str, files: tuple[str, ...]) -> list[Result]:
    return full_run(change).cases_of(key, files) if has_tests(change) else []


def _count_run(cases: list[Result]) -> int:
    return sum(case.ran for case in cases)


def _since_base(change: Change, successors: Successors) -> Iterator[Violation]:
    files = _suspect_files(change, successors)
    if files is not None and not files:
        return
    on_base = run_in(change, base_tree(change), files)
    yield from weakened_doctests.since_base(change, on_base.results)
    for key, before in _cases_by_test(on_base).items():
        if not _count_run(before):
            continue
        old = successors.before.get(key)
        if old is None:
            yield from _compare_unedited(change, successors, before)
        elif successor := successors.successor_of(old):
            yield from _compare_with_successor(change, successors, old, successor, before)
        else:
            yield from _report_removed(change, successors, old)
    # Where the base cannot be run here, as after a library is dropped, its written tests are taken to have run.
    for old in successors.before.values():
        if old.function and _could_not_run(on_base, old) and not successors.successor_of(old):
            yield from _report_removed(change, successors, old)


def _cases_by_test(run: Run) -> dict[str, list[Result]]:
    """Doctests are left out."""
    by_key: dict[str, list[Result]] = {}
    for result in run.results:
        if not result.examples:
            by_key.setdefault(result.key, []).append(result)
    return by_key


def _could_not_run(run: Run, test: WrittenTest) -> bool:
    cases = run.cases_of(test.key, test.files)
    return is_uncollectable(cases) or bool(run.cut_short and not _count_run(cases))


def _suspect_files(change: Change, successors: Successors) -> set[str] | None:
    """The base's files in which a test may have stopped running; None for all of them."""
    layout = change.project.layout
    # A conftest.py, a plugin or pytest's settings may bear on any test.
    setup_changed = bool(edited_plugins(change)) or settings_before(change) != settings_now(change)
    if setup_changed:
        layout = layout._replace(test_files=test_naming(change.files_at(change.base))["python_files"])
    files = set(filter(layout.holds_tests, change.repository.paths(change.base)))
    if setup_changed and (files or change.repository.files_holding(change.base, [">>>"])):
        return None
    suspect = _not_fully_run(change, files)
    for old in successors.before.values():
        now = successors.now.get(old.key)
        if not now or now.shape != old.shape or not _cases_now(change, old.key, ()):
            suspect.update(old.files)
    return (suspect & files) | _edited_doctest_files(change)


def _not_fully_run(change: Change, files: set[str]) -> set[str]:
    results = full_run(change).results if has_tests(change) else []
    not_collected = files - {result.path for result in results}
    return not_collected | {result.path for result in results if not result.ran}


def _edited_doctest_files(change: Change) -> set[str]:
    """pytest collects the doctests in test*.txt unasked, and others where its settings say so."""
    edits_text_doctests = any(fnmatchcase(basename(edit.old_path), "test*.txt") for edit in change.edits)
    if edits_text_doctests or "doctest" in ascii(settings_in_force(change.project.root, "pytest")):
        return weakened_doctests.files_with_edited_doctests(change)
    return set()


def _compare_with_successor(
    change: Change, successors: Successors, old: WrittenTest, test: WrittenTest, before: list[Result]
) -> Iterator[Violation]:
    now = _cases_now(change, test.key, test.files)
    if problem := _stopped_running(before, now):
        yield at_test(change, test, f"{test.name} {problem}", [_LET_IT_RUN])
    elif old.shape != test.shape or selection_changed(change):
        problem = _lost_cases(before, now)
        if problem and not _cases_may_go(change, successors, old, test):
            yield at_test(change, test, f"{test.name} {problem}", [_LET_IT_RUN])


def _compare_unedited(change: Change, successors: Successors, before: list[Result]) -> Iterator[Violation]:
    """For a test in a file that the change leaves alone, or one that is inherited or generated."""
    first = before[0]
    now = _cases_now(change, first.key, (first.path,))
    if not now and _may_vanish(change, successors, first):
        return
    problem = _stopped_running(before, now)
    if not problem and selection_changed(change):
        problem = _lost_cases(before, now)
    if problem:
        path, name = first.feature or first.path, first.scenario or first.name
        yield located(change.project, path, first.line, name, f"{name} {problem}", [_LET_IT_RUN])


def _may_vanish(change: Change, successors: Successors, case: Result) -> bool:
    # What a plugin collects from a source file, such as a lint of it, comes and goes with the file.
    if not change.project.layout.is_test(case.path) and not selection_changed(change):
        return True
    origins = [successors.before[alias] for alias in case.aliases if alias in successors.before]
    return any(_moved_or_went_with_its_code(successors, origin) for origin in origins)


def _moved_or_went_with_its_code(successors: Successors, old: WrittenTest) -> bool:
    successor = successors.successor_of(old)
    return successor.key != old.key if successor else successors.went_with_its_code(old)


def _stopped_running(before: list[Result], now: list[Result]) -> str:
    if is_uncollectable(now):
        # That is a failure, for `tests-passing` to report.
        return ""
    ran_before, ran_now = _count_run(before), _count_run(now)
    skips_more = len(now) - ran_now > len(before) - ran_before
    if not ran_now or (ran_now < ran_before and skips_more):
        return f"ran on the base, and {why_not_run(now)} now"
    return ""


def _lost_cases(before: list[Result], now: list[Result]) -> str:
    ids_before, ids_now = _parameter_ids(before), _parameter_ids(now)
    lost = [f"[{label}" for label in ids_before if label and label not in ids_now]
    if lost and len(ids_now) < len(ids_before) and not is_uncollectable(now):
        return f"has lost cases: {', '.join(lost[:5])}"
    return ""


def _parameter_ids(cases: list[Result]) -> list[str]:
    """For each case that ran, what follows the `[` in its id."""
    return [case.id.partition("[")[2] for case in cases if case.ran]


def _cases_may_go(change: Change, successors: Successors, old: WrittenTest, test: WrittenTest) -> bool:
    """They may go with their code, to another test, or with a deliberate change of behaviour."""
    if (words_in(old.code) - words_in(test.code)) & deleted_words(change) or reverted_commit(change):
        return True
    lost_values = set(counted_values_in(old.code) - counted_values_in(test.code))
    others = [other for other in changed_tests(change) if other.key != test.key]
    if lost_values and lost_values <= values_in(node for other in others for node in other.code):
        return True
    return successors.fails_on_base(test) and bool(successors.broken_cases(old))


def _report_removed(change: Change, successors: Successors, old: WrittenTest) -> Iterator[Violation]:
    if is_uncollectable(_cases_now(change, old.key, old.files)) or successors.went_with_its_code(old):
        return
    if not any(_count_run(_cases_now(change, test.key, test.files)) for test in successors.replacements(old)):
        message = f"{old.name} ran on the base, and has been removed"
        yield located(change.project_at(change.base), old.path, old.line, old.name, message, [_RESTORE, _KEEP])


def _since_red_run(change: Change, successors: Successors, earlier: RedRun) -> Iterator[Violation]:
    for recorded in earlier.tests:
        test = _as_written_in(change, change.tree, recorded)
        cases = _cases_now(change, recorded.key, test.files if test else (recorded.path,))
        ran = _count_run(cases)
        if is_uncollectable(cases) or ran >= recorded.cases_run:
            continue
        old = _as_written_in(change, earlier.tree, recorded)
        if test is None:
            yield from _report_removed_since_red_run(change, successors, earlier, recorded, old)
        elif not ran:
            message = f"{test.name} ran when the new tests first failed, and {why_not_run(cases)} now"
            yield at_test(change, test, message, [_LET_IT_RUN])
        elif old and old.shape != test.shape:
            had = f"had {recorded.cases_run} cases when the new tests first failed"
            message = f"{test.name} {had}, and runs only {ran} now"
            yield at_test(change, test, message, ["Restore them, and make them pass."])


def _as_written_in(change: Change, tree: str, recorded: RecordedTest) -> WrittenTest | None:
    return {test.key: test for test in written_in(change, tree, [recorded.path])}.get(recorded.key)


def _report_removed_since_red_run(
    change: Change, successors: Successors, earlier: RedRun, recorded: RecordedTest, old: WrittenTest | None
) -> Iterator[Violation]:
    if recorded.key in successors.before:
        # The comparison with the base covers it.
        return
    if old and not recorded.is_red and successors.restatements(old):
        return
    message = f"{recorded.name} ran when the new tests first failed, and has been removed"
    line = old.line if old else 1
    yield located(change.project_at(earlier.tree), recorded.path, line, recorded.name, message, [_RESTORE])
