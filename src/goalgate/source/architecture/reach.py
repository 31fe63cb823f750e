"""Whether a module can name an adapter or an I/O client at all, told without walking its tree."""

import re

from goalgate.config.layers import Role
from goalgate.source.architecture.io_packages import io_kind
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
    return any(_brings_outside(module, known) for known in module.imports)


def _brings_outside(module: Module, known: Import) -> bool:
    symbol = resolve_import(module, known)
    if not isinstance(symbol, Module):
        return _is_outside(module, symbol)
    if symbol.role == Role.INFRASTRUCTURE or known.name == "*" or "dynamic" in known.context:
        return True
    # A module of the project matters only by what is taken from it.
    bound = known.alias or known.name or known.module.partition(".")[0]
    for attributes in set(re.findall(re.escape(bound) + r"((?:\s*\.\s*\w+)+)", "\n".join(module.lines))):
        found = resolve(module, bound)
        for attribute in re.findall(r"\w+", attributes):
            if _is_outside(module, found := descend(found, attribute)):
                return True
    return False


def _is_outside(module: Module, symbol: Symbol) -> bool:
    if isinstance(symbol, External):
        return io_kind(symbol, module.project.policy.io_packages) is not None
    if isinstance(symbol, Defined) and symbol.module.role == Role.INFRASTRUCTURE:
        return True
    aliased = types_in(symbol.module, symbol.facts.alias_of) if isinstance(symbol, Variable) else []
    return any(_is_outside(module, kind) for kind in aliased)
