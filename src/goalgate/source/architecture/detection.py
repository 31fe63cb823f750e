"""Builds the Layout: from the config where it speaks, and by convention where it does not."""

import sys
from collections.abc import Iterable, Mapping, Sequence
from fnmatch import fnmatchcase

from goalgate.config.layers import INNER_ROLES, LAYER_NAMES, Role
from goalgate.config.policy import CONFIG_FILE, Policy
from goalgate.core.errors import CannotJudge, nearest
from goalgate.core.names import counted, within
from goalgate.source.architecture.io_packages import IO_PACKAGES
from goalgate.source.architecture.layout import WIRING_NAMES, Layout, stem_of
from goalgate.source.files.listing import PROJECT_FILES

# Names that mean a layer wherever they stand.
_LAYER_NAMES = {
    "domain": ("domain", "domain_layer", "*_domain"),
    "application": ("application", "usecase", "usecases", "use_case", "use_cases", "service_layer", "interactors"),
    "infrastructure": ("infrastructure", "infra", "adapters", "adapter", "*_infrastructure", "*_infra"),
    "presentation": ("presentation", "entrypoints", "entrypoint", "entry_points"),
}
# Names that mean one only beside such a layer, or beside a package that holds one.
_NEIGHBOUR_NAMES = {
    "presentation": ("api", "cli", "web", "webapp", "web_app", "ui", "rest", "controllers", "routers", "routes"),
    "composition": (*WIRING_NAMES, "main"),
}
_INBOUND = ("inbound", "input", "in", "incoming", "driving", "primary")
_UNSURE = ("services", "core", "interfaces", "interface", "repositories", "persistence", "db", "application", "domain")
_WEB_HANDLERS = ("controllers", "routers", "router", "routes", "views", "urls")

Tree = dict[str, "Tree"]


class NoLayersFound(CannotJudge):
    def __init__(self, finding: str) -> None:
        advice = (
            "Name them under `layers` in goalgate.yaml, which `goalgate init` writes, "
            "or say `layers: {}` to run only the checks that need none"
        )
        super().__init__(f"{finding}. {advice}")
        self.finding = finding


def build_layout(paths: Sequence[str], policy: Policy) -> tuple[Layout, list[str]]:
    """The layout, and notes on what was detected."""
    bare = Layout((), {}, {}, policy.test_naming["python_files"])
    python = [path for path in paths if path.endswith(".py")]
    production = [path for path in python if bare.is_production(path)]
    notes: list[str] = []
    packages = {stem_of(path) for path in python if path.endswith("/__init__.py")}
    if policy.layers is None:
        in_roots = tuple(_configured_roots(python, policy)) if policy.source_roots else ("",)
        layer_paths, unsure = _detect_layers([path for path in production if path.startswith(in_roots)], packages)
        layout = bare._replace(
            source_roots=_source_roots(paths, packages, layer_paths, policy), layer_paths=layer_paths
        )
        names = list(dict.fromkeys(map(layout.name_of, unsure)))
        saw = f"saw {', '.join(names[:8])}, which may be layers" if names else ""
        found = _in_words(layout)
        # Outer layers may import anything, so with only those every check of direction would pass.
        if set(INNER_ROLES).isdisjoint(layer_paths.values()):
            raise NoLayersFound(_no_layers(layout, production, found, saw))
        notes.append(f"detected {found}")
        notes += [f"{saw}; list them under `layers` in {policy.config_file} if they are"] if saw else []
    else:
        layout = _configured_layout(bare, paths, packages, policy)
        # The next service of a monorepo may lie outside the source roots.
        candidates = [path for path in production if policy.detect_layers or path.startswith(layout.source_roots)]
        uncovered = _uncovered_layers(layout, candidates, packages)
        if policy.detect_layers:
            layout = layout._replace(layer_paths={**layout.layer_paths, **uncovered})
            notes += [f"detected {_in_words(layout._replace(layer_paths=uncovered))}"] if uncovered else []
        elif layout.layer_paths and not set(INNER_ROLES).isdisjoint(uncovered.values()):
            found = _in_words(layout._replace(layer_paths=uncovered))
            notes.append(f"`layers` does not cover {found}; add them, or write `detect_layers: true`")
    if unread := [path for path in paths if path.endswith(f"/{CONFIG_FILE}") and bare.is_production(f"{path}.py")]:
        notes.append(f"{', '.join(unread[:5])} was not read; a config counts only for runs in its own folder")
    unlayered = sum(layout.layer_of(path) is None for path in production if not path.endswith("__init__.py"))
    if unlayered and layout.layer_paths:
        notes.append(f"{counted(unlayered, 'module')} in no layer")
    return layout._replace(import_roots=_import_roots(python, packages, layout)), notes


