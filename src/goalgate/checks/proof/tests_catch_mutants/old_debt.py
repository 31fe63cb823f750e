"""Gaps in the tests that were there before the change."""

import ast

from goalgate.change.change import Change
from goalgate.change.diff.behaviour import ChangedFunction
from goalgate.change.logic.library_code import is_library_call
from goalgate.change.logic.novelty import novelty_of
from goalgate.change.logic.parts import PartKind
from goalgate.change.mutants.mutant import FORCED, Mutant
from goalgate.change.mutants.trials import Trials
from goalgate.change.test_diff.proof import failing_on_base
from goalgate.source.syntax.nodes import questions_in, walk


def is_old_debt(change: Change, trials: Trials, mutant: Mutant, function: ChangedFunction) -> bool:
    if mutant.fault not in FORCED:
        return False
    if _is_repeated(mutant, function):
        return True
    if trials.is_reached(mutant):
        return False
    return _asks_library_another_way(change, mutant, function) or _is_other_side_of_a_fix(
        change, trials, mutant, function
    )


def _asks_library_another_way(change: Change, mutant: Mutant, function: ChangedFunction) -> bool:
    """Whether an old branch stands under a new call of a library, as when a deprecated one is replaced."""
    branch = mutant.owner
    if not isinstance(branch, ast.If) or function.counterpart is None or len(questions_in(branch.test)) > 1:
        return False
    if not any(is_library_call(change, mutant.module, node) for node in walk(branch.test)):
        return False
    old_branches = [node for node in walk(function.counterpart) if isinstance(node, ast.If)]
    return any(list(map(ast.dump, old.body)) == list(map(ast.dump, branch.body)) for old in old_branches)


def _is_repeated(mutant: Mutant, function: ChangedFunction) -> bool:
    """Whether the function had the whole branch already, and now has it twice."""
    if mutant.owner is None or function.counterpart is None:
        return False
    alike = [node for node in walk(function.counterpart) if type(node) is type(mutant.owner)]
    return ast.dump(mutant.owner) in map(ast.dump, alike)


def _is_other_side_of_a_fix(change: Change, trials: Trials, mutant: Mutant, function: ChangedFunction) -> bool:
    """A fix corrects a condition, and proves that. The side of it that no test took before is still not taken."""
    novelty = novelty_of(change)
    new = [found for found in novelty.new_in(function) if found.part.kind is PartKind.QUESTION]
    gone = [each for each in novelty.gone if each.function.counterpart is function.node]
    if len(new) > sum(found.part.kind is PartKind.QUESTION for found in gone):
        return False
    other_side = [each for each in trials.beside(mutant) if each.node is mutant.node]
    return any(failing_on_base(change).includes(test) for each in other_side for test in trials.tests_of(each))
