"""Runs pytest under the probe, and reads back what happened to each test."""

import json
import os
import time
from collections.abc import Collection, Iterator, Mapping, Sequence
from glob import glob
from typing import Any, NamedTuple

from goalgate.core.errors import CannotJudge
from goalgate.core.files import read_bytes, write_atomically
from goalgate.core.names import within
from goalgate.runners.process import Finished
from goalgate.runners.tools.launching import ToolSetup, not_installed, run_tool

PASSED, FAILED, SKIPPED, XFAILED = "passed", "failed", "skipped", "xfailed"
DESELECTED, NOT_RUN, UNFINISHED = "deselected", "not run", "unfinished"
# pytest's exit statuses: for a pass, for failures and for no tests; and for bad options.
_USUAL_STATUSES = (0, 1, 5)
_USAGE_ERROR = 4


class Failure(NamedTuple):
    # The exception's class and its bases.
    kinds: tuple[str, ...]
    message: str
    # The project's own lines in the traceback, outermost first.
    frames: tuple[tuple[str, int], ...] = ()
    # The module that an ImportError or AttributeError is about.
    module: str = ""

    def __str__(self) -> str:
        first = self.message.strip().partition("\n")[0][:300]
        if first.startswith("assert "):
            return first
        return f"{self.kinds[0]}: {first}" if first else self.kinds[0]


class Example(NamedTuple):
    """One `>>>` statement of a doctest."""

    source: str
    expected: str


class Result(NamedTuple):
    """One test case; or, with no name, a file or folder that could not be collected."""

    id: str
    path: str
    # `Class.method`, without parameters.
    name: str = ""
    line: int = 1
    status: str = DESELECTED
    failure: Failure | None = None
    # `path::name` for each written thing that it comes from: its function, inherited or not, class and scenario.
    aliases: tuple[str, ...] = ()
    # For pytest-bdd: the feature file's path from the root, and the scenario's name. `line` is then in that file.
    feature: str = ""
    scenario: str = ""
    # For a doctest: the examples that are not skipped.
    examples: tuple[Example, ...] = ()
    # With its set-up and tear-down.
    seconds: float = 0

    @property
    def key(self) -> str:
        """The same for every case of one test."""
        return f"{self.feature}::{self.scenario}" if self.feature else f"{self.path}::{self.name}"

    @property
    def ran(self) -> bool:
        return self.status in (PASSED, FAILED)


class Run(NamedTuple):
    results: list[Result]
    uncollected: list[Result]
    # Why the results are not the whole story, if they are not.
    cut_short: str
    finished: Finished
    seconds: float
    by_alias: Mapping[str, list[Result]]

    def cases_of(self, key: str, paths: Collection[str]) -> list[Result]:
        """A test's results, or else what kept the files that hold it from being collected."""
        return self.by_alias.get(key) or [
            result for result in self.uncollected if any(_governs(result.path, path) for path in paths)
        ]


def _governs(uncollected: str, path: str) -> bool:
    folder = uncollected.removesuffix("conftest.py").removesuffix("__init__.py").rstrip("/")
    return not folder or within(path, folder, "/")


class Order(NamedTuple):
    """What to run. None is everything that the project's settings collect."""

    files: Collection[str] | None = None
    # Node ids or aliases.
    only: Collection[str] | None = None
    # Modules that must not be importable.
    absent: Collection[str] = ()
    # The project's top-level names.
    packages: Collection[str] = ()
    stop_at_first_failure: bool = False


def run_pytest(setup: ToolSetup, order: Order, scratch: str, env: Mapping[str, str], more: Sequence[str]) -> Run:
    """`scratch` is an empty folder for the probe's report and for pytest's own litter. `more` are further arguments."""
    written = json.dumps({"root": setup.folder, **order._asdict()}, default=sorted)
    write_atomically(os.path.join(scratch, "order.json"), written.encode())
    arguments = ["-p", "goalgate_probe", *more, "--rootdir=.", "-o", f"cache_dir={scratch}/cache", "--tb=line", "-q"]
    arguments += ["--maxfail=1"] if order.stop_at_first_failure else ["--maxfail=0", "--continue-on-collection-errors"]
    environment = {
        "GOALGATE_PROBE": scratch,
        "PYTEST_ADDOPTS": "",
        "PYTEST_CURRENT_TEST": "",
        "COVERAGE_FILE": os.path.join(scratch, "coverage"),
        "HYPOTHESIS_STORAGE_DIRECTORY": os.path.join(scratch, "hypothesis"),
        **env,
    }
    began = time.monotonic()
    finished = run_tool(setup, "pytest", arguments, environment)
    if finished is None:
        raise not_installed(setup, "pytest", "the project has tests to run")
    return _read(_events(scratch), finished, time.monotonic() - began, setup.python)


