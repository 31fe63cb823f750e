"""No test has been removed, skipped, deselected or stripped, since the base or since the red run.

The quickest way to a green run is to silence what fails. A test that ran on the base and does not run now is an error,
whatever keeps it from running: a marker, a fixture, a conftest.py or a setting. So are dropped cases of a parametrised
test, assertions taken out or made vaguer, and a new hook that restates outcomes.

Renaming, moving, splitting or merging tests is fine. So is removing a test together with the code that it tested, and
a deliberate change of behaviour, whose updated test fails on the base's source.
"""

from collections.abc import Iterator

from goalgate.change.change import Change, Outcome, is_prose
from goalgate.change.expectations import deleted_words, values_in, words_in
from goalgate.change.inventory import Written, changed_tests, written_in
from goalgate.change.lost_tests import Succession
from goalgate.change.outcome_hooks import tamperings
from goalgate.change.suite import full_run, has_tests, run_in, scratch_tree, setup_changed
from goalgate.change.support import spelled
from goalgate.change.trial import RedRun, red_run
from goalgate.checks import weakened_assertions
from goalgate.checks.run_findings import fate, settings_file
from goalgate.checks.tool_findings import located
from goalgate.config.policy import Options
from goalgate.config.tool_settings import test_naming
from goalgate.core.violation import Violation
from goalgate.runners.pytest_run import FAILED, Result

_LET_IT_RUN = "Take away whatever keeps it from running, and mend the code until it passes."
_RESTORE = "Restore it. A test may go only with the code that it tested, or for one that expects the same."


def check_change(change: Change, options: Options) -> Outcome:
    earlier = red_run(change)
    if not earlier and all(is_prose(edit.path) for edit in change.edits):
        return Outcome()
    succession = Succession(change)
    found = [*_new_hooks(change), *weakened_assertions.since_base(change, succession)]
    found += weakened_assertions.in_helpers(change)
    if has_tests(change.project) and (cut_short := full_run(change).cut_short):
        # Which tests are missing cannot be told from half a run.
        message = f"pytest {cut_short}, so tests that ran on the base may not run now"
        found.append(located(change.project, settings_file(change), 1, "the test suite", message, [_LET_IT_RUN]))
    else:
        found += _lost_since_base(change, succession)
        found += _lost_since_red(change, succession, earlier) if earlier else ()
    found += weakened_assertions.since_red(change, earlier) if earlier else ()
    # One finding for each test is enough, and an error goes before a warning.
    ranked = sorted(found, key=lambda violation: violation.severity)
    return Outcome(list({(violation.path, violation.symbol): violation for violation in ranked[::-1]}.values()))


def _new_hooks(change: Change) -> Iterator[Violation]:
    for edit in change.edits:
        if edit.new_path in change.project.files:
            module = change.project.module(edit.new_path)
            for node, hook, does in tamperings(module):
                old = tamperings(change.project_at(change.base).module(edit.old_path))
                if (spelled(node), hook) not in [(spelled(each), name) for each, name, _ in old]:
                    steps = [f"Remove this from {hook}, and mend what fails."]
                    yield module.violation(node, hook, f"pytest is set up to hide outcomes: {hook} {does}", steps)


def _cases(change: Change, key: str, files: tuple[str, ...]) -> list[Result]:
    return full_run(change).cases_of(key, files) if has_tests(change.project) else []


def _is_broken(change: Change, path: str) -> bool:
    """A file that cannot be collected is for `tests-passing` to report."""
    return any(case.status == FAILED for case in _cases(change, "", (path,)))


def _suspect_files(change: Change, succession: Succession) -> set[str] | None:
    """The base's files in which a test may have stopped running; None for all of them."""
    if setup_changed(change):
        return None
    results = full_run(change).results if has_tests(change.project) else []
    files = {path for path in change.repository.paths(change.base) if change.project.layout.holds_tests(path)}
    suspect = (files - {result.path for result in results}) | {result.path for result in results if not result.ran}
    for old in succession.before.values():
        now = succession.now.get(old.key)
        if not now or now.shape != old.shape or (old.function and not _cases(change, old.key, ())):
            suspect.update(old.files)
    return suspect & files


def _lost_since_base(change: Change, succession: Succession) -> Iterator[Violation]:
    files = _suspect_files(change, succession)
    if files == set():
        return
    layout = change.project.layout._replace(test_files=test_naming(change.files_at(change.base))["python_files"])
    if not any(map(layout.holds_tests, change.repository.paths(change.base))):
        return
    run = run_in(change, scratch_tree(change, change.base, change.base), files)
    by_key: dict[str, list[Result]] = {}
    for result in run.results:
        by_key.setdefault(result.key, []).append(result)
    for key, cases in by_key.items():
        if any(case.ran for case in cases):
            yield from _compare(change, succession, key, cases)
    # Where the base cannot be run here, as after a library is dropped, its written tests are taken to have run.
    for old in succession.before.values():
        cases = run.cases_of(old.key, old.files)
        is_unknown = any(case.status == FAILED and not case.name for case in cases) or (run.cut_short and not cases)
        if old.function and is_unknown and not succession.heir(old):
            yield from _removed(change, succession, old)


