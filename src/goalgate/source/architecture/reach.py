"""Whether a module can name an adapter or an I/O client at all, told without walking its tree."""

import re

from goalgate.config.layers import Role
from goalgate.source.architecture.io_packages import io_kind
from goalgate.source.architecture.roles import is_adapter
from goalgate.source.module import Module
from goalgate.source.semantics.symbols import (
    Defined,
    External,
    Symbol,
    Variable,
    descend,
    resolve,
    resolve_import,
    types_in,
)
from goalgate.source.syntax.facts import Import


def reaches_outside(module: Module) -> bool:
    """Whether any of its imports gives access to the infrastructure layer or to an I/O package."""
    return any(_import_reaches_outside(module, imported) for imported in module.imports)


def _import_reaches_outside(module: Module, imported: Import) -> bool:
    symbol = resolve_import(module, imported)
    if not isinstance(symbol, Module):
        return _is_outside(module, symbol)
    if symbol.role == Role.INFRASTRUCTURE or imported.name == "*" or "dynamic" in imported.context:
        return True
    # A module of the project matters only by what is taken from it.
    local_name = imported.alias or imported.name or imported.module.partition(".")[0]
    return _has_outside_attribute(module, local_name)


def _has_outside_attribute(module: Module, name: str) -> bool:
    """Whether some `name.a.b` in the module's text leads outside."""
    chains = re.findall(re.escape(name) + r"((?:\s*\.\s*\w+)+)", "\n".join(module.lines))
    for chain in set(chains):
        symbol = resolve(module, name)
        for attribute in re.findall(r"\w+", chain):
            symbol = descend(symbol, attribute)
            if _is_outside(module, symbol):
                return True
    return False


def _is_outside(module: Module, symbol: Symbol) -> bool:
    if isinstance(symbol, External):
        return io_kind(symbol, module.project.policy.io_packages) is not None
    if isinstance(symbol, Defined) and (symbol.module.role == Role.INFRASTRUCTURE or is_adapter(symbol)):
        return True
    if isinstance(symbol, Variable):
        return any(_is_outside(module, kind) for kind in types_in(symbol.module, symbol.facts.alias_of))
    return False


def joins_layers(module: Module) -> bool:
    """Whether code in no layer imports both an inner layer and infrastructure, as wiring does under any name."""
    if module.layer is not None or not module.is_production:
        return False
    symbols = [resolve_import(module, imported) for imported in module.imports]
    homes = [symbol.module for symbol in symbols if isinstance(symbol, Defined)]
    return any(home.is_inner for home in homes) and any(home.role == Role.INFRASTRUCTURE for home in homes)
