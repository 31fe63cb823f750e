"""The factories of the module being judged, and what their creating methods make."""

from collections.abc import Iterator
from typing import NamedTuple

from goalgate.source.architecture.roles import is_creating, is_factory
from goalgate.source.module import Module
from goalgate.source.semantics.hierarchy import lineage
from goalgate.source.semantics.inference import Scope, scopes_of
from goalgate.source.semantics.symbols import Class, Type
from goalgate.source.syntax.nodes import FunctionNode, methods_of

_BOM_AND_INDENTATION = b"\xef\xbb\xbf \t\f"


class Creator(NamedTuple):
    """One creating method of a factory."""

    factory: Class
    node: FunctionNode
    scope: Scope
    products: list[Type]

    @property
    def name(self) -> str:
        return f"{self.factory.name}.{self.node.name}"


def creating_methods(module: Module) -> Iterator[Creator]:
    return (creator for creator in public_methods(module) if is_creating(creator.node.name))


def public_methods(module: Module) -> Iterator[Creator]:
    """A method that is not named like one that creates, such as `get_client`, may do so all the same."""
    if not module.is_production or not _may_declare_factory(module):
        return
    scopes = {scope.node: scope for scope in scopes_of(module)}
    for node, scope in scopes.items():
        factory = scope.owner
        if factory is None or isinstance(node, FunctionNode) or not is_factory(factory):
            continue
        # The last of several overloads is the real one.
        by_name = {
            method.name: method
            for method in methods_of(node)
            if is_creating(method.name) or not method.name.startswith("_")
        }
        for method in by_name.values():
            yield Creator(factory, method, scopes[method], _products(factory, scopes[method]))


def _products(factory: Class, method: Scope) -> list[Type]:
    # A method that returns the factory itself is a constructor or a builder's step.
    return [kind for kind in method.result_types() if kind not in lineage(factory)]


def _may_declare_factory(module: Module) -> bool:
    """Looks only at the text, which saves parsing most modules."""
    if b"Factory" not in module.source:
        return False
    lines = (line for line in module.source.splitlines() if b"Factory" in line)
    return any(line.lstrip(_BOM_AND_INDENTATION).startswith(b"class") for line in lines)