def layer_patterns(layout: Layout) -> dict[str, list[str]]:
    """The layers as `layers` in the config would give them."""
    names = [(layer, layout.name_of(place)) for place, layer in sorted(layout.layer_paths.items())]
    return {
        layer: found for layer in LAYER_NAMES if (found := list(dict.fromkeys(n for at, n in names if at == layer)))
    }


def _in_words(layout: Layout) -> str:
    return "; ".join(f"{layer}: {', '.join(names)}" for layer, names in layer_patterns(layout).items())


def _uncovered_layers(layout: Layout, production: list[str], packages: set[str]) -> dict[str, str]:
    """The places that would be detected as layers, and that the config's patterns say nothing of."""
    detected, _ = _detect_layers(production, packages)
    if set(INNER_ROLES).isdisjoint((*detected.values(), *layout.layer_paths.values())):
        return {}
    return {place: layer for place, layer in detected.items() if layout.layer_of(f"{place}.py") is None}


def _no_layers(layout: Layout, production: list[str], outer: str, saw: str) -> str:
    tops = sorted({layout.name_of(path).partition(".")[0] for path in production})
    seen = saw or (f"saw the packages {', '.join(tops[:8])}" if tops else "saw no Python source")
    missing = f"no domain or application layer, only {outer}" if outer else "no layers"
    return f"found {missing} ({seen})"


def _named_layer(name: str, table: Mapping[str, tuple[str, ...]]) -> str | None:
    folded = name.lower()
    for layer, names in table.items():
        if folded in names or ("_" in folded and f"*_{folded.rpartition('_')[2]}" in names):
            return layer
    return None


def _detect_layers(production: list[str], packages: set[str]) -> tuple[dict[str, str], list[str]]:
    tree: Tree = {}
    for path in production:
        node = tree
        for part in path.removesuffix(".py").split("/"):
            node = node.setdefault(part, {})
    found: dict[str, str] = {}
    unsure: list[str] = []

    def visit(node: Tree, prefix: str) -> bool:
        named = _layers_among(node)
        holders = [name for name in node if name not in named and node[name] and visit(node[name], f"{prefix}{name}/")]
        for name, layer in named.items():
            # A workspace member repeats its name: `shop_infrastructure/shop_infrastructure`.
            found[
                f"{prefix}{name}/{name}" if name in node[name] and "__init__" not in node[name] else prefix + name
            ] = layer
            if layer == Role.INFRASTRUCTURE:
                found.update({f"{prefix}{name}/{inner}": "presentation" for inner in node[name] if inner in _INBOUND})
        for name in node if named or holders else ():
            neighbour = _named_layer(name, _NEIGHBOUR_NAMES)
            if neighbour and name not in named and not (name in holders and _holds_domain(prefix + name, found)):
                found[prefix + name] = neighbour
        unsure.extend(prefix + name for name in node if name in _UNSURE and name not in (*named, *holders))
        return bool(named or holders)

    visit(tree, "")
    return found, sorted(place for place in unsure if not any(within(place, layer, "/") for layer in found))


