"""Whether a module can name an adapter or an I/O client at all, told from its imports alone."""

from goalgate.config.policy import INFRASTRUCTURE
from goalgate.source.io_packages import io_kind
from goalgate.source.module import Module
from goalgate.source.symbols import Defined, External, Symbol, Variable, resolve_import


def reaches_outside(module: Module) -> bool:
    return any(_may_be_outside(module, resolve_import(module, known)) for known in module.imports)


def _may_be_outside(module: Module, symbol: Symbol) -> bool:
    if isinstance(symbol, External):
        return io_kind(symbol, module.project.policy.io_packages) is not None
    if isinstance(symbol, Variable) and symbol.facts.alias_of:
        return True
    return isinstance(symbol, Module) or (isinstance(symbol, Defined) and symbol.module.layer == INFRASTRUCTURE)
