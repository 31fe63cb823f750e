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
from contextlib import suppress
from typing import NamedTuple

from goalgate.change.change import Change, Outcome
from goalgate.change.diff.behaviour import ChangedFunction, changed_functions
from goalgate.change.test_diff.inventory import changed_tests
from goalgate.change.test_runs.gutting import emptied_body, has_behaviour, instrument
from goalgate.change.test_runs.suite import has_tests, run_in, scratch_tree, tool_setup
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


class _Coverage(NamedTuple):
    """What a run with nothing emptied showed."""

    files: Collection[str] | None
    results: list[Result]
    # By the function's number: PYTEST_CURRENT_TEST at each call, which is empty during collection.
    callers: dict[int, set[str]]
    seconds: float

    @property
    def passed(self) -> list[Result]:
        return [result for result in self.results if result.status == PASSED]


class _OutOfTime(Exception):
    pass


def check_change(change: Change, options: Options) -> Outcome:
    functions = [function for function in changed_functions(change) if has_behaviour(function.node)]
    if not functions:
        return Outcome(skipped="the change adds or alters no function with behaviour to speak of")
    functions.sort(key=lambda function: not function.module.is_inner)
    seconds = options.get("seconds", _SECONDS)
    runs = _EmptiedRuns(change, functions, seconds)
    with suppress(_OutOfTime):
        runs.try_all()
    violations = [_unnoticed(functions[number], tests) for number, tests in runs.unnoticed.items()]
    untried = [functions[number] for number in runs.undecided]
    required = [function.name for function in untried if function.module.is_inner]
    if required and not errors(violations):
        names = ", ".join(required[:5])
        raise CannotJudge(f"tests-catch-gutting ran out of its {seconds} s before it had tried {names}. {_MORE_TIME}")
    violations += [_untried(function, seconds) for function in untried]
    caught = len(functions) - len(violations)
    return Outcome(violations, [f"the tests notice {caught} of {counted(len(functions), 'emptied function')}"])


