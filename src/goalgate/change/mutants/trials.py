"""Tries mutants against the tests that reach them.

A failure counts only if the same tests pass, run in the same way, with no mutant on. Each way of running is slower
than the one before, and is used only where that one could not tell: a fork of pytest, a new pytest, a new checkout.
"""

import json
import os
import time
from collections.abc import Collection, Mapping, Sequence
from contextlib import suppress

from goalgate.change.change import Change
from goalgate.change.diff.behaviour import ChangedFunction
from goalgate.change.mutants.choosing import mutants_of
from goalgate.change.mutants.instrumenting import instrument
from goalgate.change.mutants.mutant import Mutant
from goalgate.change.mutants.reach import Reach, reach_of
from goalgate.change.test_diff.inventory import changed_tests
from goalgate.change.test_runs.full_run import full_run
from goalgate.change.test_runs.suite import has_tests, run_in, scratch_tree, tool_setup
from goalgate.core.errors import CannotJudge
from goalgate.core.files import read_bytes, write_atomically
from goalgate.runners.tools.inside.goalgate_switch import LOG_VARIABLE, MUTANT_VARIABLE, SINCE_VARIABLE
from goalgate.runners.tools.pytest_run import FAILED, PASSED, UNFINISHED, Result, Run
from goalgate.source.syntax.nodes import last_name

# Set this to use the way of systems that cannot fork, such as Windows.
NO_FORK_VARIABLE = "GOALGATE_NO_FORK"


class _OutOfTime(Exception):
    pass


