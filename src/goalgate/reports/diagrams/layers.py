"""The layers, or the declared modules, and the imports between them, with the offending ones marked."""

from collections import Counter
from collections.abc import Callable, Sequence

from goalgate.config.layers import Role
from goalgate.core.names import counted
from goalgate.core.violation import Violation, ordered
from goalgate.engine.static import find, why_skipped
from goalgate.reports.diagrams.model import BAD, PLAIN, Diagram, Edge, Node
from goalgate.source.module import Module
from goalgate.source.project import Project

_OFFENDERS_NAMED = 3
# The name of the box that a file is drawn in, if any.
_BoxOf = Callable[[Module], str | None]
_Offences = dict[tuple[str, str], list[str]]


def layer_diagram(project: Project) -> Diagram:
    offences: _Offences = {}
    for violation in _violations(project, ["dependency-direction"]):
        source, target = project.module(violation.path), _target_of(project, violation)
        # Wiring counts as composition wherever it lives, and a library has a box of its own.
        box = violation.symbol if target is None else target.layer
        box = Role.COMPOSITION if box in (None, source.layer) else box
        offences.setdefault((source.layer or "", str(box)), []).append(f"{source.name} imports {violation.symbol}")
    outside_in = [layer.name for layer in reversed(project.layout.layers)]
    return _diagram("layers", project, outside_in, lambda module: module.layer, offences)._replace(stacked=True)


def module_diagram(project: Project) -> Diagram:
    layout = project.layout
    names = sorted(map(layout.name_of, layout.boundaries))

    def box_of(module: Module) -> str | None:
        return layout.name_of(module.declared_module) if module.declared_module else None

    offences: _Offences = {}
    for violation in _violations(project, ["module-boundaries", "no-import-cycles"]) if names else ():
        source, target = project.module(violation.path), _target_of(project, violation)
        if target and (box := box_of(target)) and box != box_of(source):
            offences.setdefault((box_of(source) or source.name, box), []).append(violation.message)
    return _diagram("modules", project, names, box_of, offences)


def _violations(project: Project, checks: list[str]) -> list[Violation]:
    """Those in the baseline too: they do not block, but the picture should be true."""
    return ordered(find(project, [check for check in checks if not why_skipped(check, project)]))


def _target_of(project: Project, violation: Violation) -> Module | None:
    """A violation's symbol ends with the dotted name of what is imported."""
    target, _ = project.locate(violation.symbol.rpartition(" ")[2], project.module(violation.path)) or (None, "")
    return target


def _diagram(name: str, project: Project, order: Sequence[str], box_of: _BoxOf, offences: _Offences) -> Diagram:
    sizes, imports = _count_files_and_imports(project, box_of)
    shown = {*sizes, *(box for pair in offences for box in pair)}
    boxes = [*(box for box in order if box in shown), *sorted(shown - set(order))]
    ids = {box: box if box in tuple(Role) else f"box{number}" for number, box in enumerate(boxes)}
    edges = []
    for (source, target), count in sorted(imports.items()):
        if (source, target) not in offences:
            edges.append(Edge(ids[source], ids[target], [counted(count, "import")]))
    for (source, target), listed in sorted(offences.items()):
        label = [counted(len(listed), "violation"), *listed[:_OFFENDERS_NAMED]]
        edges.append(Edge(ids[source], ids[target], label, BAD))
    offenders = {source for source, _ in offences}
    nodes = []
    for box in boxes:
        label = [box, counted(sizes[box], "module" if name == "layers" else "file")] if box in order else [box]
        nodes.append(Node(ids[box], label, BAD if box in offenders else PLAIN))
    return Diagram(name, nodes, edges)


def _count_files_and_imports(project: Project, box_of: _BoxOf) -> tuple[Counter[str], Counter[tuple[str, str]]]:
    """The files of each box, and the imports from each box to each other one."""
    sizes: Counter[str] = Counter()
    imports: Counter[tuple[str, str]] = Counter()
    for module in project.modules():
        box = box_of(module)
        if box is None:
            continue
        sizes[box] += 1
        located = filter(None, (project.target_of(module, statement) for statement in module.imports))
        others = map(box_of, {target for target, _ in located})
        imports.update((box, other) for other in others if other and other != box)
    return sizes, imports
