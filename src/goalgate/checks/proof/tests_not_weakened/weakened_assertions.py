"""Compares what a test asserts with what it used to."""

import ast
from collections.abc import Iterator, Sequence

from goalgate.change.change import Change
from goalgate.change.diff.normal_form import normalised_text
from goalgate.change.kind import only_takes_away
from goalgate.change.test_diff.inventory import WrittenTest, changed_tests, written_in
from goalgate.change.test_diff.vocabulary import deleted_words, nodes_in, words_in
from goalgate.change.test_runs.red_run import RedRun
from goalgate.checks.proof.run_findings import at_test
from goalgate.checks.proof.tests_not_weakened.bent_tests import IF_DELIBERATE, bent_to_pass
from goalgate.checks.proof.tests_not_weakened.comparing import (
    conditional,
    count_accepted_errors,
    count_bypasses,
    is_looser,
    keeps_values,
    patched_in,
    still_meaningful,
    without,
)
from goalgate.checks.proof.tests_not_weakened.successors import Successors
from goalgate.core.violation import Severity, Violation
from goalgate.source.syntax.nodes import FunctionNode
from goalgate.source.testcode.assertion_kinds import claim

_IF_MISTAKEN = "If it was mistaken, put one as exact in its place."


def since_base(change: Change, successors: Successors) -> Iterator[Violation]:
    for old in successors.altered:
        test = successors.successor_of(old)
        if test and (violation := _compare_with_base(change, successors, old, test)):
            yield violation


def _compare_with_base(change: Change, successors: Successors, old: WrittenTest, test: WrittenTest) -> Violation | None:
    if not (old.function and test.function):
        return None
    if change.intent.is_refactor and successors.is_contradicted(old) and not successors.went_with_its_code(old):
        message = f"what {test.name} expected on the base no longer holds, so this change is no refactor"
        steps = ["Restore the test, and fix the code.", "If behaviour is meant to change, use the `tdd` workflow."]
        return at_test(change, test, message, steps)
    gained = without(test.assertions, old.assertions)
    if not gained and _loses_only_what_is_removed(change, successors, old, test):
        return None
    lost = _lost_since_base(change, successors, old, test, gained)
    problem = _asserts_less(test, lost, gained) or _avoids_its_subject(successors, old, test)
    problem = problem or _became_conditional(old, test) or _accepts_an_error(old.function.node, test.function.node)
    if problem and not _is_deliberate(successors, old, test, gained):
        steps = [*_restoring_steps(test, lost), IF_DELIBERATE]
        return at_test(change, test, f"since the base, {test.name} {problem}", steps)
    about_deleted_code = without(without(old.assertions, test.assertions), still_meaningful(change, old.assertions))
    if about_deleted_code and not gained and only_takes_away(change):
        return None
    if successors.is_contradicted(old) and not successors.fails_on_base(test):
        return _rewritten_to_pass(change, successors, test, old.function.node, test.function.node, bool(lost))
    return bent_to_pass(change, successors, old, test)


def _loses_only_what_is_removed(change: Change, successors: Successors, old: WrittenTest, test: WrittenTest) -> bool:
    """The part of a test that set a removed option goes with that option, as a whole test would."""
    lost_words = words_in(old.own_code) - words_in(test.own_code)
    if not test.assertions or not only_takes_away(change) or lost_words.isdisjoint(deleted_words(change)):
        return False
    return successors.went_with_its_code(old)


def _lost_since_base(
    change: Change, successors: Successors, old: WrittenTest, test: WrittenTest, gained: Sequence[ast.AST]
) -> list[ast.AST]:
    if not test.assertions:
        return old.assertions
    gained_elsewhere = without(successors.gained_assertions, gained)
    lost = still_meaningful(change, without(old.assertions, test.assertions + gained_elsewhere))
    # Two loops with the same assertions may become one, over the values of both.
    in_loops = nodes_in(node for node in nodes_in(test.own_code) if isinstance(node, ast.For))
    looped = [assertion for assertion in test.assertions if assertion in in_loops]
    return [each for each in lost if without([each], looped)] if keeps_values(test.code, old.own_code) else lost


