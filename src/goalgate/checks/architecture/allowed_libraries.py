"""For `dependency-direction`: a layer's `may_use`."""

import sys
from collections.abc import Iterator
from fnmatch import fnmatchcase

from goalgate.checks.type_checking import counted_imports
from goalgate.config.layers import STDLIB, Layer
from goalgate.core.errors import nearest
from goalgate.core.violation import Violation
from goalgate.source.module import Module
from goalgate.source.semantics.symbols import External, resolve_import, route


def unlisted_libraries(module: Module, layer: Layer, type_checking: str) -> Iterator[Violation]:
    if layer.may_use is None:
        return
    reported = set()
    for imported, severity in counted_imports(module.imports, type_checking):
        located = module.project.target_of(module, imported)
        # `import a.b` binds `a`, and names more than that.
        name = resolve_import(module, imported) if located or imported.name else External(imported.module)
        if not isinstance(name, External) or _is_allowed(name, layer.may_use):
            continue
        library = str(name).partition(".")[0]
        re_exporters = route(*located) if located else []
        if (imported.position, library) in reported or any(each.layer == layer.name for each in re_exporters):
            continue
        reported.add((imported.position, library))
        allowed = ", ".join(layer.may_use) or "no library"
        message = f"the {layer.name} layer imports {library}, and may use only {allowed}"
        if re_exporters:
            message += f"; it comes through {re_exporters[0].name}"
        step = f"Do without {library} here, or move the code that needs it to a layer that may use it."
        steps = [*_if_misspelt(library, layer.may_use), step]
        yield module.violation(imported, library, message, steps, severity, re_exporters)


def _if_misspelt(library: str, listed: tuple[str, ...]) -> list[str]:
    """As `PyYAML` is for `yaml`."""
    wanted = STDLIB if library in sys.stdlib_module_names else library
    holding = [entry for entry in listed if wanted in entry.lower().replace("-", "_") and "." not in entry]
    similar = next(iter(holding), None) or nearest(wanted, listed)
    return [f"If `{similar}` under `may_use` stands for this, write it as `{wanted}`."] if similar else []


def is_listed(name: str, libraries: tuple[str, ...] | None) -> bool:
    """By its own name, and not only as a part of the standard library."""
    return any(fnmatchcase(name, library) or fnmatchcase(name, f"{library}.*") for library in libraries or ())


def _is_allowed(name: str, libraries: tuple[str, ...]) -> bool:
    package = name.partition(".")[0]
    is_standard = package in sys.stdlib_module_names or package == "typing_extensions"
    return package == "__future__" or (is_standard and STDLIB in libraries) or is_listed(name, libraries)
