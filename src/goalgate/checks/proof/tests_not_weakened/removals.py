"""Which old tests ran the code that a change removes, though they never name it."""

from collections.abc import Sequence

from goalgate.change.change import Change
from goalgate.change.diff.behaviour import former_functions
from goalgate.change.kind import only_takes_away
from goalgate.change.mutants.mutant import Fault, Mutant
from goalgate.change.mutants.reach import measure_reach
from goalgate.change.test_diff.inventory import WrittenTest
from goalgate.change.test_runs.suite import base_tree


def tests_of_removed_code(change: Change, tests: Sequence[WrittenTest]) -> set[str]:
    """Their keys. None where the change also adds logic, which may be the removed code written again, wrongly."""

    def find() -> set[str]:
        removed = [function for function in former_functions(change) if function.counterpart is None]
        if not removed or not only_takes_away(change):
            return set()
        marks = [
            Mutant(number, Fault.EMPTIED, each.module, each.name, each.node) for number, each in enumerate(removed)
        ]
        reach = measure_reach(change, base_tree(change), marks, {path for test in tests for path in test.files})
        return {alias for mark in marks for result in reach.tests_of(mark) for alias in result.aliases}

    return change.once("tests of removed code", find)
