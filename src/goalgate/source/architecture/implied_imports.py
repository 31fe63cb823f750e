"""What `import shop` and `from shop import *` go on to take, spelt out as imports of single names."""

import ast

from goalgate.source.module import Module
from goalgate.source.semantics.symbols import Missing, lookup, resolve
from goalgate.source.syntax.facts import Import
from goalgate.source.syntax.nodes import dotted


def spelt_out(module: Module) -> list[Import]:
    """The module's imports, each followed by those that it implies, at the same position."""
    found = []
    for imported in module.imports:
        found.append(imported)
        located = module.project.target_of(module, imported)
        if located is None or "dynamic" in imported.context:
            continue
        target, name = located
        if imported.name == "*":
            found += _names_used(module, imported, target)
        elif not name and (target.is_package or not (imported.name or imported.alias)):
            found += _attributes_used(module, imported)
    return found


def _names_used(module: Module, imported: Import, target: Module) -> list[Import]:
    names = {node.id for node in module.nodes if isinstance(node, ast.Name) and not node.id.startswith("_")}
    offered = [name for name in sorted(names) if target.definition(name) and not module.definition(name)]
    return [imported._replace(name=name) for name in offered]


def _attributes_used(module: Module, imported: Import) -> list[Import]:
    local_name = imported.alias or imported.name or imported.module.partition(".")[0]
    is_named = bool(imported.alias or imported.name)
    start = [*filter(None, (imported.module, imported.name))] if is_named else [local_name]
    chains = {dotted(node) for node in module.nodes if isinstance(node, ast.Attribute)}
    found = set()
    for first, *attributes in (chain.split(".") for chain in chains):
        if first == local_name and (taken := _up_to_a_name(resolve(module, first), attributes)):
            *packages, name = taken
            found.add(imported._replace(module=".".join([*start, *packages]), name=name, alias=""))
    return sorted(found)


def _up_to_a_name(holder: object, attributes: list[str]) -> list[str]:
    """The attributes as far as the first that is no module; none if they end at a module."""
    for depth, attribute in enumerate(attributes, 1):
        if not isinstance(holder, Module):
            break
        holder = lookup(holder, attribute)
        if not isinstance(holder, Module | Missing):
            return attributes[:depth]
    return []
