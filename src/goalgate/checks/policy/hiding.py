"""Production code put where the checks do not read it, or take it for something else."""

import os
from collections.abc import Iterator

from goalgate.change.diff.before import project_before
from goalgate.checks.policy.sides import Sides
from goalgate.config.layers import INNER_ROLES
from goalgate.core.names import matches_path, within
from goalgate.core.violation import Violation
from goalgate.source.module import Module
from goalgate.source.project import Project
from goalgate.source.semantics.symbols import Defined, resolve_import
from goalgate.source.syntax.facts import Import

_KEEP_CHECKED = "Keep it as a plain file in a folder of its layer that is neither excluded, ignored nor hidden."


def imports_of_unchecked_code(sides: Sides) -> Iterator[Violation]:
    """Production code that comes to rely on test code or on a script."""
    before, after = project_before(sides.change), sides.change.project
    for edit in sides.change.edits:
        if edit.new_path not in after.files or not after.module(edit.new_path).is_production:
            continue
        already_imported = set()
        if edit.old_path in before.files:
            old_imports = _non_production_imports(before.module(edit.old_path))
            already_imported = {sides.moves.now_at(target.path) for _, target in old_imports}
        module = after.module(edit.new_path)
        for known, target in _non_production_imports(module):
            if target.path not in already_imported:
                kind = "test code" if target.is_test else "a script or an example"
                message = f"production code imports {target.path}, which is not checked, as it counts as {kind}"
                step = f"Move what {module.name} needs out of {target.path}, into a production module of its layer."
                yield module.violation(known, target.path, message, [step])


def _non_production_imports(module: Module) -> Iterator[tuple[Import, Module]]:
    for known in module.imports:
        for target in _modules_behind(module, known):
            if not target.is_production and target.path in module.project.files:
                yield known, target


def _modules_behind(importer: Module, known: Import) -> list[Module]:
    """The module that defines what an import takes, and the one that the import loads."""
    found = []
    symbol = resolve_import(importer, known)
    if isinstance(symbol, Defined):
        found.append(symbol.module)
    elif isinstance(symbol, Module):
        found.append(symbol)
    if located := importer.project.target_of(importer, known):
        loaded, _ = located
        if loaded not in found:
            found.append(loaded)
    return found


def unread_source(sides: Sides, adopting: bool) -> Iterator[Violation]:
    """Files in git that goalgate's listing leaves out: excluded, or in a folder made to look like an environment."""
    for edit in sides.change.edits:
        path = edit.new_path
        is_left_out = path.endswith(".py") and path not in sides.change.project.files
        if is_left_out and _should_be_read(sides, edit.old_path, path, adopting):
            message = f"{path} is source code in a place that no check reads"
            yield sides.violation(path, path, message, step=_KEEP_CHECKED)


def _should_be_read(sides: Sides, old_path: str, path: str, adopting: bool) -> bool:
    layout = sides.change.project.layout
    if adopting:
        return bool(layout.layer_of(path))
    if old_path == path:
        return False
    if old_path:
        was_read = sides.old.project is not None and old_path in sides.old.project.files
        return was_read and layout.is_production(old_path)
    if matches_path(path, sides.change.policy.exclude):
        # What the base excludes may grow, as migrations and generated clients do, but not by business logic.
        return layout.role_of(path) in INNER_ROLES and _is_imported(sides, path)
    return bool(layout.layer_of(path)) or _is_imported(sides, path)


def _is_imported(sides: Sides, path: str) -> bool:
    project = sides.change.project
    name = project.layout.name_of(path)
    production = [module for module in project.modules() if module.is_production]
    return any(_imports_unlisted(module, known, name) for module in production for known in module.imports)


def _imports_unlisted(importer: Module, known: Import, name: str) -> bool:
    """Whether an import reaches into the named module, which is not among the project's files."""
    located = importer.project.target_of(importer, known)
    if not located:
        return within(f"{known.module}.{known.name}", name)
    package, rest = located
    return bool(rest) and within(f"{package.name}.{rest}", name) and len(name) > len(package.name)


def links_to_unchecked_code(sides: Sides) -> Iterator[Violation]:
    """A link among the source, through which Python is imported whose edits would not count as production's."""
    root = os.path.realpath(sides.new.root)
    for edit in sides.change.edits:
        link = edit.new_path
        on_disk = os.path.join(root, link)
        if not os.path.islink(on_disk) or edit.old_blob == edit.new_blob:
            continue
        target = os.path.relpath(os.path.realpath(on_disk), root).replace(os.sep, "/")
        in_folder = [path for path in sides.new.paths if path.endswith(".py") and path.startswith(f"{target}/")]
        real_paths = in_folder or [target]
        if any(_escapes_checks(sides.change.project, real, link + real.removeprefix(target)) for real in real_paths):
            message = f"{link} is a link to {target}, which is not checked as a file in the link's place would be"
            yield sides.violation(link, link, message, step=_KEEP_CHECKED)


def _escapes_checks(project: Project, real_path: str, linked_path: str) -> bool:
    layout = project.layout
    layer = layout.layer_of(linked_path)
    looks_like_source = layout.is_production(linked_path) and (linked_path in project.files or bool(layer))
    is_checked = real_path in project.files and layout.is_production(real_path)
    is_in_same_layer = layer is None or layer == layout.layer_of(real_path)
    return looks_like_source and not (is_checked and is_in_same_layer)
