"""A diagram as a Mermaid flowchart."""

import re
from collections.abc import Iterator, Sequence

from goalgate.reports.diagrams.model import BAR, BOX, COLOURS, PLAIN, ROUND, Diagram, Node, every_node
from goalgate.reports.escaping import printable

_BRACKETS = {BOX: "[{}]", ROUND: "([{}])", BAR: "[[{}]]"}
# A label may be read as HTML or Markdown, so only words stay as they are, with the marks that join their parts.
_SPECIAL = r"[^A-Za-z0-9 ,'()_./-]|(?<![A-Za-z0-9])[_./-]|[_./-](?![A-Za-z0-9])"


def render(diagram: Diagram) -> str:
    lines = ["flowchart TD", *_nodes(diagram.nodes, "  ")]
    for edge in diagram.edges:
        label = f"|{_label(edge.label)}|" if edge.label else ""
        lines.append(f"  {edge.source} {'-.->' if edge.dashed else '-->'}{label} {edge.target}")
    for number, edge in enumerate(diagram.edges):
        if edge.tone != PLAIN:
            stroke = COLOURS[edge.tone].stroke
            lines.append(f"  linkStyle {number} stroke:{stroke},color:{stroke},stroke-width:2px")
    for tone, (fill, stroke) in COLOURS.items():
        if members := ",".join(node.id for node in every_node(diagram.nodes) if node.tone == tone):
            lines += [f"  classDef {tone} fill:{fill},stroke:{stroke},color:#1f2328", f"  class {members} {tone}"]
    return "\n".join(lines) + "\n"


def _nodes(nodes: Sequence[Node], indent: str) -> Iterator[str]:
    for node in nodes:
        if node.children:
            yield f"{indent}subgraph {node.id} [{_label([', '.join(node.label)])}]"
            yield from _nodes(node.children, indent + "  ")
            yield f"{indent}end"
        else:
            yield indent + node.id + _BRACKETS[node.shape].format(_label(node.label))


def _label(lines: Sequence[str]) -> str:
    escaped = (re.sub(_SPECIAL, lambda found: f"#{ord(found[0])};", printable(line)) for line in lines)
    return f'"{"<br>".join(escaped) or " "}"'