def _holds_domain(place: str, found: dict[str, str]) -> bool:
    return any(layer == Role.DOMAIN and path.startswith(place + "/") for path, layer in found.items())


def _layers_among(siblings: Tree) -> dict[str, str]:
    named = {name: layer for name in siblings if (layer := _named_layer(name, _LAYER_NAMES))}
    peers = [name for name, layer in named.items() if layer == Role.DOMAIN] or list(named)
    for name, layer in list(named.items()):
        inner = siblings[name]
        inner_layers = {_named_layer(child, _LAYER_NAMES) for child in inner if inner[child]} - {None}
        wraps_layers = Role.DOMAIN in inner_layers and len(inner_layers) > 1
        # Some frameworks call their feature folders "domain", web handlers and all.
        holds_features = layer == Role.DOMAIN and any(
            kind in _WEB_HANDLERS for child in inner.values() for kind in child
        )
        # Beside layers that are packages, `application.py` usually builds the app.
        builds_app = name == "application" and not inner and any(siblings[other] for other in peers)
        if wraps_layers or holds_features or builds_app:
            del named[name]
    if Role.APPLICATION in named.values() and Role.DOMAIN not in named.values() and "entities" in siblings:
        named["entities"] = "domain"
    core = siblings.get("core", {})
    if named and Role.DOMAIN not in named.values() and "entities" in core and not _layers_among(core):
        named["core"] = "domain"
    # `interfaces` holds either ports or the user interface, and what is inside it tells which.
    for name in ("interfaces", "interface") if named else ():
        if not siblings.get(name, {}).keys().isdisjoint((*_NEIGHBOUR_NAMES[Role.PRESENTATION], *_WEB_HANDLERS, "http")):
            named[name] = "presentation"
    # A lone `adapters.py` or `domain.py` is an ordinary module name.
    return named if len(set(named.values())) > 1 else {name: named[name] for name in named if siblings[name]}


def _configured_roots(python: list[str], policy: Policy) -> list[str]:
    from glob import has_magic

    roots = []
    folders = {path[: end + 1] for path in python for end, character in enumerate(path) if character == "/"}
    for pattern in policy.source_roots or ():
        if has_magic(pattern):
            found = [
                f for f in sorted(folders) if f.count("/") == pattern.count("/") + 1 and fnmatchcase(f[:-1], pattern)
            ]
        else:
            found = [""] if pattern == "." else [f"{pattern}/"] * (f"{pattern}/" in folders)
        if not found:
            hint = f"; did you mean '{match[:-1]}'?" if (match := nearest(pattern, folders)) else ""
            message = f"the source root '{pattern}' holds no Python files{hint}"
            raise CannotJudge(message, policy.config_file, policy.lines.get(pattern, 0))
        roots += found
    return roots


def _source_roots(paths: Sequence[str], packages: set[str], layers: Iterable[str], policy: Policy) -> tuple[str, ...]:
    if policy.source_roots:
        roots = set(_configured_roots([path for path in paths if path.endswith(".py")], policy))
    else:
        projects = {path[: path.rfind("/") + 1] for path in paths if _marks_a_project(path, packages)}
        roots = {"", *(project for project in projects if project[:-1] not in packages)}
        roots |= {path[: path.index("src/") + 4] for path in paths if "/src/" in f"/{path}"}
        roots = {root for root in roots if root[:-1] not in packages}
        for place in layers:
            # The folder above the outermost package that holds a layer, such as `backend/` for `backend/app`.
            outer = next((folder for folder in _folders_above(place) if folder[:-1] in packages), "")
            if outer and not any(outer.startswith(root) for root in roots if root.endswith("src/")):
                roots.add(outer[: outer.rfind("/", 0, -1) + 1])
    return tuple(sorted(roots, key=lambda root: (-len(root), root)))


