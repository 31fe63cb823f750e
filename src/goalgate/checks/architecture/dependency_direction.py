"""Imports point inward: the domain imports no other layer, and the application layer only the domain.

An inner layer that imports an outer one cannot be tested or reused without it. Relative, function-local,
TYPE_CHECKING and literal `import_module` imports count, as do chains through re-exports, through modules in no
layer, and through the `__init__.py` of a package above the target. A module that only puts the parts together belongs
under `composition` in the config's `layers`, where it may import anything.
"""

from collections.abc import Iterator
from typing import NamedTuple

from goalgate.checks.architecture.remedies import invert_dependency
from goalgate.checks.check import Examples, ModuleCheck
from goalgate.config import schemas
from goalgate.config.layers import Role
from goalgate.config.policy import Options
from goalgate.core.violation import Severity, Violation
from goalgate.source.architecture.chains import chain_outward, loaded_by
from goalgate.source.architecture.roles import is_container_module
from goalgate.source.module import Module
from goalgate.source.semantics.symbols import Defined, Symbol, resolve_import, route
from goalgate.source.syntax.facts import Import

_OPTIONS = {
    "type_checking": schemas.choice("Imports under TYPE_CHECKING; forbid by default.", "forbid", "warn", "allow")
}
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
    forbidden = module.project.layout.forbidden_to(module.layer)
    if not forbidden or _is_wiring(module):
        return
    type_checking = options.get("type_checking", "forbid")
    reported = set()
    for imported in module.imports:
        only_for_types = "type_checking" in imported.context
        if only_for_types and type_checking == "allow":
            continue
        found = _follow(module, imported, forbidden, runtime_only=type_checking != "forbid")
        if found and (imported.position, found.outer) not in reported:
            reported.add((imported.position, found.outer))
            severity = Severity.WARNING if only_for_types and type_checking == "warn" else Severity.ERROR
            yield _violation(module, imported, found, forbidden, severity)


def _is_wiring(module: Module) -> bool:
    return module.role != Role.DOMAIN and is_container_module(module)


def _follow(
    module: Module, imported: Import, forbidden: tuple[str, ...], runtime_only: bool
) -> _ForbiddenImport | None:
    """How an import leads to a forbidden layer: directly, by a re-export, or through modules in no layer."""
    located = module.project.target_of(module, imported)
    if located is None:
        return None
    target, name = located
    if target.layer in forbidden or (target.role == Role.APPLICATION and _is_wiring(target)):
        return _ForbiddenImport([target], resolve_import(module, imported))
    if name and name == imported.name:
        symbol = resolve_import(module, imported)
        origin = symbol.module if isinstance(symbol, Defined) else symbol
        if isinstance(origin, Module) and origin.layer in forbidden:
            chain = route(target, name)
            return _ForbiddenImport(chain, symbol) if chain else None
    chains = [chain_outward(loaded, forbidden, runtime_only) for loaded in loaded_by(module, imported)]
    shortest = min(filter(None, chains), key=len, default=None)
    return _ForbiddenImport(shortest) if shortest else None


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
    if len(found.chain) > 1:
        message += f": {' -> '.join(link.name for link in (module, *found.chain))}"
    return module.violation(imported, outer.name, message, _remedy(module, found), severity, causes)


def _remedy(module: Module, found: _ForbiddenImport) -> list[str]:
    if len(found.chain) == 1 or found.symbol:
        return invert_dependency(module, found.symbol or found.outer)
    target, last_importer = found.chain[0], found.chain[-2]
    return [
        f"Move what {module.name} needs from {target.name} into the {module.layer} layer, and import it from there.",
        f"Or remove the import of {found.outer.name} from {last_importer.path}.",
    ]


CHECK = ModuleCheck(check_module, Examples(_FAILS, _PASSES), _OPTIONS, needs_layers=True)
