"""Matches the patterns under `layers` and `modules` in the config to a project's packages and modules."""

from collections.abc import Mapping, Sequence
from fnmatch import fnmatchcase
from typing import NamedTuple

from goalgate.config.layers import Boundary
from goalgate.config.policy import Policy
from goalgate.core.errors import CannotJudge, nearest
from goalgate.core.names import matches_name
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
    code = _code_among(empty, paths)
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
            return layout._replace(layer_paths=_match_patterns(layout, code, policy.layers or {}, "layers", policy))
        except CannotJudge as failure:
            failures.append(failure)
    raise failures[0]


def declared_modules(layout: Layout, paths: Sequence[str], policy: Policy) -> dict[str, Boundary]:
    if not policy.modules:
        return {}
    code = _code_among(layout, paths)
    by_pattern = {boundary.pattern: boundary for boundary in policy.modules}
    matches = _match_patterns(layout, code, {pattern: [pattern] for pattern in by_pattern}, "modules", policy)
    names = list(map(layout.name_of, matches))
    for boundary in policy.modules:
        for pattern in boundary.may_import or ():
            if not any(matches_name(name, pattern) for name in names):
                message = f"`may_import` names '{pattern}', which is none of `modules`{_suggestion(pattern, names)}"
                raise CannotJudge(message, policy.config_file, policy.lines.get(pattern, 0))
    return {
        place: _with_wider_rules(by_pattern[pattern], layout.name_of(place), policy.modules)
        for place, pattern in matches.items()
    }


def _with_wider_rules(boundary: Boundary, name: str, others: Sequence[Boundary]) -> Boundary:
    """A key that the most specific pattern leaves out comes from the next one that matches."""
    for wider in sorted(others, key=lambda other: other.pattern.count("*")):
        if name.count(".") != wider.pattern.count(".") or not fnmatchcase(name, wider.pattern):
            continue
        if boundary.public is None:
            boundary = boundary._replace(public=wider.public)
        if boundary.may_import is None:
            boundary = boundary._replace(may_import=wider.may_import)
    return boundary


def places_named(layout: Layout, paths: Sequence[str], patterns: Sequence[str], key: str, policy: Policy) -> list[str]:
    """The packages and modules that these patterns match, as paths without `.py`."""
    return list(_match_patterns(layout, _code_among(layout, paths), {key: patterns}, key, policy))


def _code_among(layout: Layout, paths: Sequence[str]) -> list[str]:
    return [path for path in paths if path.endswith(".py") and not layout.is_test(path)]


def _match_patterns(
    layout: Layout, code: list[str], owners: Mapping[str, Sequence[str]], key: str, policy: Policy
) -> dict[str, str]:
    """Which of the owners each matched place belongs to."""
    places = _places_by_depth(layout, code)
    best: dict[str, _Match] = {}
    for layer, patterns in owners.items():
        for pattern in patterns:
            match = _Match(pattern.count("*"), layer)
            for place in _places_matching(pattern, layer if key == "layers" else f"`{key}`", places, policy):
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
    names = [name for at_depth in places.values() for name, _ in at_depth]
    message = f"the {layer} pattern '{pattern}' matches no module{_suggestion(pattern, names)}"
    raise CannotJudge(message, policy.config_file, policy.lines.get(pattern, 0))


def _suggestion(pattern: str, names: list[str]) -> str:
    similar = nearest(pattern, names)
    return f"; did you mean '{similar}'?" if similar else ""