class _EmptiedRuns:
    """Runs the tests with one function after another emptied. A function's number is its place in the list."""

    def __init__(self, change: Change, functions: list[ChangedFunction], seconds: int) -> None:
        self._change, self._functions = change, functions
        self._seconds_left: float = seconds
        self._folder = ""
        # The runs with nothing emptied, by the tests that they were given.
        self._controls: dict[frozenset[str], Run] = {}
        # The numbers of the functions that are yet to be decided.
        self.undecided = list(range(len(functions)))
        # The functions that no test misses, by number, each with the tests that were tried.
        self.unnoticed: dict[int, list[Result]] = {}

    def _new_tree(self) -> str:
        folder = scratch_tree(self._change, self._change.tree, self._change.tree)
        instrument(folder, tool_setup(self._change).roots, self._functions)
        return folder

    def try_all(self) -> None:
        project = self._change.project
        # The change's own tests usually suffice, which spares a run of the whole suite.
        own_files = {path for test in changed_tests(self._change) for path in test.files}
        if own_files and own_files != set(filter(project.layout.holds_tests, project.files)):
            self._try_with(own_files)
        if self.undecided:
            self._try_with(None)

    def _try_with(self, files: Collection[str] | None) -> None:
        """Only the whole suite, which is None, can show that no test notices."""
        coverage = self._measure(files) if has_tests(self._change) else _Coverage(files, [], {}, 0)
        # Those that no test reaches need no time, so they are decided first.
        for number in sorted(self.undecided, key=lambda number: number in coverage.callers):
            direct, indirect = self._tests_that_may_notice(number, coverage)
            if any(tests and self._is_noticed(number, tests, coverage) for tests in (direct, indirect)):
                self.undecided.remove(number)
            elif files is None:
                self.undecided.remove(number)
                self.unnoticed[number] = direct or indirect

    def _tests_that_may_notice(self, number: int, coverage: _Coverage) -> tuple[list[Result], list[Result]]:
        """The passing tests that call the function, and those that may only use its result."""
        callers = coverage.callers.get(number)
        if not callers:
            return [], []
        ids = {caller.rpartition(" ")[0] for caller in callers}
        direct = [result for result in coverage.passed if result.id in ids]
        # What is computed at import, in a shared fixture or once for a cache may be checked by any test.
        is_cached = any("cache" in last_name(used) for used in self._functions[number].node.decorator_list)
        test_bodies = {f"{result.id} (call)" for result in coverage.results}
        if callers <= test_bodies and not is_cached:
            return direct, []
        return direct, [result for result in coverage.passed if result.id not in ids]

    def _measure(self, files: Collection[str] | None) -> _Coverage:
        """`timeout` bounds this run, as it does any other of the suite."""
        log = os.path.join(self._change.scratch(), "reached")
        self._folder, self._controls = self._new_tree(), {}
        run = run_in(self._change, self._folder, files, env={"GOALGATE_REACHED": log})
        if run.finished.stopped:
            raise CannotJudge(f"pytest {run.finished.stopped}; `timeout` in goalgate.yaml sets how long it may take")
        callers: dict[int, set[str]] = {}
        for number, caller in map(json.loads, (read_bytes(log) or b"").splitlines()):
            callers.setdefault(int(number), set()).add(caller)
        return _Coverage(files, run.results, callers, run.seconds)

    def _is_noticed(self, number: int, tests: list[Result], coverage: _Coverage) -> bool:
        """A failure counts only if the same tests pass, run in the same way, with nothing emptied."""
        # A case's id may differ from run to run, so a test is named whole unless some case of it fails anyway.
        failing = {result.key for result in coverage.results if result.status == FAILED}
        files = {test.path for test in tests}
        only = frozenset(test.id if test.key in failing else test.key for test in tests)
        if not _has_failed(self._run(self._folder, files, only, coverage, number)):
            return False
        if only not in self._controls:
            self._controls[only] = self._run(self._folder, files, only, coverage, None)
        if not _has_failed(self._controls[only]):
            return True
        return self._is_noticed_in_fresh_tree(number, coverage)

    def _is_noticed_in_fresh_tree(self, number: int, coverage: _Coverage) -> bool:
        """For tests that need others to run first, or a tree that no earlier run has written in."""
        whole = self._run(self._new_tree(), coverage.files, None, coverage, number)
        outcomes = {result.id: result.status for result in whole.results}
        passed = {result.id for result in coverage.passed}
        lost_file = any(result.status == FAILED for result in whole.uncollected) and not passed.issubset(outcomes)
        return lost_file or any(outcomes.get(name) in (FAILED, UNFINISHED) for name in passed)

    def _run(
        self,
        folder: str,
        files: Collection[str] | None,
        only: Collection[str] | None,
        coverage: _Coverage,
        emptied: int | None,
    ) -> Run:
        # A run that takes longer than this is taken to hang.
        hang_limit = 10 + 3 * coverage.seconds
        left = self._seconds_left
        if left <= 0:
            raise _OutOfTime
        env = {} if emptied is None else {"GOALGATE_GUTTED": str(emptied)}
        timeout = min(hang_limit, left)
        run = run_in(self._change, folder, files, only, timeout, stop_at_first_failure=only is not None, env=env)
        self._seconds_left -= run.seconds
        if run.finished.stopped and left < hang_limit:
            raise _OutOfTime
        return run


def _has_failed(run: Run) -> bool:
    """A run that hangs or crashes has failed too."""
    return bool(run.cut_short) or any(result.status == FAILED for result in (*run.results, *run.uncollected))


def _unnoticed(function: ChangedFunction, tests: list[Result]) -> Violation:
    name, module = function.name, function.module
    if tests:
        names = ", ".join(list(dict.fromkeys(test.scenario or test.name for test in tests))[:3])
        detail = f"with {name} cut down to `{emptied_body(function.node)}`, every test still passes"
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
