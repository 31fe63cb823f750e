"""The part of `tests-not-weakened` that compares which tests run with which used to."""

from collections.abc import Iterator
from fnmatch import fnmatchcase
from posixpath import basename

from goalgate.change.change import Change
from goalgate.change.test_diff.expectations import deleted_words, values_in, words_in
from goalgate.change.test_diff.inventory import Written, changed_tests, written_in
from goalgate.change.test_diff.lost_tests import Succession
from goalgate.change.test_diff.pytest_setup import selection_changed, setup_changed
from goalgate.change.test_runs.red_run import RedRun
from goalgate.change.test_runs.suite import base_tree, full_run, has_tests, run_in
from goalgate.checks.proof.run_findings import fate, settings_file
from goalgate.checks.proof.tests_not_weakened import weakened_doctests
from goalgate.checks.tools.tool_findings import located
from goalgate.config.tool_settings import settings_in_force, test_naming
from goalgate.core.violation import Violation
from goalgate.runners.tools.pytest_run import FAILED, Result

_LET_IT_RUN = "Take away whatever keeps it from running, and fix the code until it passes."
_RESTORE = "Restore it. A test may go only with the code that it tested, or for one that expects the same."
_KEEP = "If the behaviour is meant to change, update what it expects, and keep either its name or its inputs."


def since_base_and_red(change: Change, succession: Succession, earlier: RedRun | None) -> Iterator[Violation]:
    if has_tests(change) and (cut_short := full_run(change).cut_short):
        # Which tests are missing cannot be told from half a run.
        message = f"pytest {cut_short}, so tests that ran on the base may not run now"
        yield located(change.project, settings_file(change), 1, "the test suite", message, [_LET_IT_RUN])
        return
    yield from _since_base(change, succession)
    yield from _since_red(change, succession, earlier) if earlier else ()


def _cases(change: Change, key: str, files: tuple[str, ...]) -> list[Result]:
    return full_run(change).cases_of(key, files) if has_tests(change) else []


def _is_uncollectable(cases: list[Result]) -> bool:
    return any(case.status == FAILED and not case.name for case in cases)


def _suspect_files(change: Change, succession: Succession) -> set[str] | None:
    """The base's files in which a test may have stopped running; None for all of them."""
    layout = change.project.layout
    if is_all := setup_changed(change):
        layout = layout._replace(test_files=test_naming(change.files_at(change.base))["python_files"])
    files = set(filter(layout.holds_tests, change.repository.paths(change.base)))
    if is_all and (files or change.repository.files_holding(change.base, [">>>"])):
        return None
    results = full_run(change).results if has_tests(change) else []
    doctests = weakened_doctests.files_with_edited_doctests(change) if _runs_doctests(change) else set()
    suspect = (files - {result.path for result in results}) | {result.path for result in results if not result.ran}
    for old in succession.before.values():
        now = succession.now.get(old.key)
        if not now or now.shape != old.shape or not _cases(change, old.key, ()):
            suspect.update(old.files)
    return (suspect & files) | doctests


def _runs_doctests(change: Change) -> bool:
    """pytest collects those in test*.txt unasked, and others where its settings say so."""
    is_text = any(fnmatchcase(basename(edit.old_path), "test*.txt") for edit in change.edits)
    return is_text or "doctest" in ascii(settings_in_force(change.project.root, "pytest"))


def _since_base(change: Change, succession: Succession) -> Iterator[Violation]:
    if (files := _suspect_files(change, succession)) == set():
        return
    run = run_in(change, base_tree(change), files)
    by_key: dict[str, list[Result]] = {}
    for result in run.results:
        if not result.examples:
            by_key.setdefault(result.key, []).append(result)
    yield from weakened_doctests.since_base(change, run.results)
    for key, before in by_key.items():
        if not any(case.ran for case in before):
            continue
        if not (old := succession.before.get(key)):
            yield from _unwritten(change, succession, before)
        elif heir := succession.heir(old):
            yield from _inherited_by(change, succession, old, heir, before)
        else:
            yield from _removed(change, succession, old)
    # Where the base cannot be run here, as after a library is dropped, its written tests are taken to have run.
    for old in succession.before.values():
        cases = run.cases_of(old.key, old.files)
        is_unknown = _is_uncollectable(cases) or (run.cut_short and not any(case.ran for case in cases))
        if old.function and is_unknown and not succession.heir(old):
            yield from _removed(change, succession, old)


