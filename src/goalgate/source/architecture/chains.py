"""Chains of imports that lead out of a layer, or a declared module, through files that are in none."""

from enum import Enum, auto
from functools import partial
from typing import NamedTuple

from goalgate.core.digests import digest
from goalgate.source.cache.tracking import PERSISTED_PREFIX
from goalgate.source.module import Module
from goalgate.source.semantics.symbols import Defined, resolve_import, route
from goalgate.source.syntax.facts import Import


class Grouping(Enum):
    LAYER = auto()
    DECLARED_MODULE = auto()

    def of(self, module: Module) -> str | None:
        return module.layer if self is Grouping.LAYER else module.declared_module


class Search(NamedTuple):
    grouping: Grouping
    # The layers or declared modules that a chain must not reach.
    forbidden: tuple[str, ...]
    runtime_only: bool

    @property
    def prefix(self) -> str:
        """Under this and its path, the tracker keeps each file's next step.

        That is its distance from a forbidden group and the path of the next file on the way; or None, for no way.
        """
        return f"{PERSISTED_PREFIX}outward {digest(self)} "


def forbidden_chain(importer: Module, imported: Import, search: Search) -> list[Module]:
    """The shortest one from an import's target to a forbidden group, by a re-export or through files in no group."""
    located = importer.project.target_of(importer, imported)
    if located is None:
        return []
    target, name = located
    if search.grouping.of(target) in search.forbidden:
        return [target]
    if name and name == imported.name:
        symbol = resolve_import(importer, imported)
        origin = symbol.module if isinstance(symbol, Defined) else symbol
        if isinstance(origin, Module) and search.grouping.of(origin) in search.forbidden:
            return route(target, name)
    chains = [_chain_outward(loaded, search) for loaded in _next_links(importer, imported, search)]
    return min(filter(None, chains), key=len, default=[])


def _next_links(importer: Module, imported: Import, search: Search) -> list[Module]:
    loaded = loaded_by(importer, imported)
    if not loaded or (search.grouping is Grouping.LAYER and not importer.project.layout.is_own_stack):
        return loaded
    # Here a package often both holds what its parts share, and imports them all to start the program.
    target = loaded[0]
    if not (target.is_package and importer.path.startswith(f"{target.stem}/")):
        return [target]
    symbol = resolve_import(importer, imported)
    return [symbol.module] if isinstance(symbol, Defined) and symbol.module is not target else []


def loaded_by(importer: Module, imported: Import) -> list[Module]:
    """The import's target, and the packages above it whose `__init__.py` runs on the way.

    A package above the importer has run already, so it counts only as a target that a name is taken from.
    """
    project = importer.project
    located = project.target_of(importer, imported)
    if located is None:
        return []
    target, _ = located
    loaded = [target]
    folder = target.stem.rpartition("/")[0]
    while folder and not importer.path.startswith(f"{folder}/") and f"{folder}/" not in project.layout.source_roots:
        package = project.at(folder)
        if package and package.layer is None:
            loaded.append(package)
        folder = folder.rpartition("/")[0]
    return loaded


def _chain_outward(start: Module, search: Search) -> list[Module]:
    """The shortest chain from a file in no group to a forbidden one; empty if there is none."""
    if search.grouping.of(start) is not None:
        return []
    tracker, prefix = start.project.tracker, search.prefix
    if prefix + start.path not in tracker.values:
        _record_next_steps(start, search)
    tracker.reading.add(prefix + start.path)
    chain = [start]
    while search.grouping.of(chain[-1]) is None:
        step = tracker.values[prefix + chain[-1].path]
        if step is None:
            break
        _, next_path = step
        chain.append(start.project.module(next_path))
    return chain if len(chain) > 1 else []


def _record_next_steps(start: Module, search: Search) -> None:
    """Search backwards from the forbidden groups, for every file in no group that `start` leads to.

    Ties go to the lesser path, so the answer does not depend on which module was asked about first.
    """
    steps, prefix = start.project.tracker.values, search.prefix
    importers, unsolved = _explore(start, search)
    by_distance: dict[int, list[Module]] = {}
    for module in importers:
        if search.grouping.of(module) in search.forbidden:
            by_distance.setdefault(0, []).append(module)
        elif step := steps.get(prefix + module.path):
            distance, _ = step
            by_distance.setdefault(distance, []).append(module)
    for module in unsolved:
        steps[prefix + module.path] = None
    while by_distance:
        distance = min(by_distance)
        for target in sorted(by_distance.pop(distance), key=lambda module: module.path):
            for module in importers[target]:
                if steps[prefix + module.path] is None:
                    steps[prefix + module.path] = distance + 1, target.path
                    by_distance.setdefault(distance + 1, []).append(module)


def _explore(start: Module, search: Search) -> tuple[dict[Module, list[Module]], list[Module]]:
    """Follow imports through the files in no group whose next step is not known yet.

    Gives the importers of every module that was reached, and the modules that were followed.
    """
    tracker, prefix = start.project.tracker, search.prefix
    importers: dict[Module, list[Module]] = {start: []}
    unsolved = [start]
    # The list grows as the loop runs.
    for module in unsolved:
        targets, reads = tracker.record(partial(_targets, module, search))
        for target in targets:
            if search.grouping.of(target) is None:
                reads.add(prefix + target.path)
                if target not in importers and prefix + target.path not in tracker.values:
                    unsolved.append(target)
            importers.setdefault(target, []).append(module)
        tracker.reads_of[prefix + module.path] = tuple(reads)
    return importers, unsolved


def _targets(module: Module, search: Search) -> set[Module]:
    targets: set[Module] = set()
    for imported in module.imports:
        if not (search.runtime_only and "type_checking" in imported.context):
            targets.update(_next_links(module, imported, search))
    return targets