def _marks_a_project(path: str, packages: set[str]) -> bool:
    """Inside a package, a setup.py is an ordinary module."""
    name = path.rpartition("/")[2]
    is_module = name == "setup.py" and any(folder[:-1] in packages for folder in _folders_above(path))
    return name in PROJECT_FILES and not is_module


def _folders_above(place: str) -> list[str]:
    return [place[: end + 1] for end, character in enumerate(place) if character == "/"]


def _configured_layout(bare: Layout, paths: Sequence[str], packages: set[str], policy: Policy) -> Layout:
    code = [path for path in paths if path.endswith(".py") and not bare.is_test(path)]
    roots = _source_roots(paths, packages, () if policy.source_roots else _detect_layers(code, packages)[0], policy)
    # Without `source_roots`, the patterns show whether `src` is a package or holds them.
    candidates = [roots] if policy.source_roots else [roots, ("",), ("src/", "")]
    failures = []
    for candidate in candidates:
        layout = bare._replace(source_roots=candidate)
        try:
            return layout._replace(layer_paths=_match_patterns(layout, code, policy))
        except CannotJudge as failure:
            failures.append(failure)
    raise failures[0]


def _match_patterns(layout: Layout, code: list[str], policy: Policy) -> dict[str, str]:
    places = {stem_of(path) for path in code}
    places |= {
        folder[:-1] for parent in {path[: path.rfind("/") + 1] for path in code} for folder in _folders_above(parent)
    }
    by_depth: dict[int, list[tuple[str, str]]] = {}
    for place in places:
        if place.startswith(layout.source_roots):
            name = layout.name_of(place)
            by_depth.setdefault(name.count("."), []).append((name, place))
    best: dict[str, tuple[int, str]] = {}
    for layer, patterns in (policy.layers or {}).items():
        for pattern in patterns:
            trimmed = pattern.removesuffix(".**")
            matched = [place for name, place in by_depth.get(trimmed.count("."), ()) if fnmatchcase(name, trimmed)]
            if not matched:
                names = [name for named in by_depth.values() for name, _ in named]
                hint = f"; did you mean '{match}'?" if (match := nearest(pattern, names)) else ""
                message = f"the {layer} pattern '{pattern}' matches no module{hint}"
                raise CannotJudge(message, policy.config_file, policy.lines.get(pattern, 0))
            for place in matched:
                claim = pattern.count("*"), layer
                rival = best.setdefault(place, claim)
                if rival[0] == claim[0] and rival[1] != layer:
                    message = f"'{layout.name_of(place)}' is claimed by both {rival[1]} and {layer}"
                    raise CannotJudge(message, policy.config_file, policy.lines.get(pattern, 0))
                best[place] = min(rival, claim)
    return {place: layer for place, (_, layer) in best.items()}


def _import_roots(python: list[str], packages: set[str], layout: Layout) -> dict[str, tuple[str, ...]]:
    """Any folder above a layer may be on sys.path, so an import spelt from there is the project's own too."""
    on_the_way = {place + "/" for place in layout.layer_paths}
    on_the_way |= {folder for place in layout.layer_paths for folder in _folders_above(place)}
    extra = {folder for folder in ("", *on_the_way) if layout.layer_of(folder + "__init__.py") is None}
    found: dict[str, dict[str, None]] = {}
    for root in (*layout.source_roots, *sorted(extra - set(layout.source_roots))):
        entries = {path[len(root) :].partition("/")[0] for path in python if path.startswith(root)}
        for entry in entries:
            name, place = entry.removesuffix(".py"), root + entry.removesuffix(".py")
            is_certain = root in layout.source_roots and (entry.endswith(".py") or place in packages)
            # A plain folder named `redis` or `alembic` does not hide the library, nor one named `email` Python's own.
            is_taken = name in sys.stdlib_module_names or name in IO_PACKAGES
            if is_certain or (not is_taken and (place + "/" in on_the_way or root[:-1] not in packages)):
                found.setdefault(name, {})[root] = None
    return {name: tuple(roots) for name, roots in found.items()}