def _events(scratch: str) -> Iterator[dict[str, Any]]:
    for name in sorted(glob("*.events", root_dir=scratch)):
        # A process that was ended may have left half a line.
        *whole_lines, _ = (read_bytes(os.path.join(scratch, name)) or b"").split(b"\n")
        yield from map(json.loads, whole_lines)


class _Events:
    """What the probe wrote down, gathered by test."""

    def __init__(self) -> None:
        self.collected: dict[str, Result] = {}
        self.uncollected: dict[str, Result] = {}
        self.selected: set[str] = set()
        self.outcomes: dict[str, tuple[str, Failure | None]] = {}
        self.seconds: dict[str, float] = {}
        self.has_ended = False

    def add(self, event: dict[str, Any]) -> None:
        kind, failure = event.pop("event"), _failure(event.get("failure"))
        if kind == "collected":
            examples = tuple(Example(*example) for example in event["examples"])
            self.collected[event["id"]] = Result(**{**event, "aliases": tuple(event["aliases"]), "examples": examples})
        elif kind == "uncollected":
            path = event["path"]
            self.uncollected[path] = Result(path, path, status=event["status"], failure=failure)
        elif kind == "selected":
            self.selected.update(event["ids"])
        elif kind == "started":
            self.outcomes[event["id"]] = UNFINISHED, None
        elif kind == "ran":
            self._add_phase(event["id"], event["phase"], event["status"], failure)
            self.seconds[event["id"]] = self.seconds.get(event["id"], 0) + event["seconds"]
        elif kind == "finished":
            self.has_ended = True

    def _add_phase(self, test: str, phase: str, status: str, failure: Failure | None) -> None:
        """A test reports its set-up, its call, each subtest and its tear-down. A failure in any of them stands."""
        if phase != "call" and status == PASSED:
            return
        so_far, _ = self.outcomes.get(test, (UNFINISHED, None))
        if so_far == FAILED or (so_far == XFAILED and status != FAILED):
            return
        self.outcomes[test] = status, failure

    def results(self) -> list[Result]:
        found = []
        for test, result in self.collected.items():
            if_unreported = NOT_RUN if test in self.selected else DESELECTED
            status, failure = self.outcomes.get(test, (if_unreported, None))
            found.append(result._replace(status=status, failure=failure, seconds=self.seconds.get(test, 0)))
        return found


def _read(written: Iterator[dict[str, Any]], finished: Finished, seconds: float, python: str) -> Run:
    events = _Events()
    for event in written:
        events.add(event)
    results, uncollected = events.results(), list(events.uncollected.values())
    if finished.status == _USAGE_ERROR and not (results or uncollected):
        raise CannotJudge(f"pytest could not start under {python}:\n{finished.tail()}")
    by_alias: dict[str, list[Result]] = {}
    for result in results:
        for alias in result.aliases:
            by_alias.setdefault(alias, []).append(result)
    return Run(results, uncollected, _why_cut_short(finished, events.has_ended, results), finished, seconds, by_alias)


def _why_cut_short(finished: Finished, has_ended: bool, results: list[Result]) -> str:
    if finished.stopped:
        return finished.stopped
    if not has_ended or finished.status not in _USUAL_STATUSES:
        return f"stopped early, with exit status {finished.status}"
    if any(result.status in (NOT_RUN, UNFINISHED) for result in results):
        return "stopped before it had run every test"
    return ""


def _failure(facts: dict[str, Any] | None) -> Failure | None:
    if not facts:
        return None
    return Failure(tuple(facts["kinds"]), facts["message"], tuple(map(tuple, facts["frames"])), facts["module"])
