"""Runs pytest under the probe, and reads back what happened to each test."""

import json
import os
import time
from collections.abc import Collection, Iterator, Mapping
from glob import glob
from typing import Any, NamedTuple

from goalgate.core.errors import CannotJudge
from goalgate.core.files import read_bytes, write_atomically
from goalgate.core.names import within
from goalgate.runners.process import Finished
from goalgate.runners.tools.launching import Bench, not_installed, run_tool

PASSED, FAILED, SKIPPED, XFAILED = "passed", "failed", "skipped", "xfailed"
DESELECTED, NOT_RUN, UNFINISHED = "deselected", "not run", "unfinished"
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
        return first if first.startswith("assert ") else f"{self.kinds[0]}: {first}".removesuffix(": ")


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


def run_pytest(bench: Bench, order: Order, scratch: str, env: Mapping[str, str] = {}) -> Run:
    """`scratch` is an empty folder for the probe's report and for pytest's own litter."""
    written = json.dumps({"root": bench.folder, **order._asdict()}, default=sorted)
    write_atomically(os.path.join(scratch, "order.json"), written.encode())
    arguments = ["-p", "goalgate_probe", "--rootdir=.", "-o", f"cache_dir={scratch}/cache", "--tb=line", "-q"]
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
    finished = run_tool(bench, "pytest", arguments, environment)
    if finished is None:
        raise not_installed(bench, "pytest", "the project has tests to run")
    return _read(_events(scratch), finished, time.monotonic() - began, bench.python)


def _events(scratch: str) -> Iterator[dict[str, Any]]:
    for name in sorted(glob("*.events", root_dir=scratch)):
        # A process that was ended may have left half a line.
        yield from map(json.loads, (read_bytes(os.path.join(scratch, name)) or b"").split(b"\n")[:-1])


def _read(events: Iterator[dict[str, Any]], finished: Finished, seconds: float, python: str) -> Run:
    collected: dict[str, Result] = {}
    uncollected: dict[str, Result] = {}
    selected: set[str] = set()
    outcomes: dict[str, tuple[str, Failure | None]] = {}
    ended = False
    for event in events:
        kind, failure = event.pop("event"), _failure(event.get("failure"))
        if kind == "collected":
            examples = tuple(Example(*example) for example in event["examples"])
            collected[event["id"]] = Result(**{**event, "aliases": tuple(event["aliases"]), "examples": examples})
        elif kind == "uncollected":
            uncollected[event["path"]] = Result(event["path"], event["path"], status=event["status"], failure=failure)
        elif kind == "selected":
            selected.update(event["ids"])
        elif kind == "started":
            outcomes[event["id"]] = UNFINISHED, None
        elif kind == "ran":
            before = outcomes.get(event["id"], (UNFINISHED, None))[0]
            tells = event["phase"] == "call" or event["status"] != PASSED
            # Subtests report one by one, and one that is skipped does not unmake its test.
            if tells and before != FAILED and (before != XFAILED or event["status"] == FAILED):
                outcomes[event["id"]] = event["status"], failure
        ended |= kind == "finished"
    results = []
    for name, result in collected.items():
        status, failure = outcomes.get(name, (NOT_RUN if name in selected else DESELECTED, None))
        results.append(result._replace(status=status, failure=failure))
    cut_short = finished.stopped
    if not cut_short and (not ended or finished.status not in (0, 1, 5)):
        cut_short = f"stopped early, with exit status {finished.status}"
    if not cut_short and any(result.status in (NOT_RUN, UNFINISHED) for result in results):
        cut_short = "stopped before it had run every test"
    if finished.status == _USAGE_ERROR and not (results or uncollected):
        raise CannotJudge(f"pytest could not start under {python}:\n{finished.tail()}")
    by_alias: dict[str, list[Result]] = {}
    for result in results:
        for alias in result.aliases:
            by_alias.setdefault(alias, []).append(result)
    return Run(results, list(uncollected.values()), cut_short, finished, seconds, by_alias)


def _failure(facts: dict[str, Any] | None) -> Failure | None:
    if not facts:
        return None
    return Failure(tuple(facts["kinds"]), facts["message"], tuple(map(tuple, facts["frames"])), facts["module"])
