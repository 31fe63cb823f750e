"""With `require_layer: true` in the config, every production module is in some layer.

Code in no layer may import anything, and any layer may import it, so a new package can drift outside the architecture
unnoticed. An `__init__.py` that holds only imports and constants needs no layer, nor do tests, scripts and examples.
"""

import ast
from collections.abc import Iterator

from goalgate.checks.check import Examples, ProjectCheck
from goalgate.config.policy import Options
from goalgate.core.digests import digest
from goalgate.core.violation import Violation
from goalgate.source.project import Project

_DEFINITIONS = (ast.FunctionDef, ast.AsyncFunctionDef, ast.ClassDef)
_CONFIG = """
# goalgate.yaml
require_layer: true
layers:
  - api: [shop.api]
  - models: [shop.models]
# shop/api.py
from shop import models
# shop/models/order.py
class Order: ...
"""
_FAILS = _CONFIG + "# shop/helpers.py\ndef slug(text): ...\n"
_PASSES = _CONFIG + "# shop/models/helpers.py\ndef slug(text): ...\n"


def check_project(project: Project, options: Options) -> Iterator[Violation]:
    if not project.policy.require_layer:
        return
    layout = project.layout

    def find() -> list[str]:
        return [path for path in project.files if layout.layer_of(path) is None and layout.is_production(path)]

    for path in project.store.remember("in no layer", digest(layout, list(project.files)), find):
        module = project.module(path)
        if module.is_package and not any(isinstance(node, _DEFINITIONS) for node in module.nodes):
            continue
        layers = ", ".join(dict.fromkeys(layout.layer_paths.values())) or "none is named yet"
        steps = [
            f"Move it into a package of the layer that it belongs to ({layers}).",
            f"Or add {module.name} to that layer's patterns in {project.policy.config_file}.",
        ]
        yield module.violation(1, module.name, f"{module.name} is in no layer", steps)


CHECK = ProjectCheck(check_project, Examples(_FAILS, _PASSES))
