"""Chains of imports that lead out of a layer through modules that are in none."""

from functools import partial

from goalgate.source.cache.tracking import LASTING
from goalgate.source.module import Module
from goalgate.source.syntax.facts import Import


def loaded_by(importer: Module, known: Import) -> list[Module]:
    """The import's target, and the packages above it whose `__init__.py` runs on the way.

    A package above the importer has run already, so it counts only as a target that a name is taken from.
    """
    located = importer.project.target_of(importer, known)
    if located is None:
        return []
    found = [located[0]]
    folder = located[0].stem.rpartition("/")[0]
    while (
        folder
        and not importer.path.startswith(f"{folder}/")
        and f"{folder}/" not in importer.project.layout.source_roots
    ):
        package = importer.project.at(folder)
        if package and package.layer is None:
            found.append(package)
        folder = folder.rpartition("/")[0]
    return found


def chain_outward(start: Module, forbidden: tuple[str, ...], runtime_only: bool) -> list[Module]:
    """The shortest chain from a module in no layer to a forbidden layer; empty if there is none."""
    if start.layer is not None:
        return []
    tracker = start.project.tracker
    prefix = f"{LASTING}outward {','.join(forbidden)} {runtime_only} "
    if prefix + start.path not in tracker.values:
        _solve(start, forbidden, runtime_only, prefix)
    tracker.reading.add(prefix + start.path)
    chain = [start]
    while chain[-1].layer is None and (step := tracker.values[prefix + chain[-1].path]):
        chain.append(start.project.module(step[1]))
    return chain if len(chain) > 1 else []


def _solve(start: Module, forbidden: tuple[str, ...], runtime_only: bool, prefix: str) -> None:
    """Find the next step, and the distance, for every module in no layer that `start` leads to.

    Ties go to the lesser path, so the answer does not depend on which module was asked about first.
    """
    tracker = start.project.tracker
    importers: dict[Module, list[Module]] = {start: []}
    unsolved = [start]
    by_distance: dict[int, list[Module]] = {}
    for module in unsolved:
        targets, reads = tracker.record(partial(_targets, module, runtime_only))
        for target in targets:
            if target.layer is None:
                reads.add(prefix + target.path)
            if target not in importers:
                importers[target] = []
                if target.layer in forbidden:
                    by_distance.setdefault(0, []).append(target)
                elif step := tracker.values.get(prefix + target.path):
                    by_distance.setdefault(step[0], []).append(target)
                elif target.layer is None and prefix + target.path not in tracker.values:
                    unsolved.append(target)
            importers[target].append(module)
        tracker.reads_of[prefix + module.path] = tuple(reads)
    tracker.values.update({prefix + module.path: None for module in unsolved})
    while by_distance:
        distance = min(by_distance)
        for target in sorted(by_distance.pop(distance), key=lambda module: module.path):
            for module in importers[target]:
                if tracker.values[prefix + module.path] is None:
                    tracker.values[prefix + module.path] = distance + 1, target.path
                    by_distance.setdefault(distance + 1, []).append(module)


def _targets(module: Module, runtime_only: bool) -> set[Module]:
    wanted = [known for known in module.imports if not (runtime_only and "type_checking" in known.context)]
    return {target for known in wanted for target in loaded_by(module, known)}
