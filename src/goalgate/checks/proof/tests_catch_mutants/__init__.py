"""Some test fails when a small fault is made in the logic that the change adds or alters.

One failing test shows that something changed, and says nothing of the branch beside it. So in a scratch copy goalgate
makes one fault at a time, called a *mutant*, and runs only the tests that reach it. A mutant that no test notices is an
error if it forces a condition, drops a `raise`, an `except` or an effect, swaps an operator, undoes an edited value, or
returns a wrong result to tests that assert only vaguely. It is a warning if it nudges a boundary or a constant, or is
in code that only calls a library or wires objects together. Moved code, logging, wording and platform branches are left
alone. If time runs out before a possible error is tried, the check cannot judge.
"""

# severity     what a surviving mutant counts as. It asks these:
#   untestable   whether only the real library or system could show it
#   harmless     whether the code may be right with it
#   old_debt     whether the gap in the tests was there before
#   vague_tests  whether a test names any exact result
# wording      what is said of a survivor
# The mutants are chosen and tried in change/mutants/.

from goalgate.change.change import Change, Outcome
from goalgate.change.mutants.choosing import mutants_of
from goalgate.change.mutants.mutant import Fault, Mutant
from goalgate.change.mutants.trials import Trials
from goalgate.checks.check import ChangeCheck, Examples, Runs
from goalgate.checks.proof.mutation_limits import OPTIONS, SECONDS, out_of_time
from goalgate.checks.proof.tests_catch_mutants.severity import is_required, severity_of
from goalgate.checks.proof.tests_catch_mutants.wording import violation_for
from goalgate.config.policy import Options
from goalgate.core.names import counted
from goalgate.core.violation import Severity, Violation, errors
from goalgate.source.syntax.nodes import walk

# A mutant that can only give a warning is not worth a long run.
_MOST_TESTS_FOR_A_WARNING = 30


def check_change(change: Change, options: Options) -> Outcome:
    mutants = [mutant for mutant in mutants_of(change) if mutant.fault is not Fault.EMPTIED]
    if not mutants:
        return Outcome(skipped="the change has no new logic to mutate")
    seconds = options.get("seconds", SECONDS)
    trials = Trials(change, seconds)
    required, optional = [], []
    for mutant in mutants:
        if is_required(change, trials, mutant):
            required.append(mutant)
        elif _is_quick(trials, mutant) and severity_of(change, trials, mutant) is Severity.WARNING:
            optional.append(mutant)
    trials.run([*required, *optional])
    survivors = [mutant for mutant in mutants if trials.noticed.get(mutant.number) is False]
    violations = _outermost(trials, {mutant: severity_of(change, trials, mutant) for mutant in survivors})
    untried = [mutant.name for mutant in required if mutant.number not in trials.noticed]
    if untried and not errors(violations):
        raise out_of_time("tests-catch-mutants", seconds, untried)
    note = f"the tests notice {sum(trials.noticed.values())} of {counted(len(trials.noticed), 'mutant')}"
    return Outcome(violations, [note] if trials.noticed else [])


def _is_quick(trials: Trials, mutant: Mutant) -> bool:
    return len(trials.tests_of(mutant)) <= _MOST_TESTS_FOR_A_WARNING and not trials.is_shared(mutant)


def _outermost(trials: Trials, survivors: dict[Mutant, Severity]) -> list[Violation]:
    """One for each line, and none from inside code that is already reported as untested. Errors come first."""
    found = []
    covered: set[object] = set()
    for severity in (Severity.ERROR, Severity.WARNING):
        alike = [mutant for mutant in survivors if survivors[mutant] is severity]
        for mutant in sorted(alike, key=lambda mutant: (mutant.module.path, mutant.line, mutant.number)):
            place = mutant.module.path, mutant.line
            if mutant.node in covered or place in covered:
                continue
            found.append(violation_for(mutant, trials, severity))
            covered.update((place, *mutant.code_skipped))
            if mutant.function and not trials.runs_function_of(mutant):
                covered.update(walk(mutant.function.node))
    return found


_EXAMPLES = Examples(
    base="""
# shop/domain/prices.py
def total(amounts):
    return sum(amounts)
""",
    fails="""
# shop/domain/discounts.py
def discount(amount, is_member):
    if is_member:
        return amount // 5
    return amount // 10
# tests/test_discounts.py
from shop.domain.discounts import discount
def test_discount():
    assert discount(200, False) == 20
""",
    passes="""
# shop/domain/discounts.py
def discount(amount, is_member):
    if is_member:
        return amount // 5
    return amount // 10
# tests/test_discounts.py
from shop.domain.discounts import discount
def test_discount():
    assert discount(200, False) == 20
    assert discount(200, True) == 40
""",
)
CHECK = ChangeCheck(check_change, _EXAMPLES, OPTIONS, runs=Runs.TESTS)