def _inherited_by(
    change: Change, succession: Succession, old: Written, heir: Written, before: list[Result]
) -> Iterator[Violation]:
    now = _cases(change, heir.key, heir.files)
    problem = _silence(before, now)
    if not problem and (old.shape != heir.shape or selection_changed(change)):
        problem = _lost_cases(before, now)
        problem = "" if problem and _cases_may_go(change, succession, old, heir) else problem
    if problem:
        yield located(change.project, heir.path, heir.line, heir.name, f"{heir.name} {problem}", [_LET_IT_RUN])


def _unwritten(change: Change, succession: Succession, before: list[Result]) -> Iterator[Violation]:
    """For a test in a file that the change leaves alone, or one that is inherited or generated."""
    first = before[0]
    now = _cases(change, first.key, (first.path,))
    # What a plugin collects from a source file, such as a lint of it, comes and goes with the file.
    is_in_source = not change.project.layout.is_test(first.path) and not selection_changed(change)
    origins = [succession.before[alias] for alias in first.aliases if alias in succession.before]
    if not now and (is_in_source or any(_has_moved_on(succession, origin) for origin in origins)):
        return
    if problem := _silence(before, now) or (_lost_cases(before, now) if selection_changed(change) else ""):
        path, name = first.feature or first.path, first.scenario or first.name
        yield located(change.project, path, first.line, name, f"{name} {problem}", [_LET_IT_RUN])


def _has_moved_on(succession: Succession, old: Written) -> bool:
    heir = succession.heir(old)
    return heir.key != old.key if heir else succession.went_with_its_code(old)


def _silence(before: list[Result], now: list[Result]) -> str:
    if _is_uncollectable(now):
        # That is a failure, for `tests-passing` to report.
        return ""
    ran_before, ran = (sum(case.ran for case in side) for side in (before, now))
    is_silenced = not ran or (ran < ran_before and len(now) - ran > len(before) - ran_before)
    return f"ran on the base, and {fate(now)} now" if is_silenced else ""


def _lost_cases(before: list[Result], now: list[Result]) -> str:
    was, kept = ([case.id.partition("[")[2] for case in side if case.ran] for side in (before, now))
    lost = [f"[{label}" for label in was if label and label not in kept]
    is_fewer = lost and len(kept) < len(was) and not _is_uncollectable(now)
    return f"has lost cases: {', '.join(lost[:5])}" if is_fewer else ""


def _cases_may_go(change: Change, succession: Succession, old: Written, heir: Written) -> bool:
    """They may go with their code, to another test, or with a deliberate change of behaviour."""
    if (words_in(old.code) - words_in(heir.code)) & deleted_words(change):
        return True
    others = [code for test in changed_tests(change) if test.key != heir.key for code in test.code]
    if (lost := values_in(old.code) - values_in(heir.code)) and lost <= values_in(others):
        return True
    return succession.is_red_on_base(heir) and bool(succession.fails_now(old))


def _removed(change: Change, succession: Succession, old: Written) -> Iterator[Violation]:
    if _is_uncollectable(_cases(change, old.key, old.files)) or succession.went_with_its_code(old):
        return
    if not any(case.ran for test in succession.replacements(old) for case in _cases(change, test.key, test.files)):
        message = f"{old.name} ran on the base, and has been removed"
        yield located(change.project_at(change.base), old.path, old.line, old.name, message, [_RESTORE, _KEEP])


def _since_red(change: Change, succession: Succession, earlier: RedRun) -> Iterator[Violation]:
    now = {test.key: test for test in written_in(change, change.tree, (pin.path for pin in earlier.pins))}
    for pin in earlier.pins:
        test, name = now.get(pin.key), pin.key.partition("::")[2]
        cases = _cases(change, pin.key, test.files if test else (pin.path,))
        ran = sum(case.ran for case in cases)
        if _is_uncollectable(cases) or ran >= pin.cases_run:
            continue
        old = next((each for each in written_in(change, earlier.tree, [pin.path]) if each.key == pin.key), None)
        if test and not ran:
            message = f"{name} ran at the red run, and {fate(cases)} now"
            yield located(change.project, test.path, test.line, name, message, [_LET_IT_RUN])
        elif test and old and old.shape != test.shape:
            message = f"{name} had {pin.cases_run} cases at the red run, and runs only {ran} now"
            yield located(change.project, test.path, test.line, name, message, ["Restore them, and make them pass."])
        elif not (test or pin.key in succession.before or (old and not pin.is_red and succession.restatements(old))):
            message, line = f"{name} ran at the red run, and has been removed", old.line if old else 1
            yield located(change.project_at(earlier.tree), pin.path, line, name, message, [_RESTORE])
