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
    sizes: Counter[str] = Counter()
    imports: Counter[tuple[str, str]] = Counter()
    for module in project.modules(*_OUTSIDE_IN):
        sizes[layer := module.layer or ""] += 1
        targets = {found[0] for known in module.imports if (found := project.target_of(module, known))}
        imports.update((layer, target.layer) for target in targets if target.layer and target.layer != layer)
    offences = _offences(project)
    edges = [Edge(*pair, [counted(imports[pair], "import")]) for pair in sorted(imports) if pair not in offences]
    for pair, listed in sorted(offences.items()):
        edges.append(Edge(*pair, [counted(len(listed), "violation"), *listed[:_OFFENDERS_NAMED]], BAD))
    shown = {*sizes, *(edge.target for edge in edges)}
    offenders = {source for source, _ in offences}
    nodes = [
        Node(layer, [layer, counted(sizes[layer], "module")], BAD if layer in offenders else PLAIN)
        for layer in _OUTSIDE_IN
        if layer in shown
    ]
    return Diagram("layers", nodes, edges, stacked=True)


def _offences(project: Project) -> dict[tuple[str, str], list[str]]:
    """Those in the baseline too: they do not block, but the picture should be true."""
    found: dict[tuple[str, str], list[str]] = {}
    for violation in [] if why_skipped(_CHECK, project) else ordered(find(project, [_CHECK])):
        source = project.module(violation.path)
        target = project.locate(violation.symbol, source)
        outer = target[0].layer if target else None
        # Wiring counts as composition wherever it lives.
        pair = source.layer or "", outer if outer and outer != source.layer else Role.COMPOSITION
        found.setdefault(pair, []).append(f"{source.name} imports {violation.symbol}")
    return found
