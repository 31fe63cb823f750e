"""Imports point inward: the domain imports no other layer, and the application layer only the domain.

An inner layer that imports an outer one cannot be tested or reused without it. Relative, function-local,
TYPE_CHECKING and literal `import_module` imports count, as do chains through re-exports, through modules in no
layer, and through the `__init__.py` of a package above the target. A module that only puts the parts together belongs
under `composition` in the config's `layers`, where it may import anything.
"""

from collections.abc import Iterator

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


def check_module(module: Module, options: Options) -> Iterator[Violation]:
    forbidden = module.project.layout.forbidden_to(module.layer)
    if not forbidden or _is_wiring(module):
        return
    for_types = options.get("type_checking", "forbid")
    reported = set()
    for known in module.imports:
        only_for_types = "type_checking" in known.context
        if only_for_types and for_types == "allow":
            continue
        chain, symbol = _offence(module, known, forbidden, for_types != "forbid")
        if chain and (known.position, chain[-1]) not in reported:
            reported.add((known.position, chain[-1]))
            outer = chain[-1]
            layer = outer.layer if outer.layer in forbidden else Role.COMPOSITION
            message = f"the {module.layer} layer imports {outer.name}, which is {layer}"
            if len(chain) > 1:
                message += f": {' -> '.join(link.name for link in (module, *chain))}"
            is_arguable = only_for_types and for_types == "warn"
            severity = Severity.WARNING if is_arguable else Severity.ERROR
            # The outer module is at fault only if its content is what makes it wiring.
            causes = chain[:-1] if outer.layer in forbidden else chain
            yield module.violation(known, outer.name, message, _remedy(module, chain, symbol), severity, causes)


def _is_wiring(module: Module) -> bool:
    return module.role != Role.DOMAIN and is_container_module(module)


def _offence(
    module: Module, known: Import, forbidden: tuple[str, ...], runtime_only: bool
) -> tuple[list[Module], Symbol]:
    """The modules from the import's target to the forbidden one, and what the import takes."""
    located = module.project.target_of(module, known)
    if located is None:
        return [], None
    target, name = located
    if target.layer in forbidden or (target.role == Role.APPLICATION and _is_wiring(target)):
        return [target], resolve_import(module, known)
    symbol = resolve_import(module, known) if name == known.name != "" else None
    home = symbol.module if isinstance(symbol, Defined) else symbol
    if isinstance(home, Module) and home.layer in forbidden:
        return route(target, name), symbol
    chains = [chain_outward(loaded, forbidden, runtime_only) for loaded in loaded_by(module, known)]
    return min(filter(None, chains), key=len, default=[]), None


def _remedy(module: Module, chain: list[Module], symbol: Symbol) -> list[str]:
    if len(chain) == 1 or symbol:
        return invert_dependency(module, symbol or chain[-1])
    return [
        f"Move what {module.name} needs from {chain[0].name} into the {module.layer} layer, and import it from there.",
        f"Or remove the import of {chain[-1].name} from {chain[-2].path}.",
    ]


CHECK = ModuleCheck(check_module, Examples(_FAILS, _PASSES), _OPTIONS, needs_layers=True)
