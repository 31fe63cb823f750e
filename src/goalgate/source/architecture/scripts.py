"""Programs that lie beside a project's code."""

from goalgate.source.module import Module
from goalgate.source.syntax.nodes import is_main_guard


def is_side_script(module: Module) -> bool:
    """It runs by itself, from a folder that is no package, in a project that has `src/` or layers for its own code."""
    project, folder = module.project, module.path.rpartition("/")[0]
    layout = project.layout
    if module.layer or not folder or not (layout.layer_paths or "src/" in layout.source_roots):
        return False
    is_in_source = module.path.startswith(tuple(filter(None, layout.source_roots)))
    is_in_package = f"{folder}/__init__.py" in project.files
    return not is_in_source and not is_in_package and any(map(is_main_guard, module.tree.body))
