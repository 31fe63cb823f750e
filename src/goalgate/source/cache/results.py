"""Keeps each check's violations for each file, and works out which of them an edit has made stale."""

from collections.abc import Callable, Mapping, Sequence
from functools import partial
from typing import TYPE_CHECKING, NamedTuple

from goalgate.config.layers import INNER_ROLES
from goalgate.core.violation import Violation
from goalgate.source.cache.tracking import LASTING, UNTRACKED, invalidated
from goalgate.source.files.scanning import MARKERS, marked
from goalgate.source.project import Project, folders_of

if TYPE_CHECKING:
    from goalgate.source.module import Module

Judge = Callable[["Module"], list[Violation]]
Reads = dict[str, tuple[str, ...]]
# Each unit's judge, with the files that it has yet to judge.
_Waiting = Mapping[str, tuple[Judge, set[str]]]

# Past this many edited files, comparing each one's old and new facts costs more than it saves.
_MOST_COMPARED = 30
_MOST_UNPREPARED = 100
_MOST_UNITS = 64


class _Unit(NamedTuple):
    """One check with one set of options."""

    violations: dict[str, list[Violation]]
    reads: Reads
    unjudged: set[str]


class _State(NamedTuple):
    stamp: object
    # The identity of each file's content when the results were brought up to date.
    files: dict[str, str]
    units: dict[str, _Unit]
    # What each memoised query read.
    queries: Reads
    values: dict[str, object]


def judge_modules(project: Project, judges: Mapping[str, Judge], shelf: str) -> dict[str, list[Violation]]:
    """Each unit's violations over the whole project. The units on one shelf are loaded and saved together."""
    files = project.files
    stamp = project.layout, project.policy.io_packages, project.policy.test_naming
    state: _State | None = project.store.get(f"results {shelf}")
    if state is None or state.stamp != stamp or len(state.units) > _MOST_UNITS:
        state = _State(stamp, files, {}, {}, {})
    is_current = state.files == files
    if not is_current:
        _invalidate(project, state, files)
    units = {name: state.units.setdefault(name, _Unit({}, {}, set(files))) for name in judges}
    if waiting := {name: (judges[name], unit.unjudged) for name, unit in units.items() if unit.unjudged}:
        _catch_up(project, state, waiting)
    if waiting or not is_current:
        project.store.put(f"results {shelf}", state._replace(files=files))
    return {name: [found for listed in unit.violations.values() for found in listed] for name, unit in units.items()}


def _catch_up(project: Project, state: _State, waiting: _Waiting) -> None:
    paths = sorted(set().union(*(unjudged for _, unjudged in waiting.values())))
    if len(paths) > _MOST_UNPREPARED:
        inner = [path for path in paths if project.layout.role_of(path) in INNER_ROLES]
        project.in_parallel(inner, partial(_prepare, project))
    project.tracker.values.update(state.values)
    shares = project.in_parallel(paths, partial(_judge, project, waiting))
    for unit in map(state.units.__getitem__, waiting):
        for path in unit.unjudged & unit.violations.keys():
            del unit.violations[path]
        unit.unjudged.clear()
    for judged, queries, values in shares:
        state.queries.update(queries)
        state.values.update(values)
        for name, path, violations, reads in judged:
            unit = state.units[name]
            unit.reads[path] = reads
            if violations:
                unit.violations[path] = violations
            if UNTRACKED in reads:
                unit.unjudged.add(path)


def _prepare(project: Project, paths: Sequence[str]) -> None:
    """Most modules need the inner layers' facts; extracting them first saves every worker from doing it."""
    for module in map(project.module, paths):
        module.definition("")
        module.release()


def _judge(
    project: Project, waiting: _Waiting, paths: Sequence[str]
) -> tuple[list[tuple[str, str, list[Violation], tuple[str, ...]]], Reads, dict[str, object]]:
    judged = []
    for path in paths:
        module = project.module(path)
        for name, (judge, unjudged) in waiting.items():
            if path in unjudged:
                violations, reads = project.tracker.record(partial(judge, module))
                if violations or reads:
                    # An edit to the file itself makes its results stale in any case.
                    judged.append((name, path, violations, tuple([key for key in reads if not key.startswith(path)])))
        module.release()
    queries = project.tracker.queries_behind(key for *_, reads in judged for key in reads)
    return judged, queries, {token: project.tracker.values[token] for token in queries if token.startswith(LASTING)}


def _invalidate(project: Project, state: _State, files: dict[str, str]) -> None:
    old = state.files
    edited = [path for path, now in files.items() if old.get(path, now) != now]
    come_or_gone = files.keys() ^ old.keys()
    keys = {f"!{path}" for path in edited} | {key for path in come_or_gone for key in _all(path)}
    for path in edited:
        keys.update(_changed_facts(project, path, old[path]) if len(edited) <= _MOST_COMPARED else _all(path))
    endings = {marker: marked(marker) for marker in MARKERS}
    for path in (*edited, *come_or_gone):
        was, now = old.get(path, ""), files.get(path, "")
        keys.update(f"#{marker!r}" for marker, ends in endings.items() if was.endswith(ends) != now.endswith(ends))
    if come_or_gone:
        stems = {path.removesuffix(".py").removesuffix("__init__").rstrip("/") for path in come_or_gone}
        stems |= {path.removesuffix(".py") for path in come_or_gone}
        keys |= {"#files", *(f"?{stem}" for stem in stems | (folders_of(old) ^ project.folders))}
    stale = invalidated(keys, state.queries)
    for token in stale & state.queries.keys():
        del state.queries[token]
        state.values.pop(token, None)
    for unit in state.units.values():
        for path in (
            *edited,
            *come_or_gone,
            *(path for path, reads in unit.reads.items() if not stale.isdisjoint(reads)),
        ):
            unit.violations.pop(path, None)
            unit.reads.pop(path, None)
            (unit.unjudged.add if path in files else unit.unjudged.discard)(path)


def _all(path: str) -> list[str]:
    """The keys that stand for any of a file's definitions, for its imports, and for its content."""
    return [path, f"{path}:<imports>", f"!{path}"]


def _changed_facts(project: Project, path: str, old_digest: str) -> list[str]:
    from goalgate.source.module import DEFINITIONS, IMPORTS

    module = project.module(path)
    definitions = project.store.get(f"{old_digest}/{DEFINITIONS}")
    keys = [] if module.has_imports_of(old_digest) else [IMPORTS]
    if definitions is None:
        return [path, *(f"{path}:{key}" for key in keys)]
    now = module.definitions
    names = [name for name in definitions.keys() | now.keys() if repr(definitions.get(name)) != repr(now.get(name))]
    keys += [DEFINITIONS, *names] if names or list(definitions) != list(now) else []
    return [f"{path}:{key}" for key in keys]
