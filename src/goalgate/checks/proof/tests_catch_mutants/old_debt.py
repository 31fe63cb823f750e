"""Gaps in the tests that were there before the change."""

from goalgate.change.change import Change
from goalgate.change.diff.behaviour import ChangedFunction
from goalgate.change.logic.novelty import novelty_of
from goalgate.change.logic.parts import PartKind
from goalgate.change.mutants.mutant import FORCED, Mutant
from goalgate.change.mutants.trials import Trials
from goalgate.change.test_diff.proof import failing_on_base


def is_old_debt(change: Change, trials: Trials, mutant: Mutant, function: ChangedFunction) -> bool:
    """A fix corrects a condition, and proves that. The side of it that no test took before is still not taken."""
    if mutant.fault not in FORCED or trials.is_reached(mutant):
        return False
    novelty = novelty_of(change)
    new = [found for found in novelty.new_in(function) if found.part.kind is PartKind.QUESTION]
    gone = [each for each in novelty.gone if each.function.counterpart is function.node]
    if len(new) > sum(found.part.kind is PartKind.QUESTION for found in gone):
        return False
    proving = {judged.test.key for judged in failing_on_base(change).tests}
    other_side = [each for each in trials.beside(mutant) if each.node is mutant.node]
    return any(not proving.isdisjoint(test.aliases) for each in other_side for test in trials.tests_of(each))
