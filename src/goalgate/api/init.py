"""`init`."""

import os
from collections import Counter

from goalgate.api.session import Session
from goalgate.config.policy import CONFIG_FILE, Policy
from goalgate.config.template import first_config
from goalgate.core.errors import CannotJudge
from goalgate.core.files import write_atomically
from goalgate.source.architecture.detection import NoLayersFound, layer_patterns
from goalgate.source.cache.store import Store
from goalgate.source.project import Project

Layers = dict[str, tuple[str, ...]]


def init(session: Session, config: str | None) -> str:
    path = session.relative(config, must_be_inside=False) if config else CONFIG_FILE
    target = os.path.join(session.root, path)
    if os.path.lexists(target):
        raise CannotJudge("this file exists already; edit it, or delete it and run `goalgate init` again", path)
    undecided = session.policy._replace(layers=None, source_roots=None, detect_layers=False)
    try:
        project = Project(session.root, undecided, Store())
        notes = project.notes
        next_step = "run `goalgate check`. To keep today's violations from blocking, run `goalgate baseline`."
    except NoLayersFound as error:
        project = Project(session.root, undecided._replace(layers={}), Store())
        notes = [error.finding]
        next_step = f"name your layers in {path}, then run `goalgate check`."
    layout = project.layout
    names = [layout.name_of(file) for file in project.files if layout.is_production(file)]
    package = next((name.partition(".")[0] for name in names if "." in name), "shop")
    roots, layers = _roots_and_layers(project, undecided)
    write_atomically(target, first_config(roots, layers, package).encode())
    return "\n".join([f"Wrote {path}.", *(f"  {note}" for note in notes), f"Next: {next_step}\n"])


def _roots_and_layers(project: Project, policy: Policy) -> tuple[tuple[str, ...], Layers]:
    """The most general settings that, when they are read back, place every module as detection does."""
    layout = project.layout
    exact = {layer: tuple(patterns) for layer, patterns in layer_patterns(layout).items()}
    general = {layer: _for_any_context(patterns) for layer, patterns in exact.items()}
    every_root = tuple(root.rstrip("/") or "." for root in layout.source_roots)
    folders = tuple(root for root in every_root if root != ".")
    # Several roots are left to detection, so that it finds the next package of a workspace too.
    candidates = [folders, (), every_root] if len(folders) == 1 else [(), every_root]
    for roots in candidates:
        for layers in (general, exact):
            if _places_alike(project, policy._replace(source_roots=roots or None, layers=layers, detect_layers=True)):
                return roots, layers
    return every_root, {}


def _for_any_context(names: tuple[str, ...]) -> tuple[str, ...]:
    """`shop.*.domain`, for two or more names that differ only in the package that holds the layer."""

    def starred(name: str) -> str:
        *above, last = name.split(".")
        return ".".join([*above[:-1], "*", last]) if above else name

    counts = Counter(map(starred, names))
    return tuple(dict.fromkeys(starred(name) if counts[starred(name)] > 1 else name for name in names))


def _places_alike(project: Project, policy: Policy) -> bool:
    try:
        written = Project(project.root, policy, project.store).layout
    except CannotJudge:
        return False
    layout = project.layout
    code = [path for path in project.files if not layout.is_test(path)]
    return written.layer_paths == layout.layer_paths and all(written.name_of(p) == layout.name_of(p) for p in code)
