"""A diagram as SVG, laid out here so that the HTML page needs no library.

Nodes go in rows by their longest path from a start. A node with children is a box around their own layout.
A level of such boxes, or one with a crowded row, runs from left to right instead.
"""

from collections.abc import Sequence
from typing import NamedTuple

from goalgate.reports.diagrams.model import BAR, BOX, COLOURS, PLAIN, ROUND, Diagram, Edge, Node
from goalgate.reports.escaping import markup, printable
from goalgate.reports.terminal import clipped, columns

# In pixels, for the page's monospaced font.
_CHARACTER, _LINE, _PADDING, _GAP, _ROW_GAP, _LANE = 6.7, 14, 9, 8, 22, 16
_LONGEST_LABEL, _CROWDED = 44, 3
_CORNERS = {BOX: 3, ROUND: 11, BAR: 1}


class _Drawing(NamedTuple):
    width: float
    height: float
    svg: str


class _Box(NamedTuple):
    """Where a node is, with `along` running from row to row and `across` within one."""

    row: int
    along: float
    across: float
    depth: float
    breadth: float


def render(diagram: Diagram) -> str:
    width, height, body = _level(diagram.nodes, diagram)
    arrows = "".join(
        f'<marker id="{diagram.name}-{tone}" viewBox="0 0 8 8" refX="8" refY="4" markerWidth="7" markerHeight="7"'
        f' markerUnits="userSpaceOnUse" orient="auto"><path d="M0 0L8 4L0 8z" fill="{stroke}"/></marker>'
        for tone, (_, stroke) in COLOURS.items()
    )
    size = f'width="{width + 4:.0f}" viewBox="-2 -2 {width + 4:.0f} {height + 4:.0f}"'
    return f'<svg role="img" aria-label="{diagram.name}" {size}><defs>{arrows}</defs>{body}</svg>'


def _level(nodes: Sequence[Node], diagram: Diagram) -> _Drawing:
    drawings = {node.id: _node(node, diagram) for node in nodes}
    edges = [edge for edge in diagram.edges if edge.source in drawings and edge.target in drawings]
    rows = [[name] for name in drawings] if diagram.stacked else _rows(list(drawings), edges)
    sideways = all(node.children for node in nodes) or max(map(len, rows)) > _CROWDED
    sizes = {name: (d.width, d.height) if sideways else (d.height, d.width) for name, d in drawings.items()}
    breadths = [sum(sizes[name][1] + _GAP for name in row) - _GAP for row in rows]
    row_of = {name: number for number, row in enumerate(rows) for name in row}
    spans = {edge: row_of[edge.target] - row_of[edge.source] for edge in map(_hashable, edges)}
    # An edge to anywhere but the next row takes a lane of its own: forward on one side, backward on the other.
    forward = sorted((edge for edge in spans if spans[edge] > 1), key=spans.__getitem__)
    backward = sorted((edge for edge in spans if spans[edge] < 1), key=spans.__getitem__, reverse=True)
    start, widest = _margin(forward, diagram), max(breadths, default=0)
    boxes, along = {}, 0.0
    for number, row in enumerate(rows):
        across = start + (widest - breadths[number]) / 2
        for name in row:
            boxes[name] = _Box(number, along, across, *sizes[name])
            across += sizes[name][1] + _GAP
        along += max(sizes[name][0] for name in row) + _ROW_GAP
    lanes = {edge: start - _margin(forward[: n + 1], diagram) + 1 for n, edge in enumerate(forward)}
    lanes |= {edge: start + widest + _margin(backward[: n + 1], diagram) - 1 for n, edge in enumerate(backward)}
    parts = [_edge(edge, boxes, lanes.get(edge), diagram, sideways) for edge in spans]
    for name, box in boxes.items():
        parts.append(f'<g transform="translate({_point(box.along, box.across, sideways)})">{drawings[name].svg}</g>')
    length = max((box.along + box.depth for box in boxes.values()), default=0)
    breadth = start + widest + _margin(backward, diagram)
    width, height = (length, breadth) if sideways else (breadth, length)
    return _Drawing(width, height, "".join(parts))


def _hashable(edge: Edge) -> Edge:
    return edge._replace(label=tuple(edge.label))


def _margin(lanes: Sequence[Edge], diagram: Diagram) -> float:
    """Only a stack has room for labels beside its lanes; elsewhere they are tooltips."""
    return sum(_LANE + (_width([_caption(edge, diagram)]) if diagram.stacked else 0) for edge in lanes)


