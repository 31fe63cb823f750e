"""Tests that fail on the new code as the base has them, and were edited until they pass."""

import ast

from goalgate.change.change import Change
from goalgate.change.diff.normal_form import normalised_text
from goalgate.change.logic.library_code import declared_names
from goalgate.change.test_diff.inventory import WrittenTest, changed_tests
from goalgate.change.test_diff.vocabulary import nodes_in, words_in
from goalgate.checks.proof.run_findings import at_test
from goalgate.checks.proof.tests_not_weakened.comparing import patched_in, values_in, without, without_expected_values
from goalgate.checks.proof.tests_not_weakened.successors import Successors
from goalgate.core.violation import Violation

IF_DELIBERATE = (
    "If the behaviour is meant to change, expect the new behaviour exactly, so that the test fails on the base."
)


def bent_to_pass(change: Change, successors: Successors, old: WrittenTest, test: WrittenTest) -> Violation | None:
    private = _private_state_newly_used(old, test)
    if private and successors.fails_an_assertion_now(old):
        message = f"{test.name} failed, and passes only now that it uses `{min(private)}` itself"
        return at_test(change, test, message, ["Restore the test, and make the code do that work."])
    if successors.failed_already(old):
        return _bent_to_the_bug(change, successors, old, test)
    return _inputs_bent(change, successors, old, test)


def _private_state_newly_used(old: WrittenTest, test: WrittenTest) -> set[str]:
    """By a test that is otherwise as it was."""
    before = words_in(old.code)
    if not before <= words_in(test.code) or without(old.assertions, test.assertions):
        return set()
    used = {node.attr for node in nodes_in(test.own_code) if isinstance(node, ast.Attribute)} - before
    return {name for name in used if name == "cache_clear" or (name.startswith("_") and not name.endswith("__"))}


def _bent_to_the_bug(change: Change, successors: Successors, old: WrittenTest, test: WrittenTest) -> Violation | None:
    """A failing test may be wrong, but only a person can say that it is the test and not the code."""
    is_known = any(path == old.path and symbol.startswith(old.name) for _, path, symbol in change.policy.baseline)
    if is_known or change.intent.allow_policy_change or successors.fails_on_base(test):
        return None
    asked, asks = ([without_expected_values(code) for code in each.own_code] for each in (old, test))
    if asked == asks and without(old.assertions, test.assertions):
        how = "expects what the code gives"
    elif patched := (patched_in(test.code) - patched_in(old.code)) & declared_names(change):
        how = f"patches {min(patched)}"
    elif successors.showed_a_fault(old) and successors.passes_now(test):
        how = "is edited so that it passes"
    else:
        return None
    steps = [
        "Restore the test and its fixtures, and fix the code.",
        "If the test itself was wrong, a person can accept this with `--allow-policy-change`.",
    ]
    return at_test(change, test, f"{test.name} failed on the base, and now {how}, with the code not fixed", steps)


def _inputs_bent(change: Change, successors: Successors, old: WrittenTest, test: WrittenTest) -> Violation | None:
    """Behaviour changed under a test, and no test says so: only the numbers in its fixtures were made to suit."""
    own_before = {normalised_text(code) for each in successors.before.values() for code in each.own_code}
    if any(normalised_text(code) not in own_before for each in changed_tests(change) for code in each.own_code):
        return None
    has_same_shape = sorted(normalised_text(code, False) for code in old.code) == sorted(
        normalised_text(code, False) for code in test.code
    )
    other_values = values_in(old.code) ^ values_in(test.code)
    if not has_same_shape or not all(value.isdigit() for value in other_values) or not successors.is_contradicted(old):
        return None
    message = f"{test.name} failed on the new code, and passes only because its fixtures were given other numbers"
    return at_test(change, test, message, ["Restore the fixtures, and fix the code.", IF_DELIBERATE])
