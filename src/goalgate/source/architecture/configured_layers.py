"""Matches the patterns under `layers` in the config to a project's packages and modules."""

from collections.abc import Sequence
from fnmatch import fnmatchcase
from typing import NamedTuple

from goalgate.config.policy import Policy
from goalgate.core.errors import CannotJudge, nearest
from goalgate.source.architecture.conventional_layers import detect_layers
from goalgate.source.architecture.layout import Layout, stem_of
from goalgate.source.architecture.roots import find_source_roots, folder_of, folders_above

# The dotted name and the path of each package and module, by the number of dots in the name.
_PlacesByDepth = dict[int, list[tuple[str, str]]]


class _Match(NamedTuple):
    """Of two patterns that match one place, that with fewer wildcards wins."""

    wildcards: int
    layer: str


def configured_layout(empty: Layout, paths: Sequence[str], packages: set[str], policy: Policy) -> Layout:
    code = [path for path in paths if path.endswith(".py") and not empty.is_test(path)]
    if policy.source_roots:
        candidates = [find_source_roots(paths, packages, (), policy)]
    else:
        # The patterns show whether `src` is a package or holds them.
        detected = find_source_roots(paths, packages, detect_layers(code).layer_paths, policy)
        candidates = [detected, ("",), ("src/", "")]
    failures = []
    for source_roots in candidates:
        layout = empty._replace(source_roots=source_roots)
        try:
            return layout._replace(layer_paths=_match_patterns(layout, code, policy))
        except CannotJudge as failure:
            failures.append(failure)
    raise failures[0]


def _match_patterns(layout: Layout, code: list[str], policy: Policy) -> dict[str, str]:
    places = _places_by_depth(layout, code)
    best: dict[str, _Match] = {}
    for layer, patterns in (policy.layers or {}).items():
        for pattern in patterns:
            match = _Match(pattern.count("*"), layer)
            for place in _places_matching(pattern, layer, places, policy):
                earlier = best.get(place, match)
                if earlier.wildcards == match.wildcards and earlier.layer != layer:
                    message = f"'{layout.name_of(place)}' is claimed by both {earlier.layer} and {layer}"
                    raise CannotJudge(message, policy.config_file, policy.lines.get(pattern, 0))
                best[place] = min(earlier, match)
    return {place: match.layer for place, match in best.items()}


def _places_by_depth(layout: Layout, code: list[str]) -> _PlacesByDepth:
    places = {stem_of(path) for path in code}
    for parent in {folder_of(path) for path in code}:
        places.update(folder.removesuffix("/") for folder in folders_above(parent))
    by_depth: _PlacesByDepth = {}
    for place in sorted(places):
        if place.startswith(layout.source_roots):
            name = layout.name_of(place)
            by_depth.setdefault(name.count("."), []).append((name, place))
    return by_depth


def _places_matching(pattern: str, layer: str, places: _PlacesByDepth, policy: Policy) -> list[str]:
    """A pattern that matches nothing is an error in the config."""
    trimmed = pattern.removesuffix(".**")
    matched = [place for name, place in places.get(trimmed.count("."), ()) if fnmatchcase(name, trimmed)]
    if matched:
        return matched
    message = f"the {layer} pattern '{pattern}' matches no module"
    names = [name for at_depth in places.values() for name, _ in at_depth]
    if suggestion := nearest(pattern, names):
        message += f"; did you mean '{suggestion}'?"
    raise CannotJudge(message, policy.config_file, policy.lines.get(pattern, 0))
