"""Reads from a project's imports the stack of layers that they already obey."""

from collections import Counter
from collections.abc import Mapping
from graphlib import TopologicalSorter
from typing import NamedTuple

from goalgate.core.cycles import Edge, cheapest_cuts
from goalgate.source.architecture.links import Link, Links
from goalgate.source.project import Project

# Two parts with more imported names than this against the flow belong in one layer.
_FEW_IMPORTS = 4
# A package with this share of the files is the project, and its parts are what there is to stack.
_MOST_OF_THE_CODE = 0.7
_SHARED_BY_CHANCE = ("__init__", "__main__", "utils", "util", "base", "common", "helpers", "types", "exceptions")
_USUAL_NAMES = (
    *("main", "cli", "urls", "api", "routes", "views", "handlers", "services", "forms", "repositories", "crud"),
    *("models", "core", "config", "settings", "utils"),
)
_GENERATED = ("migrations", "alembic")


class Stack(NamedTuple):
    # Each layer's patterns, by its name, from the outermost.
    layers: dict[str, tuple[str, ...]]
    # Patterns for the sibling packages that are alike inside, such as the apps of a Django site.
    contexts: list[str]
    # Whether imports under TYPE_CHECKING go against it, as they do where a project uses them to avoid cycles.
    has_upward_types: bool = False


def read_stack(project: Project) -> Stack:
    """No layers if the imports show no order."""
    layout = project.layout
    names = {path: layout.name_of(path).split(".") for path in project.files if layout.is_production(path)}
    names = {path: parts for path, parts in names.items() if all(map(str.isidentifier, parts))}
    top = _package_to_look_into(list(names.values()))
    shared = _names_in_several_packages(list(names.values()), top)
    apps = _apps_among(list(names.values()), top, shared)
    parts = {path: part for path, name in names.items() if (part := _part_of(name, top, shared, apps))}
    links = [link for link in Links(project).all() if link.importer in parts and link.target in parts]
    levels = _levels(_costs(links, parts))
    if len(levels) < 2:
        return Stack({}, [])
    sizes = Counter(parts.values())
    layers: dict[str, tuple[str, ...]] = {}
    for level in levels:
        patterns = sorted(level, key=lambda part: (-sizes[part], part))
        layers[_name_for(patterns, links, parts, layers)] = (
            *patterns,
            *_namesakes(patterns, names, parts, top, shared),
        )
    depths = {part: depth for depth, level in enumerate(levels) for part in level}
    for_types = [link for link in links if "type_checking" in link.context]
    has_upward_types = any(
        depths.get(parts[each.importer], 0) > depths.get(parts[each.target], 0) for each in for_types
    )
    return Stack(layers, [".".join([*top, "*"])] if shared else [], has_upward_types)


def _package_to_look_into(names: list[list[str]]) -> list[str]:
    """Empty where several top-level packages share the work."""
    top: list[str] = []
    while True:
        inside = [name for name in names if name[: len(top)] == top and len(name) > len(top)]
        children = Counter(name[len(top)] for name in inside if len(name) > len(top) + 1)
        child, size = next(iter(children.most_common(1)), ("", 0))
        # Below the top, only a namespace that holds nothing else is passed through.
        if not size or size < (len(inside) - 1 if top else len(inside) * _MOST_OF_THE_CODE):
            return top
        top.append(child)


def _names_in_several_packages(names: list[list[str]], top: list[str]) -> dict[str, set[str]]:
    """For each package that is laid out like its siblings: the names, such as `models`, that it shares with them."""
    children: dict[str, set[str]] = {}
    for name in names:
        if name[: len(top)] == top and len(name) > len(top) + 1:
            package, child = name[len(top) : len(top) + 2]
            children.setdefault(package, set()).add(child)
    counts = Counter(child for found in children.values() for child in found - {*_SHARED_BY_CHANCE, *_GENERATED})
    common = {package: {child for child in found if counts[child] > 1} for package, found in children.items()}
    alike = {
        package: found
        for package, found in common.items()
        if len(found) > 1 and 3 * len(found) >= len(children[package])
    }
    if len(alike) < 2:
        return {}
    # A small app beside them has the same layout, with fewer of its files.
    names_of_parts = set().union(*alike.values())
    small = {
        package: found
        for package, found in common.items()
        if found and children[package] <= {*names_of_parts, *_GENERATED}
    }
    return alike | small


