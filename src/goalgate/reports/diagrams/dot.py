"""A diagram in Graphviz's DOT."""

from collections.abc import Iterator, Sequence

from goalgate.reports.diagrams.model import BAR, BOX, COLOURS, ROUND, Diagram, Node, every_node
from goalgate.reports.escaping import printable

_STYLES = {BOX: 'style="filled"', ROUND: 'style="filled,rounded"', BAR: 'style="filled", height=0.2, peripheries=2'}


def render(diagram: Diagram) -> str:
    lines = [f"digraph {diagram.name} {{", "  compound=true;", "  node [shape=box];", *_nodes(diagram.nodes, "  ")]
    nodes = {node.id: node for node in every_node(diagram.nodes)}
    for edge in diagram.edges:
        source, target, stroke = nodes[edge.source], nodes[edge.target], COLOURS[edge.tone][1]
        attributes = [f"label={_label(edge.label)}", f'color="{stroke}"', f'fontcolor="{stroke}"']
        attributes += ["style=dashed"] * edge.dashed
        # DOT joins only plain nodes; an edge is cut where it crosses the border of the cluster that it stands for.
        attributes += [f"ltail=cluster_{source.id}"] * bool(source.children)
        attributes += [f"lhead=cluster_{target.id}"] * bool(target.children)
        lines.append(f"  {_inside(source, -1)} -> {_inside(target, 0)} [{', '.join(attributes)}];")
    return "\n".join([*lines, "}", ""])


def _inside(node: Node, index: int) -> str:
    return _inside(node.children[index], index) if node.children else node.id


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
