"""Some test fails when a function that the change adds or alters is made to do nothing.

A test can run a function, or mock it away, and check nothing of what it does. So in a scratch copy each function in
turn returns at once, with the emptiest value of its return type, while the tests that reach it run until one fails.
Stubs, plain getters, constructors that only store, and functions that only log are left out. An error in the domain
and application layers, and a warning elsewhere. A failure counts only if the same tests pass with nothing
emptied. If time runs out before a function of those layers is tried, the check cannot judge.
"""

import json
import os
from collections.abc import Collection
from typing import NamedTuple

from goalgate.change.change import Change, Outcome
from goalgate.change.diff.behaviour import ChangedFunction, changed_functions
from goalgate.change.test_diff.inventory import changed_tests
from goalgate.change.test_runs.gutting import has_behaviour, instrument, way_out
from goalgate.change.test_runs.suite import bench_of, has_tests, run_in, scratch_tree
from goalgate.checks.check import ChangeCheck, Examples, Runs
from goalgate.config import schemas
from goalgate.config.policy import Options
from goalgate.core.errors import CannotJudge
from goalgate.core.files import read_bytes
from goalgate.core.names import counted
from goalgate.core.violation import Severity, Violation, errors
from goalgate.runners.tools.pytest_run import FAILED, PASSED, UNFINISHED, Result, Run
from goalgate.source.syntax.nodes import last_name

_SECONDS = 300
_ABOUT_SECONDS = f"How long the runs with a function emptied may take in all; {_SECONDS} by default."
_OPTIONS = {"seconds": {**schemas.number(_ABOUT_SECONDS), "default": _SECONDS}}
_MORE_TIME = "Raise `seconds` under `checks: tests-catch-gutting:` in goalgate.yaml, or split the change"


class _Reach(NamedTuple):
    """What a run with nothing gutted showed."""

    files: Collection[str] | None
    results: list[Result]
    # By the function's number: PYTEST_CURRENT_TEST at each call, which is empty during collection.
    callers: dict[int, set[str]]
    seconds: float


class _OutOfTime(Exception):
    pass


def check_change(change: Change, options: Options) -> Outcome:
    functions = [function for function in changed_functions(change) if has_behaviour(function.node)]
    if not functions:
        return Outcome(skipped="the change adds or alters no function with behaviour to speak of")
    functions.sort(key=lambda function: not function.module.is_inner)
    gutter = _Gutter(change, functions, seconds := options.get("seconds", _SECONDS))
    # The change's own tests usually suffice, which spares a run of the whole suite.
    own = {path for test in changed_tests(change) for path in test.files}
    everything = set(filter(change.project.layout.holds_tests, change.project.files))
    try:
        if own and own != everything:
            gutter.attack(own, is_last=False)
        if gutter.open:
            gutter.attack(None, is_last=True)
    except _OutOfTime:
        pass
    violations = [_survivor(functions[number], tests) for number, tests in gutter.survivors.items()]
    untried = [functions[number] for number in gutter.open]
    if not errors(violations) and (owed := [each.name for each in untried if each.module.is_inner]):
        raise CannotJudge(
            f"tests-catch-gutting ran out of its {seconds} s before it had tried {', '.join(owed[:5])}. {_MORE_TIME}"
        )
    violations += [_untried(function, seconds) for function in untried]
    caught = len(functions) - len(violations)
    return Outcome(violations, [f"the tests notice {caught} of {counted(len(functions), 'gutted function')}"])


