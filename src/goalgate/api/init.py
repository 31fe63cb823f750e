"""`init`."""

import os
from collections import Counter

from goalgate.api.session import Session
from goalgate.checks.policy_cache import load_policy
from goalgate.config.policy import CONFIG_FILE, Policy
from goalgate.config.template import config_with_stack, first_config
from goalgate.core.errors import CannotJudge
from goalgate.core.files import write_atomically
from goalgate.core.names import counted
from goalgate.core.violation import ordered
from goalgate.engine.static import find
from goalgate.source.architecture.detection import layer_patterns
from goalgate.source.architecture.stack_reading import Stack, read_stack
from goalgate.source.cache.store import Store
from goalgate.source.project import Project

Layers = dict[str, tuple[str, ...]]

_MOST_IMPORTS_SHOWN = 10


def init(session: Session, config: str | None) -> str:
    path = session.relative(config, must_be_inside=False) if config else CONFIG_FILE
    target = os.path.join(session.root, path)
    if os.path.lexists(target):
        raise CannotJudge("this file exists already; edit it, or delete it and run `goalgate init` again", path)
    undecided = session.policy._replace(layers=None, source_roots=None, detect_layers=False)
    project = Project(session.root, undecided, Store())
    stack = Stack({}, []) if project.layout.layer_paths else read_stack(project)
    if stack.layers:
        text = config_with_stack(stack.layers, stack.contexts, stack.has_upward_types)
    else:
        text = first_config(*_roots_and_layers(project, undecided), _main_package(project))
    write_atomically(target, text.encode())
    if stack.layers:
        notes = _describe_stack(session.root, path, stack)
    elif project.layout.layer_paths:
        notes = project.notes
    else:
        return f"Wrote {path}.\n  The imports show no layers yet.\nNext: run `goalgate check`.\n"
    next_step = "run `goalgate check`. To keep today's violations from blocking, run `goalgate baseline`."
    return "\n".join([f"Wrote {path}.", *(f"  {note}" for note in notes), f"Next: {next_step}\n"])


def _main_package(project: Project) -> str:
    names = [project.layout.name_of(file) for file in project.files if project.layout.is_production(file)]
    return next((name.partition(".")[0] for name in names if "." in name), "shop")


def _describe_stack(root: str, config_file: str, stack: Stack) -> list[str]:
    """With what the check itself then finds against it."""
    project = Project(root, load_policy(root, Store(), config_file), Store())
    against = ordered(find(project, ["dependency-direction"]))
    lines = ["The imports follow this stack, outermost first:"]
    lines += [f"  {layer}: {', '.join(patterns)}" for layer, patterns in stack.layers.items()]
    lines.append(f"Against it: {counted(len(against), 'import')}." if against else "No import goes against it.")
    lines += [f"  {found.path}:{found.line} imports {found.symbol}" for found in against[:_MOST_IMPORTS_SHOWN]]
    return [*lines, "  …"] if len(against) > _MOST_IMPORTS_SHOWN else lines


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
