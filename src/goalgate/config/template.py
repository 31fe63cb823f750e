"""The text of a first goalgate.yaml."""

from collections.abc import Mapping, Sequence

import yaml

_NO_LAYERS = """\
# No inner layer was detected, so the checks that need layers do not apply. To turn them on, replace `{{}}`:
#   domain: [{package}.domain]
#   application: [{package}.application]
#   infrastructure: [{package}.infrastructure]
layers: {{}}
"""
_LAYERS_COMMENT = "# A pattern covers everything below it, `*` is one segment, and the most specific wins.\n"
_REST = """\
# Packages that are added later get a layer by their names, where no pattern covers them.
detect_layers: true

# sdlc begins with a spec, tdd with a failing test; refactor needs neither.
workflow: sdlc

# exclude: [migrations/]
# checks:
#   dependency-direction: {type_checking: warn}
"""


def first_config(source_roots: Sequence[str], layers: Mapping[str, Sequence[str]], package: str) -> str:
    text = "# `goalgate explain ID` describes any check, gate or goal.\n"
    if source_roots:
        text += _yaml({"source_roots": list(source_roots)})
    text += "\n"
    if layers:
        text += _LAYERS_COMMENT
        text += _yaml({"layers": {layer: list(patterns) for layer, patterns in layers.items()}})
    else:
        text += _NO_LAYERS.format(package=package)
    return text + _REST


def _yaml(value: object) -> str:
    return yaml.safe_dump(value, default_flow_style=None, sort_keys=False, allow_unicode=True, width=110)
