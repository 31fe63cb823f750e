"""Reads `layers` and `modules` from goalgate.yaml."""

import re
from typing import Any, NamedTuple

from goalgate.config.layers import STANDARD_LAYERS, Boundary, Layer, Role
from goalgate.config.yaml_reader import Located
from goalgate.core.errors import unknown

_DOTTED_NAME = r"[\w*]+(\.[\w*]+)*"


class Architecture(NamedTuple):
    patterns: dict[str, tuple[str, ...]] | None
    stack: tuple[Layer, ...]
    modules: tuple[Boundary, ...]
    # The line of each pattern.
    lines: dict[str, int]


def read_architecture(config: Located) -> Architecture:
    written = config.get("layers")
    layers = _by_name(config, written) if isinstance(written, list) else written or Located()
    entries = {name: _entry(layers, name) for name in layers}
    stack = _own_stack(entries) if written and isinstance(written, list) else _standard_stack(entries)
    patterns = {name: tuple(entry["modules"]) for name, entry in entries.items()}
    lines = {pattern: layers.line_of(name) for name in patterns for pattern in patterns[name]}
    modules = config.get("modules", Located())
    for pattern, entry in modules.items():
        lines.update(dict.fromkeys((pattern, *entry.get("may_import", ())), modules.line_of(pattern)))
    boundaries = tuple(_boundary(pattern, entry) for pattern, entry in modules.items())
    return Architecture(None if written is None else patterns, stack, boundaries, lines)


def _by_name(config: Located, items: list[Located]) -> Located:
    if items and config.get("detect_layers"):
        raise config.error("detect_layers", "`detect_layers` knows only the five standard layers; take it out")
    layers = Located(config.path)
    for item in items:
        if len(item) != 1:
            example = "`- api: [shop.api]` or `- api: {modules: [shop.api], role: presentation}`"
            raise item.error("", f"each item of `layers` names one layer, as in {example}")
        [name] = item
        if name in layers:
            raise item.error(name, f"the layer '{name}' is listed twice, first on line {layers.line_of(name)}")
        if name == "tests":
            raise item.error(name, "test code is in no layer, and rules know it as 'tests'; take this layer out")
        if not _entry(item, name)["modules"]:
            raise item.error(name, f"the layer '{name}' has no patterns")
        layers.merge(item)
    return layers


def _entry(layers: Located, name: str) -> dict[str, Any]:
    layers.refuse_exceptions(name)
    entry = layers[name]
    if not isinstance(entry, Located):
        return {"modules": entry}
    entry.refuse_exceptions("modules")
    _require_dotted_names(entry, "may_use")
    return entry


def _own_stack(entries: dict[str, dict[str, Any]]) -> tuple[Layer, ...]:
    stack: list[Layer] = []
    for name, entry in reversed(entries.items()):
        role = Role(entry["role"]) if "role" in entry else None
        stack.append(Layer(name, role, tuple(below.name for below in stack), _optional(entry, "may_use")))
    return tuple(stack)


def _standard_stack(entries: dict[str, dict[str, Any]]) -> tuple[Layer, ...]:
    return tuple(layer._replace(may_use=_optional(entries.get(layer.name, {}), "may_use")) for layer in STANDARD_LAYERS)


def _boundary(pattern: str, entry: Located) -> Boundary:
    _require_dotted_names(entry, "public")
    _require_dotted_names(entry, "may_import")
    return Boundary(pattern, _optional(entry, "public"), _optional(entry, "may_import"))


def _optional(entry: dict[str, Any], key: str) -> tuple[str, ...] | None:
    return tuple(entry[key]) if key in entry else None


def _require_dotted_names(entry: Located, key: str) -> None:
    entry.refuse_comma_list(key)
    entry.refuse_exceptions(key)
    for name in entry.get(key, ()):
        if not re.fullmatch(_DOTTED_NAME, name) or name.endswith(".py"):
            raise entry.error(key, f"'{name}' would match nothing; `{key}` takes names as `import` spells them")


def require_known_layers(rules: Located, stack: tuple[Layer, ...]) -> None:
    """Those that the project's rules name."""
    names = [*(layer.name for layer in stack), "tests"]
    for rule in rules.values():
        for place in filter(None, (rule.get("in"), rule.get("to"))):
            for name in place.get("layers", ()):
                if name not in names:
                    raise place.error("layers", unknown("layer", name, names))
