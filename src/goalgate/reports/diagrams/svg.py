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
_CHARACTER = 6.7
_LINE = 14
_PADDING = 9
_GAP = 8
_ROW_GAP = 22
_LANE = 16
_CORNERS = {BOX: 3, ROUND: 11, BAR: 1}

_LONGEST_LABEL = 44
# A row with more nodes than this is crowded.
_CROWDED = 3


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


class _Size(NamedTuple):
    depth: float
    breadth: float


class _Point(NamedTuple):
    along: float
    across: float


class _Route(NamedTuple):
    points: list[_Point]
    caption_at: _Point
    # The SVG text-anchor of the caption.
    anchor: str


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
    inside = (edge for edge in diagram.edges if edge.source in drawings and edge.target in drawings)
    edges = list(dict.fromkeys(map(_hashable, inside)))
    rows = [[name] for name in drawings] if diagram.stacked else _rows(list(drawings), edges)
    sideways = all(node.children for node in nodes) or max(map(len, rows)) > _CROWDED
    return _laid_out(drawings, rows, edges, diagram, sideways)


def _laid_out(
    drawings: dict[str, _Drawing], rows: list[list[str]], edges: list[Edge], diagram: Diagram, sideways: bool
) -> _Drawing:
    sizes = {name: _size_of(drawing, sideways) for name, drawing in drawings.items()}
    forward, backward = _edges_needing_lanes(edges, rows)
    start = _margin(forward, diagram)
    widest = max((_breadth_of(row, sizes) for row in rows), default=0)
    boxes = _place(rows, sizes, start, widest)
    lanes = {}
    for count, edge in enumerate(forward, 1):
        lanes[edge] = start - _margin(forward[:count], diagram) + 1
    for count, edge in enumerate(backward, 1):
        lanes[edge] = start + widest + _margin(backward[:count], diagram) - 1
    parts = [_edge(edge, boxes, lanes.get(edge), diagram, sideways) for edge in edges]
    for name, box in boxes.items():
        corner = _coordinates(_Point(box.along, box.across), sideways)
        parts.append(f'<g transform="translate({corner})">{drawings[name].svg}</g>')
    length = max((box.along + box.depth for box in boxes.values()), default=0)
    breadth = start + widest + _margin(backward, diagram)
    width, height = (length, breadth) if sideways else (breadth, length)
    return _Drawing(width, height, "".join(parts))


def _size_of(drawing: _Drawing, sideways: bool) -> _Size:
    if sideways:
        return _Size(depth=drawing.width, breadth=drawing.height)
    return _Size(depth=drawing.height, breadth=drawing.width)


def _breadth_of(row: list[str], sizes: dict[str, _Size]) -> float:
    return sum(sizes[name].breadth + _GAP for name in row) - _GAP


def _edges_needing_lanes(edges: list[Edge], rows: list[list[str]]) -> tuple[list[Edge], list[Edge]]:
    """An edge to anywhere but the next row takes a lane of its own: forward on one side, backward on the other.

    Both lists have the shortest edge first, which gets the innermost lane.
    """
    row_of = {}
    for number, row in enumerate(rows):
        row_of.update(dict.fromkeys(row, number))

    def span(edge: Edge) -> int:
        return row_of[edge.target] - row_of[edge.source]

    forward = sorted((edge for edge in edges if span(edge) > 1), key=span)
    backward = sorted((edge for edge in edges if span(edge) < 1), key=span, reverse=True)
    return forward, backward


def _place(rows: list[list[str]], sizes: dict[str, _Size], start: float, widest: float) -> dict[str, _Box]:
    """Centre each row in the strip that begins at `start` and is `widest` across."""
    boxes = {}
    along = 0.0
    for number, row in enumerate(rows):
        across = start + (widest - _breadth_of(row, sizes)) / 2
        for name in row:
            size = sizes[name]
            boxes[name] = _Box(number, along, across, size.depth, size.breadth)
            across += size.breadth + _GAP
        along += max(sizes[name].depth for name in row) + _ROW_GAP
    return boxes


def _hashable(edge: Edge) -> Edge:
    return edge._replace(label=tuple(edge.label))


def _margin(lanes: Sequence[Edge], diagram: Diagram) -> float:
    """Only a stack has room for labels beside its lanes; elsewhere they are tooltips."""
    if not diagram.stacked:
        return _LANE * len(lanes)
    return sum(_LANE + _width([_caption(edge, diagram)]) for edge in lanes)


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

    joined = {edge.source for edge in edges} | {edge.target for edge in edges}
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
    route = _route_to_next_row(source, target) if lane is None else _route_by_lane(source, target, lane)
    stroke = COLOURS[edge.tone].stroke
    points = " ".join(_coordinates(point, sideways) for point in route.points)
    classes = f"{edge.tone} dashed" if edge.dashed else edge.tone
    svg = f'<polyline class="{classes}" points="{points}" stroke="{stroke}"'
    svg += f' marker-end="url(#{diagram.name}-{edge.tone})"/>'
    has_room_for_caption = diagram.stacked or (lane is None and not sideways)
    if edge.label and has_room_for_caption:
        place = f'transform="translate({_coordinates(route.caption_at, sideways)})" text-anchor="{route.anchor}"'
        svg += f'<text class="edge" {place} fill="{stroke}">{markup(_caption(edge, diagram))}</text>'
    return f"<g>{_tooltip(edge.label)}{svg}</g>"


def _route_to_next_row(source: _Box, target: _Box) -> _Route:
    leaves = source.across + source.breadth / 2
    arrives = target.across + target.breadth / 2
    turns = target.along - _ROW_GAP * 0.7
    points = [
        _Point(source.along + source.depth, leaves),
        _Point(turns, leaves),
        _Point(turns, arrives),
        _Point(target.along, arrives),
    ]
    return _Route(points, _Point(target.along - 4, arrives + 7), "start")


def _route_by_lane(source: _Box, target: _Box, lane: float) -> _Route:
    is_backward = target.row <= source.row
    # Lanes that span more rows meet a node nearer to its middle, so that they do not overlap.
    offset = max(18 - 5 * abs(target.row - source.row), 1)
    source_side, target_side = source.across, target.across
    if is_backward:
        offset = -offset
        source_side += source.breadth
        target_side += target.breadth
    leaves = source.along + source.depth / 2 + offset
    arrives = target.along + target.depth / 2 - offset
    points = [_Point(leaves, source_side), _Point(leaves, lane), _Point(arrives, lane), _Point(arrives, target_side)]
    if is_backward:
        return _Route(points, _Point(arrives + _LINE, lane - 4), "end")
    return _Route(points, _Point(target.along - 7, lane + 4), "start")


def _coordinates(point: _Point, sideways: bool) -> str:
    x, y = (point.along, point.across) if sideways else (point.across, point.along)
    return f"{x:.0f},{y:.0f}"


def _tooltip(lines: Sequence[str]) -> str:
    return f"<title>{'&#10;'.join(map(markup, lines))}</title>" if lines else ""


def _short(line: str) -> str:
    return clipped(printable(line), _LONGEST_LABEL)


def _width(lines: Sequence[str]) -> float:
    return max((columns(_short(line)) for line in lines), default=0) * _CHARACTER
