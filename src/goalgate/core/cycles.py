"""Cycles in a directed graph, and the cheapest edges to cut."""

from collections.abc import Iterable, Mapping

Edge = tuple[str, str]


def cheapest_cuts(costs: Mapping[Edge, float]) -> list[list[str]]:
    """Cycles that begin with an edge to cut. Without those edges the graph has no cycle, and none is cut needlessly.

    Edges are kept from the dearest down, so the one that would close a cycle is the cheapest in it.
    """
    kept: dict[str, list[str]] = {}
    cycles = []
    for source, target in sorted(_between_cycles(costs), key=lambda edge: (-costs[edge], edge)):
        if way_back := _shortest_path(kept, target, source):
            cycles.append([source, *way_back])
        else:
            kept.setdefault(source, []).append(target)
    return cycles


def _between_cycles(edges: Iterable[Edge]) -> list[Edge]:
    """Without those that lead only to a dead end, or come only from a start. Most graphs then have none left."""
    left = list(edges)
    while True:
        sources, targets = {source for source, _ in left}, {target for _, target in left}
        inner = [(source, target) for source, target in left if source in targets and target in sources]
        if len(inner) == len(left):
            return left
        left = inner


def _shortest_path(graph: Mapping[str, list[str]], start: str, goal: str) -> list[str]:
    """With both ends; empty if there is none."""
    came_from = {start: start}
    waiting = [start]
    # The list grows as the loop runs.
    for node in waiting:
        if node == goal:
            path = [goal]
            while path[-1] != start:
                path.append(came_from[path[-1]])
            return path[::-1]
        for following in graph.get(node, ()):
            if following not in came_from:
                came_from[following] = node
                waiting.append(following)
    return []
