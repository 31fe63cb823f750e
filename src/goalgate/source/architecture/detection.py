"""Builds the Layout from the config, and from naming conventions where the config says nothing."""

from collections.abc import Iterable, Sequence

from goalgate.config.layers import INNER_ROLES
from goalgate.config.policy import CONFIG_FILE, Policy
from goalgate.core.names import counted
from goalgate.source.architecture.configured_layers import configured_layout, declared_modules
from goalgate.source.architecture.conventional_layers import detect_layers
from goalgate.source.architecture.layout import Layout, stem_of
from goalgate.source.architecture.roots import configured_roots, find_import_roots, find_source_roots

_MAX_PACKAGES_LISTED = 8
_MAX_CONFIGS_LISTED = 5


def build_layout(paths: Sequence[str], policy: Policy) -> tuple[Layout, list[str]]:
    """The layout, and notes for the user on what was detected."""
    # It has no roots or layers yet, but can already tell tests from production code.
    empty = Layout((), {}, {}, policy.test_naming["python_files"], policy.stack)
    python = [path for path in paths if path.endswith(".py")]
    production = [path for path in python if empty.is_production(path)]
    packages = {stem_of(path) for path in python if path.endswith("/__init__.py")}
    if policy.layers is None:
        layout, notes = _detected_layout(empty, paths, production, packages, policy)
    else:
        layout = configured_layout(empty, paths, packages, policy)
        layout, notes = _with_unlisted_layers(layout, production, policy)
    notes += _notes_on_nested_configs(empty, paths)
    notes += _notes_on_modules_in_no_layer(layout, production)
    import_roots = find_import_roots(python, packages, layout)
    return layout._replace(import_roots=import_roots, boundaries=declared_modules(layout, paths, policy)), notes


def layer_patterns(layout: Layout) -> dict[str, list[str]]:
    """The layers as `layers` in the config would give them."""
    names: dict[str, list[str]] = {layer.name: [] for layer in layout.layers}
    for place, layer in sorted(layout.layer_paths.items()):
        names[layer].append(layout.name_of(place))
    return {layer: list(dict.fromkeys(found)) for layer, found in names.items() if found}


def _detected_layout(
    empty: Layout, paths: Sequence[str], production: list[str], packages: set[str], policy: Policy
) -> tuple[Layout, list[str]]:
    """For a config without `layers`."""
    roots = tuple(configured_roots(paths, policy)) if policy.source_roots else ("",)
    detected = detect_layers([path for path in production if path.startswith(roots)])
    source_roots = find_source_roots(paths, packages, detected.layer_paths, policy)
    layout = empty._replace(
        source_roots=source_roots, layer_paths=detected.layer_paths, guessed=(*detected.layer_paths,)
    )

    hint = ""
    if detected.possible_layers:
        names = list(dict.fromkeys(map(layout.name_of, detected.possible_layers)))
        hint = f"saw {', '.join(names[:_MAX_PACKAGES_LISTED])}, which may be layers"
    # Outer layers may import anything, so with only those every check of direction would pass.
    if not _has_inner_layer(layout.layer_paths.values()):
        note = "found no layers, so no import was judged by its direction; `goalgate init` reads them from the imports"
        return layout._replace(layer_paths={}, guessed=()), [note]
    notes = [f"detected {_describe_layers(layout)}"]
    if hint:
        notes.append(f"{hint}; list them under `layers` in {policy.config_file} if they are")
    return layout, notes


def _with_unlisted_layers(layout: Layout, production: list[str], policy: Policy) -> tuple[Layout, list[str]]:
    """Add the layers that the config leaves out if it says `detect_layers`. Otherwise only mention them."""
    if layout.is_own_stack:
        return layout, []
    # The next service of a monorepo may lie outside the source roots.
    candidates = [path for path in production if policy.detect_layers or path.startswith(layout.source_roots)]
    unlisted = _unlisted_layers(layout, candidates)
    if not unlisted:
        return layout, []
    described = _describe_layers(layout._replace(layer_paths=unlisted))
    if policy.detect_layers:
        return layout._replace(layer_paths={**layout.layer_paths, **unlisted}, guessed=(*unlisted,)), [
            f"detected {described}"
        ]
    if layout.layer_paths and _has_inner_layer(unlisted.values()):
        return layout, [f"`layers` does not cover {described}; add them, or write `detect_layers: true`"]
    return layout, []


def _unlisted_layers(layout: Layout, production: list[str]) -> dict[str, str]:
    """The places that would be detected as layers, and that the config's patterns say nothing of."""
    detected = detect_layers(production).layer_paths
    if not _has_inner_layer([*detected.values(), *layout.layer_paths.values()]):
        return {}
    return {place: layer for place, layer in detected.items() if layout.layer_of(f"{place}.py") is None}


def _has_inner_layer(layers: Iterable[str]) -> bool:
    return any(layer in INNER_ROLES for layer in layers)


def _describe_layers(layout: Layout) -> str:
    return "; ".join(f"{layer}: {', '.join(names)}" for layer, names in layer_patterns(layout).items())


def _notes_on_nested_configs(layout: Layout, paths: Sequence[str]) -> list[str]:
    # One that lies among tests or examples is a fixture.
    nested = [path for path in paths if path.endswith(f"/{CONFIG_FILE}") and layout.is_production(f"{path}.py")]
    if not nested:
        return []
    return [f"{', '.join(nested[:_MAX_CONFIGS_LISTED])} was not read; a config counts only for runs in its own folder"]


def _notes_on_modules_in_no_layer(layout: Layout, production: list[str]) -> list[str]:
    count = sum(layout.layer_of(path) is None for path in production if not path.endswith("__init__.py"))
    if count and layout.layer_paths:
        return [f"{counted(count, 'module')} in no layer"]
    return []
