"""A diagram in Graphviz's DOT."""

from collections.abc import Iterator, Sequence

from goalgate.reports.diagrams.model import BAR, BOX, COLOURS, ROUND, Diagram, Edge, Node, every_node
from goalgate.reports.escaping import printable

_STYLES = {BOX: 'style="filled"', ROUND: 'style="filled,rounded"', BAR: 'style="filled", height=0.2, peripheries=2'}


def render(diagram: Diagram) -> str:
    lines = [f"digraph {diagram.name} {{", "  compound=true;", "  node [shape=box];", *_nodes(diagram.nodes, "  ")]
    nodes = {node.id: node for node in every_node(diagram.nodes)}
    lines += [_edge(edge, nodes[edge.source], nodes[edge.target]) for edge in diagram.edges]
    return "\n".join([*lines, "}", ""])


def _edge(edge: Edge, source: Node, target: Node) -> str:
    stroke = COLOURS[edge.tone].stroke
    attributes = [f"label={_label(edge.label)}", f'color="{stroke}"', f'fontcolor="{stroke}"']
    if edge.dashed:
        attributes.append("style=dashed")
    # DOT joins only plain nodes; an edge is cut where it crosses the border of the cluster that it stands for.
    if source.children:
        attributes.append(f"ltail=cluster_{source.id}")
    if target.children:
        attributes.append(f"lhead=cluster_{target.id}")
    return f"  {_last_leaf(source).id} -> {_first_leaf(target).id} [{', '.join(attributes)}];"


def _first_leaf(node: Node) -> Node:
    return _first_leaf(node.children[0]) if node.children else node


def _last_leaf(node: Node) -> Node:
    return _last_leaf(node.children[-1]) if node.children else node


def _nodes(nodes: Sequence[Node], indent: str) -> Iterator[str]:
    for node in nodes:
        fill, stroke = COLOURS[node.tone]
        if node.children:
            yield f"{indent}subgraph cluster_{node.id} {{"
            yield f'{indent}  label={_label(node.label)}; color="{stroke}";'
            yield from _nodes(node.children, indent + "  ")
            yield f"{indent}}}"
        else:
            colours = f'fillcolor="{fill}", color="{stroke}"'
            yield f"{indent}{node.id} [label={_label(node.label)}, {_STYLES[node.shape]}, {colours}];"


def _label(lines: Sequence[str]) -> str:
    escaped = (printable(line).replace("\\", "\\\\").replace('"', '\\"').replace("&", "&amp;") for line in lines)
    return '"' + "\\n".join(escaped).encode("ascii", "xmlcharrefreplace").decode() + '"'
