"""Imports point inward: the domain imports no other layer, and the application layer only the domain.

In a stack of the project's own, each layer may import only those below it. A layer with `may_use` may import only the
libraries listed there.

An inner layer that imports an outer one cannot be tested or reused without it. Relative, function-local,
TYPE_CHECKING and literal `import_module` imports count, as do chains through re-exports and through modules in no
layer. A module that only puts the parts together belongs under `composition` in the config's `layers`, or at the top of
the stack, where it may import anything. Where the layers were only detected, a chain that leads only through the
`__init__.py` of a package above an allowed module is not shown by default.
"""

import ast
from collections.abc import Iterator
from typing import NamedTuple

from goalgate.checks.architecture.allowed_libraries import unlisted_libraries
from goalgate.checks.architecture.remedies import as_imported, invert_dependency
from goalgate.checks.check import Examples, ModuleCheck
from goalgate.checks.type_checking import counted_imports, setting_of
from goalgate.config import schemas
from goalgate.config.layers import Role
from goalgate.config.policy import Options
from goalgate.core.violation import Severity, Violation
from goalgate.source.architecture.chains import Grouping, Search, forbidden_chain
from goalgate.source.architecture.implied_imports import spelt_out
from goalgate.source.architecture.roles import is_container_module
from goalgate.source.module import Module
from goalgate.source.semantics.symbols import Defined, Symbol, resolve_import
from goalgate.source.syntax.facts import Import
from goalgate.source.syntax.nodes import dotted, last_name, walk

_OPTIONS = {"type_checking": schemas.type_checking("forbid")}
_FAILS = """
# shop/infrastructure/db.py
def connect(): ...
# shop/domain/order.py
from shop.infrastructure.db import connect
"""
_PASSES = """
# shop/domain/order.py
class Order: ...
# shop/infrastructure/db.py
from shop.domain.order import Order
"""


class _ForbiddenImport(NamedTuple):
    # The modules from the import's target to the one that may not be imported.
    chain: list[Module]
    # What the import takes from that one; None where it only causes it to be loaded.
    symbol: Symbol = None

    @property
    def outer(self) -> Module:
        return self.chain[-1]


def check_module(module: Module, options: Options) -> Iterator[Violation]:
    layout, setting = module.project.layout, setting_of(options)
    if layer := layout.layer_named(module.layer):
        yield from unlisted_libraries(module, layer, setting)
    forbidden = layout.forbidden_to(module.layer)
    if not forbidden or _is_wiring(module):
        return
    search = Search(Grouping.LAYER, forbidden, runtime_only=setting != "forbid")
    reported = set()
    for imported, severity in counted_imports(spelt_out(module), setting):
        found = _follow(module, imported, search)
        if found and (imported.position, found.outer) not in reported:
            reported.add((imported.position, found.outer))
            if layout.is_guessed(module.path):
                severity = _severity_if_guessed(module, imported, found) or severity
            yield _violation(module, imported, found, forbidden, severity)


def _severity_if_guessed(module: Module, imported: Import, found: _ForbiddenImport) -> Severity | None:
    """The milder one of an import that the author of a layer which nobody declared would stand by."""
    if _only_marks_injection(module, imported):
        return Severity.WARNING
    # What it names is allowed, and only the `__init__.py` of a package above that leads outward.
    target, _ = module.project.target_of(module, imported) or (module, "")
    return Severity.MINOR if target.layer and target not in found.chain else None


def _only_marks_injection(module: Module, imported: Import) -> bool:
    """As in `Provide[Container.orders]`, which is how dependency-injector is meant to be asked for a port."""
    if b"Provide[" not in module.source:
        return False
    markers = [node for node in module.nodes if isinstance(node, ast.Subscript) and last_name(node.value) == "Provide"]
    in_markers = {node for marker in markers for node in walk(marker)}
    uses = [node for node in module.nodes if dotted(node) == (imported.alias or imported.name)]
    return bool(uses) and in_markers.issuperset(uses)


def _is_wiring(module: Module) -> bool:
    """In a stack of its own, the project has said where everything belongs."""
    return module.role == Role.APPLICATION and not module.project.layout.is_own_stack and is_container_module(module)


def _follow(module: Module, imported: Import, search: Search) -> _ForbiddenImport | None:
    located = module.project.target_of(module, imported)
    if located is None:
        return None
    target, _ = located
    chain = [target] if _is_wiring(target) else forbidden_chain(module, imported, search)
    if not chain:
        return None
    symbol = resolve_import(module, imported)
    origin = symbol.module if isinstance(symbol, Defined) else symbol
    return _ForbiddenImport(chain, symbol if len(chain) == 1 or origin is chain[-1] else None)


def _violation(
    module: Module, imported: Import, found: _ForbiddenImport, forbidden: tuple[str, ...], severity: Severity
) -> Violation:
    outer = found.outer
    if outer.layer in forbidden:
        layer, causes = outer.layer, found.chain[:-1]
    else:
        # It is its content that makes the module wiring, so an edit to it can be the cause too.
        layer, causes = "composition", found.chain
    message = f"the {module.layer} layer imports {outer.name}, which is {layer}"
    if module.project.layout.is_own_stack:
        message = f"the {module.layer} layer imports {outer.name}, from the {layer} layer above it"
    if len(found.chain) > 1:
        message += f": {' -> '.join(link.name for link in (module, *found.chain))}"
    return module.violation(imported, outer.name, message, _remedy(module, found, forbidden), severity, causes)


def _remedy(module: Module, found: _ForbiddenImport, forbidden: tuple[str, ...]) -> list[str]:
    symbol = found.symbol
    if isinstance(symbol, Defined) and symbol.module.layer and symbol.module.layer not in forbidden:
        return [f"Import `{symbol.name}` from {as_imported(module, symbol.module.name)}, which defines it."]
    if len(found.chain) == 1 or found.symbol:
        return invert_dependency(module, found.symbol or found.outer, found.outer)
    target, last_importer = found.chain[0], found.chain[-2]
    return [
        f"Move what {module.name} needs from {target.name} into the {module.layer} layer, and import it from there.",
        f"Or remove the import of {found.outer.name} from {last_importer.path}.",
    ]


CHECK = ModuleCheck(check_module, Examples(_FAILS, _PASSES), _OPTIONS, needs_layers=True, needs_roles=False)