def _apps_among(names: list[list[str]], top: list[str], shared: Mapping[str, set[str]]) -> set[str]:
    """A package of helpers may have one file that is named like a part of the apps, and is none."""
    usual = set().union(*shared.values())
    pairs = {
        (name[len(top)], name[len(top) + 1]) for name in names if name[: len(top)] == top and len(name) > len(top) + 1
    }
    counts = Counter(package for package, child in pairs if child in usual)
    return {package for package, count in counts.items() if count > 1 or (package, "models") in pairs} | set(shared)


def _namesakes(
    patterns: list[str],
    names: Mapping[str, list[str]],
    parts: Mapping[str, str],
    top: list[str],
    shared: Mapping[str, set[str]],
) -> list[str]:
    """The files of these packages that a pattern such as `*.urls` would take, unless they are named."""
    usual, depth = set().union(*shared.values()), len(top) + 2
    inside = [names[path][:depth] for path, part in parts.items() if part in patterns and "*" not in part]
    return sorted(
        {".".join(name) for name in inside if len(name) == depth and name[: len(top)] == top and name[-1] in usual}
    )


def _part_of(name: list[str], top: list[str], shared: Mapping[str, set[str]], apps: set[str]) -> str | None:
    """The pattern that stands for a file in the stack; None for one that is left out of it."""
    if not set(_GENERATED).isdisjoint(name):
        return None
    if name[: len(top)] != top:
        return name[0]
    package, child, *_ = [*name[len(top) :], "", ""]
    if package in apps and any(child in found for found in shared.values()):
        return ".".join([*top, "*", child])
    return ".".join([*top, package]) if package and package not in shared else None


def _costs(links: list[Link], parts: Mapping[str, str]) -> dict[Edge, float]:
    """An import that is tucked into a function, or is only for types, says less of the intended order."""
    costs: dict[Edge, float] = {}
    for link in links:
        edge = parts[link.importer], parts[link.target]
        if edge[0] != edge[1]:
            weight = 0.01 if "type_checking" in link.context else 0.3 if "local" in link.context else 1
            costs[edge] = costs.get(edge, 0) + weight
    return costs


def _levels(costs: dict[Edge, float]) -> list[list[str]]:
    """The parts, level by level from the outermost. Each imports only lower levels, but for the cheapest cuts."""
    groups = {part: [part] for edge in costs for part in edge}
    while True:
        cycles = cheapest_cuts(costs)
        tangle = max(cycles, key=lambda cycle: costs[cycle[0], cycle[1]], default=None)
        if tangle is None or costs[tangle[0], tangle[1]] <= _FEW_IMPORTS:
            break
        costs = _merged(costs, groups, into=tangle[0], other=tangle[1])
    cuts = {(cycle[0], cycle[1]) for cycle in cycles}
    imported: dict[str, set[str]] = {group: set() for group in groups}
    for source, target in costs.keys() - cuts:
        imported[source].add(target)
    heights: dict[str, int] = {}
    for group in TopologicalSorter(imported).static_order():
        heights[group] = 1 + max((heights[below] for below in imported[group]), default=-1)
    # What nothing imports is a way into the program, and may come to use anything.
    used = {target for _, target in costs}
    heights |= dict.fromkeys(groups.keys() - used, max(heights.values(), default=0))
    return [
        [part for group in groups if heights[group] == height for part in groups[group]]
        for height in sorted(set(heights.values()), reverse=True)
    ]


def _merged(costs: dict[Edge, float], groups: dict[str, list[str]], into: str, other: str) -> dict[Edge, float]:
    groups[into] += groups.pop(other)
    merged: dict[Edge, float] = {}
    for edge, cost in costs.items():
        source, target = (into if end == other else end for end in edge)
        if source != target:
            merged[source, target] = merged.get((source, target), 0) + cost
    return merged


def _name_for(patterns: list[str], links: list[Link], parts: Mapping[str, str], taken: Mapping[str, object]) -> str:
    """That of the part with the most imports to and from it; or of a busy one with a usual name for a layer."""
    traffic = Counter(parts[path] for link in links for path in (link.importer, link.target))
    usual = [pattern for name in _USUAL_NAMES for pattern in patterns if pattern.rpartition(".")[2].strip("_") == name]
    busiest = max(patterns, key=lambda pattern: traffic[pattern])
    busiest = next((pattern for pattern in usual if 2 * traffic[pattern] >= traffic[busiest]), busiest)
    name = busiest.rpartition(".")[2].strip("_")
    return name if name and name not in taken and name != "tests" else busiest.replace("*.", "")