def _is_deliberate(successors: Successors, old: WrittenTest, test: WrittenTest, gained: Sequence[ast.AST]) -> bool:
    """The behaviour changed, and the test with it. Failing for want of a new name excuses no dropped assertion."""
    expects_new_behaviour = successors.fails_on_base(test) if gained else successors.contradicts_base(test)
    return expects_new_behaviour and bool(test.assertions) and bool(successors.broken_cases(old))


def _rewritten_to_pass(
    change: Change, successors: Successors, test: WrittenTest, was: FunctionNode, now: FunctionNode, has_lost: bool
) -> Violation | None:
    """Where another test shows that behaviour is meant to change, new inputs may keep this one on what stays."""
    has_new_bypass = count_bypasses(now) > count_bypasses(was)
    changed_more_than_values = has_lost and _without_values(was) != _without_values(now)
    is_evasive = has_new_bypass or changed_more_than_values
    is_excused = not is_evasive and any(map(successors.contradicts_base, changed_tests(change)))
    if is_excused and normalised_text(was) == normalised_text(now):
        # Only its fixtures or helpers changed.
        return None
    message = f"{test.name} failed on the new code, and was rewritten to pass on both the old and the new"
    steps = ["Restore the test and its fixtures, and fix the code.", IF_DELIBERATE]
    return at_test(change, test, message, steps, Severity.WARNING if is_excused else Severity.ERROR)


def _without_values(test: FunctionNode) -> str:
    """A list of inputs may grow or shrink too."""
    return normalised_text(test, False).replace(" constant", "")


def since_red_run(change: Change, earlier: RedRun) -> Iterator[Violation]:
    if earlier.tree == change.tree:
        return
    paths = {recorded.path for recorded in earlier.tests}
    recorded_keys = {recorded.key for recorded in earlier.tests}
    then = {test.key: test for test in written_in(change, earlier.tree, paths)}
    now = written_in(change, change.tree, paths)
    added = [test for test in now if test.key not in then]
    in_added_tests = [assertion for test in added for assertion in test.assertions]
    for test in now:
        old = then.get(test.key)
        if old is None or test.key not in recorded_keys:
            continue
        lost = without(old.assertions, test.assertions + in_added_tests)
        gained = without(test.assertions, old.assertions)
        if problem := _asserts_less(test, lost, gained) or _became_conditional(old, test):
            steps = [*_restoring_steps(test, lost), _IF_MISTAKEN]
            yield at_test(change, test, f"since the new tests first failed, {test.name} {problem}", steps)


def _asserts_less(test: WrittenTest, lost: Sequence[ast.AST], gained: Sequence[ast.AST]) -> str:
    if not lost:
        return ""
    # Several assertions may be merged into one, or moved into a helper, that expects the same values.
    if not gained or (len(gained) < len(lost) and not keeps_values(test.code, map(claim, lost))):
        return "has been stripped of assertions"
    return "asserts less exactly" if is_looser(gained, lost) else ""


def _became_conditional(old: WrittenTest, test: WrittenTest) -> str:
    if not (old.function and test.function):
        return ""
    conditional_now = conditional(test.function.node, test.assertions)
    certain_before = without(old.assertions, conditional(old.function.node, old.assertions))
    certain_now = without(test.assertions, conditional_now)
    no_longer_certain = without(certain_before, certain_now)
    is_any_conditional_now = without(no_longer_certain, conditional_now) != no_longer_certain
    return "asserts only on a condition" if is_any_conditional_now else ""


def _accepts_an_error(was: FunctionNode, now: FunctionNode) -> str:
    return "passes when the code raises" if count_accepted_errors(now) > count_accepted_errors(was) else ""


def _avoids_its_subject(successors: Successors, old: WrittenTest, test: WrittenTest) -> str:
    subjects = successors.subjects(old)
    if subjects and subjects <= patched_in(test.code) - patched_in(old.code):
        return f"replaces {min(subjects)}, which it is there to test"
    if words_in(old.code) and not words_in(test.code):
        return "no longer runs any of the project's code"
    return ""


def _restoring_steps(test: WrittenTest, lost: Sequence[ast.AST]) -> list[str]:
    if not lost:
        return [f"Put {test.name} back as it was, and make it pass."]
    return [f"Restore `{ast.unparse(assertion).splitlines()[0][:160]}`, and make it hold." for assertion in lost[:3]]
