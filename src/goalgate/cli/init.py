"""`init`."""

import os

from goalgate.cli.session import Session
from goalgate.config.policy import CONFIG_FILE, Policy
from goalgate.config.template import first_config
from goalgate.core.errors import CannotJudge
from goalgate.core.files import write_atomically
from goalgate.source.detection import layer_patterns
from goalgate.source.project import Project
from goalgate.source.store import Store


def init(config: str | None = None) -> str:
    session = Session()
    path = session.relative(config, must_be_inside=False) if config else CONFIG_FILE
    if os.path.lexists(target := os.path.join(session.root, path)):
        raise CannotJudge("this file exists already; edit it, or delete it and run `goalgate init` again", path)
    undecided = session.policy._replace(layers=None, source_roots=None)
    try:
        project = Project(session.root, undecided, Store())
        notes = project.notes
        next_step = "run `goalgate check`. To keep today's violations from blocking, run `goalgate baseline`."
    except CannotJudge as error:
        project = Project(session.root, undecided._replace(layers={}), Store())
        notes = [error.message.partition(". Name them")[0]]
        next_step = f"name your layers in {path}, then run `goalgate check`."
    layout, layers = project.layout, layer_patterns(project.layout)
    names = [layout.name_of(file) for file in project.files if layout.is_production(file)]
    package = next((name.partition(".")[0] for name in names if "." in name), "shop")
    write_atomically(target, first_config(_roots(project, undecided), layers, package).encode())
    return "\n".join([f"Wrote {path}.", *(f"  {note}" for note in notes), f"Next: {next_step}\n"])


def _roots(project: Project, policy: Policy) -> tuple[str, ...]:
    """The source roots, unless writing them down would name some module otherwise than detection does."""
    layout = project.layout
    roots = tuple(root.rstrip("/") for root in layout.source_roots if root)
    layers = {layer: tuple(patterns) for layer, patterns in layer_patterns(layout).items()}
    try:
        written = Project(project.root, policy._replace(source_roots=roots or None, layers=layers), Store()).layout
    except CannotJudge:
        return ()
    is_alike = all(written.name_of(path) == layout.name_of(path) for path in project.files if not layout.is_test(path))
    return roots if is_alike and written.layer_paths == layout.layer_paths else ()
