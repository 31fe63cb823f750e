"""The layers and the imports between them, outermost first, with the offending ones marked."""

from collections import Counter

from goalgate.config.layers import Role
from goalgate.core.names import counted
from goalgate.core.violation import ordered
from goalgate.engine.static import find, why_skipped
from goalgate.reports.diagrams.model import BAD, PLAIN, Diagram, Edge, Node
from goalgate.source.project import Project

_CHECK = "dependency-direction"
_OUTSIDE_IN = (Role.COMPOSITION, Role.PRESENTATION, Role.INFRASTRUCTURE, Role.APPLICATION, Role.DOMAIN)
_OFFENDERS_NAMED = 3


def layer_diagram(project: Project) -> Diagram:
    sizes, imports = _count_modules_and_imports(project)
    offences = _offences(project)
    edges = []
    for (source, target), count in sorted(imports.items()):
        if (source, target) not in offences:
            edges.append(Edge(source, target, [counted(count, "import")]))
    for (source, target), listed in sorted(offences.items()):
        edges.append(Edge(source, target, [counted(len(listed), "violation"), *listed[:_OFFENDERS_NAMED]], BAD))
    shown = {*sizes, *(edge.target for edge in edges)}
    offenders = {source for source, _ in offences}
    nodes = [
        Node(layer, [layer, counted(sizes[layer], "module")], BAD if layer in offenders else PLAIN)
        for layer in _OUTSIDE_IN
        if layer in shown
    ]
    return Diagram("layers", nodes, edges, stacked=True)


def _count_modules_and_imports(project: Project) -> tuple[Counter[str], Counter[tuple[str, str]]]:
    """The modules of each layer, and the imports from each layer to each other one."""
    sizes: Counter[str] = Counter()
    imports: Counter[tuple[str, str]] = Counter()
    for module in project.modules(*_OUTSIDE_IN):
        layer = module.layer or ""
        sizes[layer] += 1
        targets = set()
        for statement in module.imports:
            if found := project.target_of(module, statement):
                target, _ = found
                targets.add(target)
        imports.update((layer, target.layer) for target in targets if target.layer and target.layer != layer)
    return sizes, imports


def _offences(project: Project) -> dict[tuple[str, str], list[str]]:
    """Those in the baseline too: they do not block, but the picture should be true."""
    if why_skipped(_CHECK, project):
        return {}
    found: dict[tuple[str, str], list[str]] = {}
    for violation in ordered(find(project, [_CHECK])):
        source = project.module(violation.path)
        # Wiring counts as composition wherever it lives.
        target_layer: str = Role.COMPOSITION
        if located := project.locate(violation.symbol, source):
            target, _ = located
            if target.layer and target.layer != source.layer:
                target_layer = target.layer
        found.setdefault((source.layer or "", target_layer), []).append(f"{source.name} imports {violation.symbol}")
    return found
