"""Chains of imports that lead out of a layer through modules that are in none."""

from functools import partial

from goalgate.source.cache.tracking import PERSISTED_PREFIX
from goalgate.source.module import Module
from goalgate.source.syntax.facts import Import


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


def chain_outward(start: Module, forbidden: tuple[str, ...], runtime_only: bool) -> list[Module]:
    """The shortest chain from a module in no layer to a forbidden layer; empty if there is none."""
    if start.layer is not None:
        return []
    tracker = start.project.tracker
    # Under this prefix and its path, the tracker keeps each module's next step: its distance from a forbidden layer
    # and the path of the next module on the way there, or None if there is no way.
    prefix = f"{PERSISTED_PREFIX}outward {','.join(forbidden)} {runtime_only} "
    if prefix + start.path not in tracker.values:
        _record_next_steps(start, forbidden, runtime_only, prefix)
    tracker.reading.add(prefix + start.path)
    chain = [start]
    while chain[-1].layer is None:
        step = tracker.values[prefix + chain[-1].path]
        if step is None:
            break
        _, next_path = step
        chain.append(start.project.module(next_path))
    return chain if len(chain) > 1 else []


def _record_next_steps(start: Module, forbidden: tuple[str, ...], runtime_only: bool, prefix: str) -> None:
    """Search backwards from the forbidden layers, for every module in no layer that `start` leads to.

    Ties go to the lesser path, so the answer does not depend on which module was asked about first.
    """
    steps = start.project.tracker.values
    importers, unsolved = _explore(start, runtime_only, prefix)
    by_distance: dict[int, list[Module]] = {}
    for module in importers:
        if module.layer in forbidden:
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


def _explore(start: Module, runtime_only: bool, prefix: str) -> tuple[dict[Module, list[Module]], list[Module]]:
    """Follow imports through the modules in no layer whose next step is not known yet.

    Gives the importers of every module that was reached, and the modules that were followed.
    """
    tracker = start.project.tracker
    importers: dict[Module, list[Module]] = {start: []}
    unsolved = [start]
    # The list grows as the loop runs.
    for module in unsolved:
        targets, reads = tracker.record(partial(_targets, module, runtime_only))
        for target in targets:
            if target.layer is None:
                reads.add(prefix + target.path)
                if target not in importers and prefix + target.path not in tracker.values:
                    unsolved.append(target)
            importers.setdefault(target, []).append(module)
        tracker.reads_of[prefix + module.path] = tuple(reads)
    return importers, unsolved


def _targets(module: Module, runtime_only: bool) -> set[Module]:
    targets: set[Module] = set()
    for imported in module.imports:
        if not (runtime_only and "type_checking" in imported.context):
            targets.update(loaded_by(module, imported))
    return targets