def _compare(change: Change, succession: Succession, key: str, before: list[Result]) -> Iterator[Violation]:
    first = before[0]
    old = succession.before.get(key)
    heir = succession.heir(old) if old else _inheriting(succession, first)
    if old and not heir:
        yield from _removed(change, succession, old)
        return
    cases = _cases(change, heir.key, heir.files) if heir else _cases(change, key, (first.path,))
    origin = next((succession.before[alias] for alias in first.aliases if alias in succession.before), None)
    if not old and not cases and origin and _is_accounted_for(succession, first):
        return
    path, line = (heir.path, heir.line) if heir else (first.feature or first.path, first.line)
    name = heir.name if heir and old else first.scenario or first.name
    ran_before, ran = ([case for case in side if case.ran] for side in (before, cases))
    silenced = len(cases) - len(ran) > len(before) - len(ran_before)
    if any(case.status == FAILED and not case.name for case in cases):
        return
    if not cases and not (old or origin or _still_written(change, first)):
        return
    if not ran or (silenced and len(ran) < len(ran_before)):
        yield located(change.project, path, line, name, f"{name} ran on the base, and {fate(cases)} now", [_LET_IT_RUN])
    elif len(ran) < len(ran_before) and (setup_changed(change) or (old and heir and old.shape != heir.shape)):
        if dropped := _dropped_cases(change, succession, old, heir, ran_before, ran):
            message = f"since the base, {name} has lost cases: {', '.join(dropped[:5])}"
            yield located(change.project, path, line, name, message, ["Restore them, and make them pass."])


def _inheriting(succession: Succession, result: Result) -> Written | None:
    """The class that an inherited test belongs to now, if that class was renamed or moved."""
    owner = succession.before.get(f"{result.path}::{result.name.rpartition('.')[0]}")
    heir = owner and succession.heir(owner)
    return heir if owner and heir and heir.key != owner.key else None


def _is_accounted_for(succession: Succession, result: Result) -> bool:
    """Whether an inherited test's method or class was renamed, or went with its code."""
    for old in (succession.before[alias] for alias in result.aliases if alias in succession.before):
        heir = succession.heir(old)
        if (heir and heir.key != old.key) or (not heir and succession.went_with_its_code(old)):
            return True
    return False


def _still_written(change: Change, result: Result) -> bool:
    """False for what pytest makes of source files, such as doctests, which come and go with their functions."""
    return change.project.layout.is_test(result.path) or setup_changed(change)


def _dropped_cases(
    change: Change,
    succession: Succession,
    old: Written | None,
    heir: Written | None,
    before: list[Result],
    now: list[Result],
) -> list[str]:
    """Not those that moved to another test, went with their code, or changed with the behaviour."""
    if old and heir:
        gone = words_in(old.code) - words_in(heir.code)
        if gone & deleted_words(change) or (succession.is_red_on_base(heir) and succession.fails_now(old)):
            return []
        others = [code for test in changed_tests(change) if test.key != heir.key for code in test.code]
        if (lost := values_in(old.code) - values_in(heir.code)) and lost <= values_in(others):
            return []
    kept = {case.id.partition("[")[2] for case in now}
    return [f"[{label}" for case in before if (label := case.id.partition("[")[2]) not in kept]


def _removed(change: Change, succession: Succession, old: Written) -> Iterator[Violation]:
    if old.path.endswith(".py") and _is_broken(change, old.path):
        return
    running = [t for t in succession.replacements(old) if any(case.ran for case in _cases(change, t.key, t.files))]
    if not running and not succession.went_with_its_code(old):
        message = f"{old.name} ran on the base, and has been removed"
        violation = located(change.project_at(change.base), old.path, old.line, old.name, message, [_RESTORE])
        yield violation


def _lost_since_red(change: Change, succession: Succession, earlier: RedRun) -> Iterator[Violation]:
    paths = [pin.path for pin in earlier.pins]
    now = {test.key: test for test in written_in(change, change.tree, paths)}
    for pin in earlier.pins:
        test, name = now.get(pin.key), pin.key.partition("::")[2]
        cases = _cases(change, pin.key, test.files if test else (pin.path,))
        if any(case.ran for case in cases):
            continue
        if test:
            message = f"{name} ran at the red run, and {fate(cases)} now"
            yield located(change.project, test.path, test.line, name, message, [_LET_IT_RUN])
        elif pin.key not in succession.before:
            old = next((each for each in written_in(change, earlier.tree, [pin.path]) if each.key == pin.key), None)
            if pin.is_red or not (old and succession.replacements(old)):
                message = f"{name} ran at the red run, and has been removed"
                yield located(
                    change.project_at(earlier.tree), pin.path, old.line if old else 1, name, message, [_RESTORE]
                )
