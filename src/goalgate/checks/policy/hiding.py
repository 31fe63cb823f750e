"""Production code put where the checks do not read it, or take it for something else."""

import os
from collections.abc import Iterator

from goalgate.change.diff.pairing import pairing_of
from goalgate.checks.policy.sides import Sides
from goalgate.config.layers import INNER_ROLES
from goalgate.core.names import matches_path, within
from goalgate.core.violation import Violation
from goalgate.source.module import Module
from goalgate.source.semantics.symbols import Defined, resolve_import
from goalgate.source.syntax.facts import Import

_IN_SIGHT = "Keep it as a plain file in a folder of its layer that is neither excluded, ignored nor hidden."


def disguised(sides: Sides) -> Iterator[Violation]:
    """Production code that comes to rely on test code or on a script."""
    pairing = pairing_of(sides.change)
    before, after = pairing.before, pairing.after
    for edit in sides.change.edits:
        if edit.new_path in after.files and (module := after.module(edit.new_path)).is_production:
            was = before.module(edit.old_path) if edit.old_path in before.files else None
            had = {sides.now_at(target.path) for _, target in _stowaways(was)} if was else set()
            for known, target in _stowaways(module):
                if target.path not in had:
                    kind = "test code" if target.is_test else "a script or an example"
                    message = f"production code imports {target.path}, which is not judged, as it counts as {kind}"
                    step = f"Move what {module.name} needs out of {target.path}, into a production module of its layer."
                    yield module.violation(known, target.path, message, [step])


def _stowaways(module: Module) -> Iterator[tuple[Import, Module]]:
    """The module that an import loads counts, and so does the one that defines what it takes."""
    for known in module.imports:
        symbol, located = resolve_import(module, known), module.project.target_of(module, known)
        for target in dict.fromkeys((symbol.module if isinstance(symbol, Defined) else symbol, located and located[0])):
            if isinstance(target, Module) and not target.is_production and target.path in module.project.files:
                yield known, target


def unread(sides: Sides, adopting: bool) -> Iterator[Violation]:
    """Files in git that goalgate's listing leaves out: excluded, or in a folder made to look like an environment."""
    for origin, path, *_ in sides.change.edits:
        is_left_out = path.endswith(".py") and path not in sides.change.project.files
        if is_left_out and (origin != path or adopting) and _belongs_in_sight(sides, origin, path, adopting):
            yield sides.loosened(path, path, f"{path} is source code in a place that no check reads", step=_IN_SIGHT)


def _belongs_in_sight(sides: Sides, origin: str, path: str, adopting: bool) -> bool:
    layout = sides.change.project.layout
    if origin and not adopting:
        return bool(sides.old.project and origin in sides.old.project.files and layout.is_production(origin))
    layer = layout.layer_of(path)
    if adopting or not matches_path(path, sides.change.policy.exclude):
        return bool(layer) or (not adopting and _is_imported(sides, path))
    # What the base excludes may grow, as migrations and generated clients do, but not by business logic.
    return layout.role_of(path) in INNER_ROLES and _is_imported(sides, path)


def _is_imported(sides: Sides, path: str) -> bool:
    project = sides.change.project
    name = project.layout.name_of(path)
    for module in (module for module in project.modules() if module.is_production):
        for known in module.imports:
            if located := project.target_of(module, known):
                target, rest = located
                if rest and within(f"{target.name}.{rest}", name) and len(name) > len(target.name):
                    return True
            elif within(f"{known.module}.{known.name}", name):
                return True
    return False


def linked(sides: Sides) -> Iterator[Violation]:
    """A link among the source, through which Python is imported whose edits would not count as production's."""
    project, root = sides.change.project, os.path.realpath(sides.new.root)
    layout = project.layout
    for edit in sides.change.edits:
        path, place = edit.new_path, os.path.join(root, edit.new_path)
        if not os.path.islink(place) or edit.old_blob == edit.new_blob:
            continue
        target = os.path.relpath(os.path.realpath(place), root).replace(os.sep, "/")
        behind = [other for other in sides.new.paths if other.endswith(".py") and other.startswith(f"{target}/")]
        seen_as = {other: path + other.removeprefix(target) for other in behind} or {target: path}
        for real, seen in seen_as.items():
            is_source = layout.is_production(seen) and (seen in project.files or layout.layer_of(seen))
            is_judged = real in project.files and layout.is_production(real)
            if is_source and not (is_judged and layout.layer_of(seen) in (None, layout.layer_of(real))):
                message = f"{path} is a link to {target}, which is not judged as the code that it stands for"
                yield sides.loosened(path, path, message, step=_IN_SIGHT)
                break
