"""Detects a project's layers from the conventional names of its packages and modules."""

from collections.abc import Mapping
from typing import NamedTuple

from goalgate.core.names import within
from goalgate.source.architecture.layout import FRONT_ENDS, USER_INTERFACES, WEB_HANDLERS, WIRING_NAMES

# Names that mean a layer wherever they are.
_LAYER_NAMES = {
    "domain": ("domain", "domain_layer", "*_domain"),
    "application": ("application", "usecase", "usecases", "use_case", "use_cases", "service_layer", "interactors"),
    "infrastructure": ("infrastructure", "infra", "adapters", "adapter", "*_infrastructure", "*_infra"),
    "presentation": ("presentation", "entrypoints", "entrypoint", "entry_points"),
}
# Names that mean one only beside such a layer, or beside a package that holds one.
_NEIGHBOUR_NAMES = {
    "infrastructure": ("persistence", "integrations", "gateways", "outbound"),
    "presentation": (*FRONT_ENDS, "inbound"),
    "composition": (*WIRING_NAMES, "main"),
}
# Names that may mean a layer, and are worth mentioning to the user.
_AMBIGUOUS_NAMES = (
    "services",
    "core",
    "interfaces",
    "interface",
    "repositories",
    "db",
    "application",
    "domain",
)
_OF_USE_CASES = ("commands", "queries", "ports", "use_cases", "usecases", "interactors")
# Inside infrastructure, these hold the adapters that call the application, which are presentation.
_INBOUND_ADAPTERS = ("inbound", "input", "in", "incoming", "driving", "primary")

# A folder's entries by name, without `.py`. A module is an empty tree.
Tree = dict[str, "Tree"]


class Detected(NamedTuple):
    # The layer of each package or module, by its path without `.py`.
    layer_paths: dict[str, str]
    # The paths outside those that have an ambiguous name.
    possible_layers: list[str]


def detect_layers(production: list[str]) -> Detected:
    layer_paths: dict[str, str] = {}
    ambiguous: list[str] = []
    _search(_tree_of(production), "", layer_paths, ambiguous)
    if _is_lone_application(layer_paths, production):
        return Detected({}, [])
    possible = [place for place in ambiguous if not any(within(place, layer, "/") for layer in layer_paths)]
    return Detected(layer_paths, sorted(possible))


def _is_lone_application(layer_paths: Mapping[str, str], production: list[str]) -> bool:
    """With no other layer and no folder of use cases, a package named `application` is the app itself."""
    telling = {
        place: layer
        for place, layer in layer_paths.items()
        if not _layer_by_name(place.rpartition("/")[2], _NEIGHBOUR_NAMES)
    }
    use_cases = tuple(f"{place}/{name}/" for place in telling for name in _OF_USE_CASES)
    is_only_application = all(place.rpartition("/")[2].lower() == "application" for place in telling)
    return is_only_application and not any(path.startswith(use_cases) for path in production)


def _tree_of(paths: list[str]) -> Tree:
    tree: Tree = {}
    for path in paths:
        node = tree
        for part in path.removesuffix(".py").split("/"):
            node = node.setdefault(part, {})
    return tree


def _search(folder: Tree, prefix: str, layer_paths: dict[str, str], ambiguous: list[str]) -> bool:
    """Add what is in and below a folder to `layer_paths` and `ambiguous`, and tell whether it holds any layer."""
    layers = _layers_among(folder)
    parents_of_layers = []
    for name, children in folder.items():
        if children and name not in layers and _search(children, f"{prefix}{name}/", layer_paths, ambiguous):
            parents_of_layers.append(name)
    for name, layer in layers.items():
        layer_paths.update(_paths_of_layer(prefix, name, folder[name], layer))
    holds_layers = bool(layers or parents_of_layers)
    if holds_layers:
        _add_neighbours([name for name in folder if name not in layers], prefix, parents_of_layers, layer_paths)
    for name in folder:
        if name in _AMBIGUOUS_NAMES and name not in layers and name not in parents_of_layers:
            ambiguous.append(prefix + name)
    return holds_layers


def _paths_of_layer(prefix: str, name: str, children: Tree, layer: str) -> dict[str, str]:
    # A workspace member repeats its name: `shop_infrastructure/shop_infrastructure`.
    is_workspace_member = name in children and "__init__" not in children
    place = f"{prefix}{name}/{name}" if is_workspace_member else prefix + name
    paths = {place: layer}
    if layer == "infrastructure":
        for child in children:
            if child in _INBOUND_ADAPTERS:
                paths[f"{prefix}{name}/{child}"] = "presentation"
    return paths


def _add_neighbours(names: list[str], prefix: str, parents_of_layers: list[str], layer_paths: dict[str, str]) -> None:
    for name in names:
        layer = _layer_by_name(name, _NEIGHBOUR_NAMES)
        if layer is None:
            continue
        # An `api` that has a domain of its own is a whole application.
        if name in parents_of_layers and _holds_domain(prefix + name, layer_paths):
            continue
        layer_paths[prefix + name] = layer


def _holds_domain(place: str, layer_paths: dict[str, str]) -> bool:
    return any(layer == "domain" and path.startswith(place + "/") for path, layer in layer_paths.items())


def _layer_by_name(name: str, table: Mapping[str, tuple[str, ...]]) -> str | None:
    lowered = name.lower()
    for layer, names in table.items():
        if lowered in names or ("_" in lowered and f"*_{lowered.rpartition('_')[2]}" in names):
            return layer
    return None


def _layers_among(siblings: Tree) -> dict[str, str]:
    """The layer of each entry of one folder that is a layer."""
    candidates = {name: layer for name in siblings if (layer := _layer_by_name(name, _LAYER_NAMES))}
    layers = {name: layer for name, layer in candidates.items() if not _is_false_match(name, siblings, candidates)}
    if not layers:
        return {}
    if "domain" not in layers.values() and (name := _domain_by_another_name(siblings, layers)):
        layers[name] = "domain"
    # `interfaces` holds either ports or the user interface, and what is inside it tells which.
    for name in ("interfaces", "interface"):
        if not siblings.get(name, {}).keys().isdisjoint(USER_INTERFACES):
            layers[name] = "presentation"
    if len(set(layers.values())) > 1:
        return layers
    # A lone `adapters.py` or `domain.py` is an ordinary module name.
    return {name: layer for name, layer in layers.items() if siblings[name]}


def _is_false_match(name: str, siblings: Tree, candidates: dict[str, str]) -> bool:
    """Whether an entry has a layer's name, but is something else."""
    children = siblings[name]
    if _wraps_layers(children):
        return True
    # Some frameworks call their feature folders "domain", web handlers and all.
    if candidates[name] == "domain":
        return any(not feature.keys().isdisjoint(WEB_HANDLERS) for feature in children.values())
    # Beside layers that are packages, `application.py` usually builds the app.
    if name == "application" and not children:
        domains = [other for other, layer in candidates.items() if layer == "domain"]
        return any(siblings[other] for other in domains or candidates)
    return False


def _wraps_layers(folder: Tree) -> bool:
    layers = {_layer_by_name(name, _LAYER_NAMES) for name, children in folder.items() if children} - {None}
    return "domain" in layers and len(layers) > 1


def _domain_by_another_name(siblings: Tree, layers: dict[str, str]) -> str | None:
    if "application" in layers.values() and "entities" in siblings:
        return "entities"
    core = siblings.get("core", {})
    if "entities" in core and not _layers_among(core):
        return "core"
    return None
