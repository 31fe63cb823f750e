"""The text of a first goalgate.yaml."""

from collections.abc import Mapping, Sequence
from textwrap import indent

import yaml

_NO_LAYERS = """\
# The imports show no layers yet. When there are some, list them in place of `{{}}`, outermost first:
#   - api: [{package}.api]
#   - models: [{package}.models]
layers: {{}}
"""
_LAYERS_COMMENT = "# A pattern covers everything below it, `*` is one segment, and the most specific wins.\n"
_STACK_COMMENT = """\
# Outermost first: each layer may import only those below it. Rename, merge and reorder them as you see fit.
# A role turns on more checks, as in `- models: {modules: [shop.models], role: domain}`.
"""
_FOR_A_STACK = """\
# A module that no pattern covers is in no layer, and is judged only as a step in a chain of imports.
# require_layer: true
"""
_CONTEXTS = """\

# To keep these packages from importing each other in a cycle, or from reaching into each other:
# modules:
#   "{pattern}": {{}}
"""
_DETECTING = """\
# Packages that are added later get a layer by their names, where no pattern covers them.
detect_layers: true
"""
_REST = """\

# sdlc begins with a spec, tdd with a failing test; refactor needs neither.
workflow: sdlc

# exclude: [migrations/]
"""
_EXAMPLE_OPTION = """\
# checks:
#   dependency-direction: {type_checking: warn}
"""
_UPWARD_TYPES = """\
checks:
  # This project imports upward for annotations alone.
  dependency-direction: {type_checking: allow}
"""


def first_config(source_roots: Sequence[str], layers: Mapping[str, Sequence[str]], package: str) -> str:
    text = _beginning(source_roots)
    if layers:
        text += _LAYERS_COMMENT
        text += _yaml({"layers": {layer: list(patterns) for layer, patterns in layers.items()}})
    else:
        text += _NO_LAYERS.format(package=package)
    return text + _DETECTING + _REST + _EXAMPLE_OPTION


def config_with_stack(layers: Mapping[str, Sequence[str]], contexts: Sequence[str], has_upward_types: bool) -> str:
    items = _yaml([{layer: list(patterns)} for layer, patterns in layers.items()])
    text = _beginning(()) + _STACK_COMMENT + _LAYERS_COMMENT + "layers:\n" + indent(items, "  ") + _FOR_A_STACK
    text += "".join(_CONTEXTS.format(pattern=pattern) for pattern in contexts)
    return text + _REST + (_UPWARD_TYPES if has_upward_types else _EXAMPLE_OPTION)


def _beginning(source_roots: Sequence[str]) -> str:
    roots = _yaml({"source_roots": list(source_roots)}) if source_roots else ""
    return f"# `goalgate explain ID` describes any check, gate or goal.\n{roots}\n"


def _yaml(value: object) -> str:
    return yaml.safe_dump(value, default_flow_style=None, sort_keys=False, allow_unicode=True, width=110)