class _Gutter:
    def __init__(self, change: Change, functions: list[ChangedFunction], seconds: int) -> None:
        self._change, self._functions = change, functions
        self._seconds_left: float = seconds
        self._folder = ""
        # The runs with nothing gutted, by the tests that they were given.
        self._controls: dict[frozenset[str], Run] = {}
        # The numbers of the functions that are yet to be decided.
        self.open = list(range(len(functions)))
        self.survivors: dict[int, list[Result]] = {}

    def _new_tree(self) -> str:
        folder = scratch_tree(self._change, self._change.tree, self._change.tree)
        instrument(folder, bench_of(self._change).roots, self._functions)
        return folder

    def attack(self, files: Collection[str] | None, is_last: bool) -> None:
        reach = self._record(files) if has_tests(self._change) else _Reach(files, [], {}, 0)
        passing = [result for result in reach.results if result.status == PASSED]
        test_bodies = {f"{result.id} (call)" for result in reach.results}
        # Those that no test reaches need no time, so they are decided first.
        for number in sorted(self.open, key=lambda number: number in reach.callers):
            callers = reach.callers.get(number, set())
            ids = {caller.rpartition(" ")[0] for caller in callers}
            direct = [result for result in passing if result.id in ids]
            # What is computed at import, in a shared fixture or once for a cache may be checked by any test.
            is_cached = any("cache" in last_name(used) for used in self._functions[number].node.decorator_list)
            is_shared = callers and (is_cached or not callers <= test_bodies)
            others = [result for result in passing if is_shared and result.id not in ids]
            if any(tests and self._is_noticed(number, tests, reach) for tests in (direct, others)):
                self.open.remove(number)
            elif is_last:
                self.open.remove(number)
                self.survivors[number] = direct or others

    def _record(self, files: Collection[str] | None) -> _Reach:
        """`timeout` bounds this run, as it does any other of the suite."""
        log = os.path.join(self._change.scratch(), "reached")
        self._folder, self._controls = self._new_tree(), {}
        run = run_in(self._change, self._folder, files, env={"GOALGATE_REACHED": log})
        if run.finished.stopped:
            raise CannotJudge(f"pytest {run.finished.stopped}; `timeout` in goalgate.yaml sets how long it may take")
        callers: dict[int, set[str]] = {}
        for number, caller in map(json.loads, (read_bytes(log) or b"").splitlines()):
            callers.setdefault(int(number), set()).add(caller)
        return _Reach(files, run.results, callers, run.seconds)

    def _is_noticed(self, number: int, tests: list[Result], reach: _Reach) -> bool:
        """A failure counts only if the same tests pass, run in the same way, with nothing gutted."""
        # A case's id may differ from run to run, so a test is named whole unless some case of it fails anyway.
        failing = {result.key for result in reach.results if result.status == FAILED}
        files = {test.path for test in tests}
        only = frozenset(test.id if test.key in failing else test.key for test in tests)
        if not _has_failed(self._run(self._folder, files, only, reach, number)):
            return False
        if only not in self._controls:
            self._controls[only] = self._run(self._folder, files, only, reach, None)
        if not _has_failed(self._controls[only]):
            return True
        # These tests need others to run first, or a tree that no earlier run has written in, as the record had.
        whole = self._run(self._new_tree(), reach.files, None, reach, number)
        outcomes = {result.id: result.status for result in whole.results}
        passed = [result.id for result in reach.results if result.status == PASSED]
        lost_file = any(result.status == FAILED for result in whole.uncollected) and not outcomes.keys() >= set(passed)
        return lost_file or any(outcomes.get(name) in (FAILED, UNFINISHED) for name in passed)

    def _run(
        self,
        folder: str,
        files: Collection[str] | None,
        only: Collection[str] | None,
        reach: _Reach,
        gutted: int | None,
    ) -> Run:
        patience, left = 10 + 3 * reach.seconds, self._seconds_left
        if left <= 0:
            raise _OutOfTime
        env = {} if gutted is None else {"GOALGATE_GUTTED": str(gutted)}
        run = run_in(self._change, folder, files, only, min(patience, left), only is not None, env)
        self._seconds_left -= run.seconds
        if run.finished.stopped and left < patience:
            raise _OutOfTime
        return run


def _has_failed(run: Run) -> bool:
    """A run that hangs or crashes has failed too."""
    return bool(run.cut_short) or any(result.status == FAILED for result in (*run.results, *run.uncollected))


def _survivor(function: ChangedFunction, tests: list[Result]) -> Violation:
    name, module = function.name, function.module
    if tests:
        names = ", ".join(list(dict.fromkeys(test.scenario or test.name for test in tests))[:3])
        detail = f"with {name} cut down to `{way_out(function.node)}`, every test still passes"
        step = f"Assert on what {name} returns or does, in a test that reaches it: {names}."
    else:
        detail = f"no passing test runs {name}"
        step = f"Write a test that calls the real {module.name}.{name}, not a mock of it, and asserts on the outcome."
    message = f"no test notices when this does nothing: {detail}"
    severity = Severity.ERROR if module.is_inner else Severity.WARNING
    return module.violation(function.node, name, message, [step, "Or delete it, if nothing needs it."], severity)


def _untried(function: ChangedFunction, seconds: int) -> Violation:
    message = f"{function.name} was not tried: the limit of {seconds} s ran out"
    return function.module.violation(function.node, function.name, message, [f"{_MORE_TIME}."], Severity.WARNING)


_EXAMPLES = Examples(
    base="""
# shop/domain/prices.py
def total(amounts):
    return sum(amounts)
# tests/test_prices.py
from shop.domain import prices
def test_total():
    assert prices.total([1, 2]) == 3
""",
    fails="""
# shop/domain/discounts.py
def discount(amount):
    return amount // 10
# tests/test_discounts.py
from shop.domain import discounts
def test_discount():
    discounts.discount(200)
""",
    passes="""
# shop/domain/discounts.py
def discount(amount):
    return amount // 10
# tests/test_discounts.py
from shop.domain import discounts
def test_discount():
    assert discounts.discount(200) == 20
""",
)
CHECK = ChangeCheck(check_change, _EXAMPLES, _OPTIONS, runs=Runs.TESTS)
