"""Runs the suite on instrumented code, to learn which tests reach which mutants."""

import json
import os
import time
from collections.abc import Collection, Sequence
from typing import NamedTuple

from goalgate.change.change import Change
from goalgate.change.mutants.choosing import mutants_of
from goalgate.change.mutants.instrumenting import instrument
from goalgate.change.mutants.mutant import Mutant
from goalgate.change.test_runs.suite import run_in, scratch_tree, tool_setup
from goalgate.core.files import read_bytes, write_atomically
from goalgate.runners.tools.inside.goalgate_switch import ANY_TEST, LOG_VARIABLE, MUTANT_VARIABLE, TEST_VARIABLE
from goalgate.runners.tools.pytest_run import PASSED, Result, Run

# File times may be coarser than the clock.
_CLOCK_SLACK = 2


class Reach(NamedTuple):
    # The instrumented checkout, and when it was made.
    folder: str
    made_at: float
    run: Run
    # By the mutant's number: the passing tests that reach it.
    reached_by: dict[int, list[Result]]
    # The mutants that are reached on import or in a shared fixture, so that any test may notice them.
    shared: set[int]
    # Whether the run may differ from one on the code as written: a test read the source, or coverage has a floor.
    is_tainted: bool

    @property
    def passed(self) -> list[Result]:
        return [result for result in self.run.results if result.status == PASSED]

    def tests_of(self, mutant: Mutant) -> list[Result]:
        return self.reached_by.get(mutant.number, [])

    def is_shared(self, mutant: Mutant) -> bool:
        return mutant.number in self.shared

    def is_reached(self, mutant: Mutant) -> bool:
        return self.is_shared(mutant) or bool(self.tests_of(mutant))


def reach_of(change: Change) -> Reach:
    def measure() -> Reach:
        made_at = time.time() - _CLOCK_SLACK
        folder = scratch_tree(change, change.tree, change.tree)
        return measure_reach(change, folder, mutants_of(change), made_at=made_at)

    return change.once("reach", measure)


def measure_reach(
    change: Change, folder: str, mutants: Sequence[Mutant], files: Collection[str] | None = None, made_at: float = 0
) -> Reach:
    """Instruments the checkout in `folder`."""
    instrument(folder, tool_setup(change).roots, mutants)
    scratch = change.scratch()
    log, listing = os.path.join(scratch, "reached"), os.path.join(scratch, "instrumented")
    paths = {os.path.realpath(os.path.join(folder, mutant.module.path)) for mutant in mutants}
    write_atomically(listing, json.dumps(sorted(paths)).encode())
    env = {LOG_VARIABLE: log, "GOALGATE_INSTRUMENTED": listing, MUTANT_VARIABLE: "", TEST_VARIABLE: ANY_TEST}
    run = run_in(change, folder, files, env=env, plugin="goalgate_reach")
    passed = {result.id: result for result in run.results if result.status == PASSED}
    entries = dict.fromkeys(tuple(json.loads(line)) for line in (read_bytes(log) or b"").splitlines())
    reached_by: dict[int, list[Result]] = {}
    for number, test in entries:
        if test in passed:
            reached_by.setdefault(number, []).append(passed[test])
    shared = {number for number, test in entries if test == ANY_TEST}
    return Reach(folder, made_at, run, reached_by, shared, os.path.exists(f"{log}.tainted"))
