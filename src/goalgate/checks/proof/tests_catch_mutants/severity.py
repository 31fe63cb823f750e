"""What a surviving mutant counts as. It is an error only where it shows a gap that a test could close."""

import ast

from goalgate.change.change import Change
from goalgate.change.diff.behaviour import ChangedFunction
from goalgate.change.mutants.mutant import ENDINGS, Fault, Mutant
from goalgate.change.mutants.trials import Trials
from goalgate.change.test_diff.proof import failing_on_base
from goalgate.checks.proof.tests_catch_mutants.harmless import may_change_nothing
from goalgate.checks.proof.tests_catch_mutants.old_debt import is_old_debt
from goalgate.checks.proof.tests_catch_mutants.untestable import is_for_another_platform, is_hard_to_test
from goalgate.checks.proof.tests_catch_mutants.vague_tests import are_all_vague, is_predictable, result_needs_a_check
from goalgate.core.violation import Severity
from goalgate.source.syntax.nodes import walk


def is_required(change: Change, trials: Trials, mutant: Mutant) -> bool:
    """Whether the verdict may depend on it."""
    if mutant.fault in ENDINGS:
        # Where it ends a new branch, it decides what that branch's other mutants count as.
        behind = [[each.node, *each.code_skipped] for each in trials.beside(mutant) if each.fault not in ENDINGS]
        if any(mutant.node in code for code in behind):
            return True
    return severity_of(change, trials, mutant) is Severity.ERROR


def severity_of(change: Change, trials: Trials, mutant: Mutant) -> Severity:
    """Until the mutants are tried, this is the worst that it can count as."""
    function = mutant.function
    if mutant.fault is Fault.PLATFORM_LETS_THROUGH or is_for_another_platform(trials, mutant):
        return Severity.OFF
    if mutant.fault is Fault.OTHER_RESULT:
        return Severity.ERROR if _is_checked_vaguely(change, trials, mutant) else Severity.OFF
    if mutant.fault is Fault.OTHER_ERROR:
        return Severity.ERROR if _is_expected_vaguely(change, trials, mutant) else Severity.OFF
    if mutant.fault is Fault.NUDGED:
        return Severity.WARNING if trials.is_reached(mutant) else Severity.OFF
    if function is None or mutant.fault is Fault.EDIT_UNDONE:
        return Severity.WARNING if _simplifies_a_fix(change, trials, mutant) else Severity.ERROR
    if mutant.fault is Fault.WRONG_RESULTS:
        return Severity.ERROR if result_needs_a_check(change, function, trials.tests_of(mutant)) else Severity.OFF
    return Severity.WARNING if _has_excuse(change, trials, mutant, function) else Severity.ERROR


def _simplifies_a_fix(change: Change, trials: Trials, mutant: Mutant) -> bool:
    """Whether the edit only takes something away, on a line that the change's failing test runs."""
    takes_away = mutant.replacement is not None and len(walk(mutant.replacement)) > len(walk(mutant.node))
    return takes_away and any(map(failing_on_base(change).includes, trials.tests_of(mutant)))


def _is_checked_vaguely(change: Change, trials: Trials, mutant: Mutant) -> bool:
    """Whether a new `return` of an old public function is reached only by new tests that assert vaguely."""
    tests, function = trials.tests_of(mutant), mutant.function
    is_public = function is not None and not function.is_added and not function.node.name.startswith("_")
    return is_public and bool(tests) and is_predictable(walk(mutant.node)) and are_all_vague(change, tests)


def _is_expected_vaguely(change: Change, trials: Trials, mutant: Mutant) -> bool:
    """As by `pytest.raises(Exception)`."""
    tests = trials.tests_of(mutant)
    is_named = isinstance(mutant.node, ast.Raise) and mutant.node.exc is not None
    return is_named and bool(tests) and are_all_vague(change, tests, about_errors=True)


def _has_excuse(change: Change, trials: Trials, mutant: Mutant, function: ChangedFunction) -> bool:
    return (
        is_hard_to_test(change, trials, mutant, function)
        or may_change_nothing(change, trials, mutant)
        or is_old_debt(change, trials, mutant, function)
    )
