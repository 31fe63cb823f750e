"""A diagram, apart from any notation. Ids are goalgate's own; only labels hold the repository's text."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

GOOD, CURRENT, DOUBTFUL, BAD, IDLE, PLAIN = "good", "current", "doubtful", "bad", "idle", "plain"


class Colours(NamedTuple):
    fill: str
    stroke: str


COLOURS = {
    GOOD: Colours("#dcf5e3", "#1a7f37"),
    CURRENT: Colours("#dbeafe", "#0958c4"),
    DOUBTFUL: Colours("#fff3c9", "#8a5c00"),
    BAD: Colours("#ffe3e1", "#c4202b"),
    IDLE: Colours("#f2f4f6", "#8c959f"),
    PLAIN: Colours("#ffffff", "#57606a"),
}
BOX, ROUND, BAR = "box", "round", "bar"


class Node(NamedTuple):
    id: str
    # The name, then any lines of detail.
    label: Sequence[str]
    tone: str = PLAIN
    shape: str = BOX
    children: Sequence["Node"] = ()


class Edge(NamedTuple):
    source: str
    target: str
    label: Sequence[str] = ()
    tone: str = PLAIN
    dashed: bool = False


class Diagram(NamedTuple):
    name: str
    nodes: Sequence[Node]
    edges: Sequence[Edge]
    # The nodes are in order from top to bottom, whatever the edges say.
    stacked: bool = False


def every_node(nodes: Sequence[Node]) -> Iterator[Node]:
    for node in nodes:
        yield node
        yield from every_node(node.children)