class Trials:
    """`noticed` says, by number, whether a test noticed each mutant. One that there was no time for is not in it."""

    def __init__(self, change: Change, seconds: float) -> None:
        self._change = change
        self._seconds_left = seconds
        self._reach = _usable_reach(change) if has_tests(change) else None
        self._by_function: dict[ChangedFunction | None, list[Mutant]] = {}
        for mutant in mutants_of(change):
            self._by_function.setdefault(mutant.function, []).append(mutant)
        self.noticed: dict[int, bool] = {}

    def is_reached(self, mutant: Mutant) -> bool:
        return self._reach is not None and self._reach.is_reached(mutant)

    def beside(self, mutant: Mutant) -> list[Mutant]:
        """All the mutants of its function."""
        return self._by_function[mutant.function]

    def runs_function_of(self, mutant: Mutant) -> bool:
        return any(map(self.is_reached, self.beside(mutant)))

    def is_shared(self, mutant: Mutant) -> bool:
        return self._reach is not None and _may_be_noticed_elsewhere(self._reach, mutant)

    def tests_of(self, mutant: Mutant) -> list[Result]:
        """Those that reach it, with the change's own tests first."""
        own = {test.key for test in changed_tests(self._change)}
        tests = self._reach.tests_of(mutant) if self._reach else []
        return sorted(tests, key=lambda test: own.isdisjoint(test.aliases))

    def run(self, mutants: Sequence[Mutant]) -> None:
        reached = [mutant for mutant in mutants if self.is_reached(mutant)]
        self.noticed.update({mutant.number: False for mutant in mutants if not self.is_reached(mutant)})
        if not self._reach or not reached:
            return
        with suppress(_OutOfTime):
            in_forks = self._in_forks(self._reach, [mutant for mutant in reached if self.tests_of(mutant)])
            undecided = []
            for mutant in reached:
                verdict = in_forks.get(mutant.number)
                if verdict or (verdict is False and not _may_be_noticed_elsewhere(self._reach, mutant)):
                    self.noticed[mutant.number] = verdict
                else:
                    undecided.append(mutant)
            for mutant in undecided:
                self.noticed[mutant.number] = self._is_noticed_in_new_process(self._reach, mutant)

    def _in_forks(self, reach: Reach, mutants: list[Mutant]) -> dict[int, bool | None]:
        if not mutants or not hasattr(os, "fork") or os.environ.get(NO_FORK_VARIABLE):
            return {}
        tests = {mutant.number: self.tests_of(mutant) for mutant in mutants}
        order = {
            "trials": [[number, [(test.id, test.key) for test in each]] for number, each in tests.items()],
            "seconds": self._seconds_left,
            # A test that takes longer than this is taken to hang.
            "hang": 3 + 5 * max(result.seconds for result in reach.run.results),
        }
        path = os.path.join(self._change.scratch(), "trials")
        write_atomically(path, json.dumps(order).encode())
        every = [test for each in tests.values() for test in each]
        env = {**_environment(reach, None), "GOALGATE_TRIALS": path}
        files, keys = {test.path for test in every}, {test.key for test in every}
        began = time.monotonic()
        run_in(self._change, reach.folder, files, keys, self._seconds_left, env=env, plugin="goalgate_forks")
        self._seconds_left -= time.monotonic() - began
        *whole_lines, _ = (read_bytes(f"{path}.verdicts") or b"").split(b"\n")
        return dict(map(json.loads, whole_lines))

    def _is_noticed_in_new_process(self, reach: Reach, mutant: Mutant) -> bool:
        tests = reach.passed if _may_be_noticed_elsewhere(reach, mutant) else self.tests_of(mutant)
        # A case's id may differ from run to run, so a test is named whole unless some case of it fails anyway.
        failing = {result.key for result in reach.run.results if result.status == FAILED}
        files = {test.path for test in tests}
        only = {test.id if test.key in failing else test.key for test in tests}
        if not _has_failed(self._run(reach, reach.folder, files, only, mutant)):
            return False
        if not _has_failed(self._run(reach, reach.folder, files, only, None)):
            return True
        return self._is_noticed_in_new_checkout(reach, mutant)

    def _is_noticed_in_new_checkout(self, reach: Reach, mutant: Mutant) -> bool:
        """For tests that need others to run first, or a tree that no earlier run has written in."""
        folder = scratch_tree(self._change, self._change.tree, self._change.tree)
        instrument(folder, tool_setup(self._change).roots, mutants_of(self._change))
        whole = self._run(reach, folder, None, None, mutant)
        outcomes = {result.id: result.status for result in whole.results}
        passed = {result.id for result in reach.passed}
        lost_file = any(result.status == FAILED for result in whole.uncollected) and not passed.issubset(outcomes)
        return lost_file or any(outcomes.get(name) in (FAILED, UNFINISHED) for name in passed)

    def _run(
        self,
        reach: Reach,
        folder: str,
        files: Collection[str] | None,
        only: Collection[str] | None,
        mutant: Mutant | None,
    ) -> Run:
        # A run that takes longer than this is taken to hang.
        hang_limit = 10 + 3 * reach.run.seconds
        left = self._seconds_left
        if left <= 0:
            raise _OutOfTime
        env = _environment(reach, mutant)
        timeout = min(hang_limit, left)
        run = run_in(self._change, folder, files, only, timeout, stop_at_first_failure=only is not None, env=env)
        self._seconds_left -= run.seconds
        if run.finished.stopped and left < hang_limit:
            raise _OutOfTime
        return run


def _usable_reach(change: Change) -> Reach:
    reach = reach_of(change)
    if stopped := reach.run.finished.stopped:
        raise CannotJudge(f"pytest {stopped}; `timeout` in goalgate.yaml sets how long it may take")
    collected = {result.path for result in reach.run.results if result.ran}
    for result in full_run(change).results:
        if result.status == PASSED and result.path not in collected:
            raise CannotJudge(f"{result.path} does not run once the changed code is rewritten to hold its mutants")
    return reach


def _may_be_noticed_elsewhere(reach: Reach, mutant: Mutant) -> bool:
    """What is computed on import, in a shared fixture or once for a cache may be checked by any test."""
    decorators = mutant.function.node.decorator_list if mutant.function else []
    is_cached = any(last_name(used) in ("cache", "lru_cache", "cached", "cached_property") for used in decorators)
    return is_cached or reach.is_shared(mutant)


def _environment(reach: Reach, mutant: Mutant | None) -> Mapping[str, str]:
    number = str(mutant.number) if mutant else ""
    return {MUTANT_VARIABLE: number, LOG_VARIABLE: "", SINCE_VARIABLE: str(reach.made_at)}


def _has_failed(run: Run) -> bool:
    """A run that hangs or crashes has failed too."""
    return bool(run.cut_short) or any(result.status == FAILED for result in (*run.results, *run.uncollected))