def _caption(edge: Edge, diagram: Diagram) -> str:
    """A stack has many lanes, so only its marked edges get more than a word."""
    caption = _short(edge.label[0]) if edge.label else ""
    return caption.split(" ")[0] if diagram.stacked and edge.tone == PLAIN else caption


def _rows(names: list[str], edges: Sequence[Edge]) -> list[list[str]]:
    depths: dict[str, int] = {}

    def depth(name: str, path: frozenset[str]) -> int:
        if name not in depths:
            before = [edge.source for edge in edges if edge.target == name and edge.source not in path]
            depths[name] = max((depth(source, path | {source}) + 1 for source in before), default=0)
        return depths[name]

    joined = {end for edge in edges for end in edge[:2]}
    for name in names:
        # What no edge reaches, such as a failure state, goes last.
        depths[name] = depth(name, frozenset([name])) if name in joined else len(names) + names.index(name)
    return [[name for name in names if depths[name] == number] for number in sorted(set(depths.values()))]


def _node(node: Node, diagram: Diagram) -> _Drawing:
    inner = _level(node.children, diagram) if node.children else _Drawing(0, 0, "")
    heading = len(node.label) * _LINE + _PADDING
    width = max(_width(node.label), inner.width) + 2 * _PADDING
    height = heading + (inner.height + _PADDING if node.children else 0)
    fill, stroke = COLOURS[node.tone]
    paint = f'fill="{fill}" fill-opacity="{0.35 if node.children else 1}" stroke="{stroke}"'
    svg = f'<rect class="{node.tone}" width="{width:.0f}" height="{height:.0f}" rx="{_CORNERS[node.shape]}" {paint}/>'
    for number, line in enumerate(node.label):
        position = f'x="{width / 2:.0f}" y="{(number + 1) * _LINE + 1}"'
        svg += f'<text class="{"detail" if number else "name"}" {position}>{markup(_short(line))}</text>'
    nested = f'<g transform="translate({(width - inner.width) / 2:.0f} {heading})">{inner.svg}</g>'
    return _Drawing(width, height, f"<g>{_tooltip(node.label)}{svg}</g>{nested}")


def _edge(edge: Edge, boxes: dict[str, _Box], lane: float | None, diagram: Diagram, sideways: bool) -> str:
    source, target = boxes[edge.source], boxes[edge.target]
    if lane is None:
        leaves, arrives = (box.across + box.breadth / 2 for box in (source, target))
        middle = target.along - _ROW_GAP * 0.7
        route = [(source.along + source.depth, leaves), (middle, leaves), (middle, arrives), (target.along, arrives)]
        at, anchor = (target.along - 4, arrives + 7), "start"
    else:
        is_back = target.row <= source.row
        # Lanes that span more rows meet a node nearer to its middle, so that they do not overlap.
        offset = max(18 - 5 * abs(target.row - source.row), 1)
        offset *= -1 if is_back else 1
        leaves, arrives = source.along + source.depth / 2 + offset, target.along + target.depth / 2 - offset
        sides = [box.across + box.breadth * is_back for box in (source, target)]
        route = [(leaves, sides[0]), (leaves, lane), (arrives, lane), (arrives, sides[1])]
        at, anchor = ((arrives + _LINE, lane - 4), "end") if is_back else ((target.along - 7, lane + 4), "start")
    stroke = COLOURS[edge.tone][1]
    points = " ".join(_point(*point, sideways) for point in route)
    classes = f"{edge.tone} dashed" if edge.dashed else edge.tone
    svg = f'<polyline class="{classes}" points="{points}" stroke="{stroke}"'
    svg += f' marker-end="url(#{diagram.name}-{edge.tone})"/>'
    if edge.label and (diagram.stacked or (lane is None and not sideways)):
        place = f'transform="translate({_point(*at, sideways)})" text-anchor="{anchor}"'
        svg += f'<text class="edge" {place} fill="{stroke}">{markup(_caption(edge, diagram))}</text>'
    return f"<g>{_tooltip(edge.label)}{svg}</g>"


def _point(along: float, across: float, sideways: bool) -> str:
    return f"{along:.0f},{across:.0f}" if sideways else f"{across:.0f},{along:.0f}"


def _tooltip(lines: Sequence[str]) -> str:
    return f"<title>{'&#10;'.join(map(markup, lines))}</title>" if lines else ""


def _short(line: str) -> str:
    return clipped(printable(line), _LONGEST_LABEL)


def _width(lines: Sequence[str]) -> float:
    return max((columns(_short(line)) for line in lines), default=0) * _CHARACTER
