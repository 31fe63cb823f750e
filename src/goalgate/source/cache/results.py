"""Keeps each check's violations for each file, and runs the check again only where an edit made them stale."""

from collections.abc import Callable, Mapping, Sequence
from functools import partial
from itertools import chain
from sys import intern
from typing import TYPE_CHECKING, NamedTuple

from goalgate.config.layers import INNER_ROLES
from goalgate.core.violation import Violation
from goalgate.source.cache.invalidation import changed_keys
from goalgate.source.cache.tracking import PERSISTED_PREFIX, UNTRACKED, invalidated
from goalgate.source.project import Project

if TYPE_CHECKING:
    from goalgate.source.module import Module

Judge = Callable[["Module"], list[Violation]]
# The tracker's keys that were read, by path or by query.
Reads = dict[str, tuple[str, ...]]
# Each check's judge, with the files that it has yet to judge.
_Waiting = Mapping[str, tuple[Judge, set[str]]]
# A check's name, a path, the violations found there, and the keys that were read to find them.
_FileResult = tuple[str, str, list[Violation], tuple[str, ...]]

# Past this many files to judge, it pays to extract the inner layers' facts first.
_MAX_FILES_WITHOUT_PRELOADING = 100
# Each change of options leaves a set of results behind. Past this many sets, the cache starts again.
_MAX_CHECKS_KEPT = 64


class _CheckResults(NamedTuple):
    """The results of one check with one set of options, by path."""

    violations: dict[str, list[Violation]]
    reads: Reads
    unjudged: set[str]


class _State(NamedTuple):
    # The settings that every result depends on.
    stamp: object
    # The id of each file's content when the results were brought up to date.
    files: dict[str, str]
    checks: dict[str, _CheckResults]
    # What each memoised query read.
    queries: Reads
    # The values of the queries that are kept between runs.
    values: dict[str, object]


def judge_modules(project: Project, judges: Mapping[str, Judge], group: str) -> dict[str, list[Violation]]:
    """Each judge's violations over the whole project. The results of one group are loaded and saved together."""
    key = f"results {group}"
    state = _load_state(project, key)
    is_current = state.files == project.files
    if not is_current:
        _drop_stale_results(project, state)
    waiting = {}
    for name, judge in judges.items():
        if name not in state.checks:
            state.checks[name] = _CheckResults({}, {}, unjudged=set(project.files))
        if state.checks[name].unjudged:
            waiting[name] = judge, state.checks[name].unjudged
    if waiting:
        _judge_waiting(project, state, waiting)
    if waiting or not is_current:
        project.store.put(key, state._replace(files=project.files))
    return {name: list(chain.from_iterable(state.checks[name].violations.values())) for name in judges}


def _load_state(project: Project, key: str) -> _State:
    stamp = project.layout, project.policy.io_packages, project.policy.test_naming
    state: _State | None = project.store.get(key)
    if state is None or state.stamp != stamp or len(state.checks) > _MAX_CHECKS_KEPT:
        return _State(stamp, project.files, checks={}, queries={}, values={})
    return state


def _drop_stale_results(project: Project, state: _State) -> None:
    old_files, files = state.files, project.files
    edited = [path for path, new_id in files.items() if old_files.get(path, new_id) != new_id]
    added_or_removed = files.keys() ^ old_files.keys()
    stale = invalidated(changed_keys(project, old_files, edited, added_or_removed), state.queries)
    for query in stale & state.queries.keys():
        del state.queries[query]
        state.values.pop(query, None)
    for results in state.checks.values():
        dependants = [path for path, reads in results.reads.items() if not stale.isdisjoint(reads)]
        for path in (*edited, *added_or_removed, *dependants):
            results.violations.pop(path, None)
            results.reads.pop(path, None)
            if path in files:
                results.unjudged.add(path)
            else:
                results.unjudged.discard(path)


def _judge_waiting(project: Project, state: _State, waiting: _Waiting) -> None:
    """Judge the files that have no result, and add what is found to the state."""
    paths = sorted(set().union(*(unjudged for _, unjudged in waiting.values())))
    if len(paths) > _MAX_FILES_WITHOUT_PRELOADING:
        inner = [path for path in paths if project.layout.role_of(path) in INNER_ROLES]
        project.in_parallel(inner, partial(_preload_definitions, project))
    project.tracker.values.update(state.values)
    batches = project.in_parallel(paths, partial(_judge_batch, project, waiting))
    for name in waiting:
        results = state.checks[name]
        for path in results.unjudged & results.violations.keys():
            del results.violations[path]
        results.unjudged.clear()
    for judged, queries, values in batches:
        state.queries.update({intern(query): _shared(reads) for query, reads in queries.items()})
        state.values.update(values)
        _add_results(state, judged)


def _add_results(state: _State, judged: list[_FileResult]) -> None:
    for name, path, violations, reads in judged:
        results = state.checks[name]
        results.reads[intern(path)] = _shared(reads)
        if violations:
            results.violations[path] = violations
        if UNTRACKED in reads:
            results.unjudged.add(path)


def _shared(keys: tuple[str, ...]) -> tuple[str, ...]:
    """A pickle holds equal strings once only if they are one object, and every edit loads and saves these."""
    return tuple(map(intern, keys))


def _preload_definitions(project: Project, paths: Sequence[str]) -> None:
    """Most modules need the inner layers' facts; extracting them first saves every worker from doing it."""
    for module in map(project.module, paths):
        # Asking for any one name extracts them all.
        module.definition("")
        module.release()


def _judge_batch(
    project: Project, waiting: _Waiting, paths: Sequence[str]
) -> tuple[list[_FileResult], Reads, dict[str, object]]:
    """The results, what the queries behind them read, and the values of those queries that are worth keeping."""
    judged: list[_FileResult] = []
    all_reads: set[str] = set()
    for path in paths:
        module = project.module(path)
        for name, (judge, unjudged) in waiting.items():
            if path not in unjudged:
                continue
            violations, reads = project.tracker.record(partial(judge, module))
            if violations or reads:
                # An edit to the file itself makes its results stale in any case.
                outside_reads = [key for key in reads if not key.startswith(path)]
                judged.append((name, path, violations, tuple(outside_reads)))
                all_reads.update(outside_reads)
        module.release()
    queries = project.tracker.queries_behind(all_reads)
    values = {query: project.tracker.values[query] for query in queries if query.startswith(PERSISTED_PREFIX)}
    return judged, queries, values
