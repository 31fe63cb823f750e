"""A stack of layers, allow-lists and module boundaries that permit more than they did."""

from collections.abc import Iterator
from itertools import permutations

from goalgate.checks.architecture.module_boundaries import forbidden_to
from goalgate.checks.policy.sides import Sides
from goalgate.core.names import within
from goalgate.core.violation import Violation
from goalgate.source.architecture.layout import Layout
from goalgate.source.project import Project


def loosened_architecture(sides: Sides) -> Iterator[Violation]:
    """It is compared file by file, so a layer or a module may be renamed, split or moved."""
    old, new = sides.old.project, sides.new.project
    config = sides.new.policy.config_file
    if sides.old.policy.require_layer and not sides.new.policy.require_layer:
        yield sides.violation(config, "require_layer", "`require_layer` is turned off", ("require_layer",))
    if old is None or new is None or config not in sides.edited:
        return
    kept = _kept_files(sides, old, new)
    for near, problems in (("layers", _looser_layers), ("modules", _looser_modules)):
        for name, problem in dict(problems(old.layout, new.layout, kept)).items():
            yield sides.violation(config, f"{near}.{name}", problem, (near, name))


def _kept_files(sides: Sides, old: Project, new: Project) -> dict[str, str]:
    """The new path of each, by its old one."""
    return {path: now for path in old.files if (now := sides.moves.now_at(path)) in new.files}


def _looser_layers(old: Layout, new: Layout, kept: dict[str, str]) -> Iterator[tuple[str, str]]:
    # `code_moved_out_of_layer` judges the files that move, and `reassigned_files` those that end up in no layer.
    shifts = {(old.layer_of(path), new.layer_of(path)) for path, now in kept.items() if path == now}
    pairs = sorted((was, now) for was, now in shifts if was and now)
    if old.is_own_stack or new.is_own_stack:
        for (importer, importer_now), (imported, imported_now) in permutations(pairs, 2):
            if imported in old.forbidden_to(importer) and imported_now not in new.forbidden_to(importer_now):
                yield importer, f"code of the {importer} layer may now import code of the {imported} layer"
    for name, name_now in pairs:
        was, now = old.layer_named(name), new.layer_named(name_now)
        if was and now and (more := _gained(was.may_use, now.may_use)):
            yield name, f"`may_use` of the {name} layer gains {more}"


def _looser_modules(old: Layout, new: Layout, kept: dict[str, str]) -> Iterator[tuple[str, str]]:
    places: dict[str, str | None] = {}
    for path, now in kept.items():
        # Its own file, or else its first, stands for a module.
        if (place := old.declared_module_of(path)) and (path == now or place not in places):
            places[place] = new.declared_module_of(now)
    for place, place_now in places.items():
        name, was = old.name_of(place), old.boundaries[place]
        if place_now is None:
            yield was.pattern, f"{name} is no longer one of `modules`"
            continue
        if more := _gained(was.public, new.boundaries[place_now].public):
            yield was.pattern, f"`public` of {name} gains {more}"
        still_forbidden = forbidden_to(new, place_now)
        for other in forbidden_to(old, place):
            if places.get(other) and places[other] not in still_forbidden:
                yield was.pattern, f"{name} may now import {old.name_of(other)}"


def _gained(was: tuple[str, ...] | None, now: tuple[str, ...] | None) -> str:
    """What an allow-list newly allows; empty if nothing."""
    if was is None:
        return ""
    if now is None:
        return "everything"
    return ", ".join(name for name in now if not any(within(name, allowed) for allowed in was))
