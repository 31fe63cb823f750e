"""The factories of the module being judged, and what their creating methods make."""

from collections.abc import Iterator
from typing import NamedTuple

from goalgate.source.architecture.roles import is_creating, is_factory
from goalgate.source.module import Module
from goalgate.source.semantics.hierarchy import lineage
from goalgate.source.semantics.inference import Scope, scopes_of
from goalgate.source.semantics.symbols import Class, Type
from goalgate.source.syntax.nodes import FunctionNode, methods_of


class Creator(NamedTuple):
    factory: Class
    node: FunctionNode
    scope: Scope
    products: list[Type]

    @property
    def name(self) -> str:
        return f"{self.factory.name}.{self.node.name}"


def creating_methods(module: Module) -> Iterator[Creator]:
    if not module.is_production or b"Factory" not in module.source or not _declares_factory(module):
        return
    scopes = {scope.node: scope for scope in scopes_of(module)}
    for body in scopes.values():
        factory = body.owner
        if factory and not isinstance(body.node, FunctionNode) and is_factory(factory):
            # The last of several overloads is the real one.
            for node in {node.name: node for node in methods_of(body.node) if is_creating(node.name)}.values():
                # A method that returns the factory itself is a constructor or a builder's step.
                products = [kind for kind in scopes[node].result_types() if kind not in lineage(factory)]
                yield Creator(factory, node, scopes[node], products)


def _declares_factory(module: Module) -> bool:
    return any(
        line.lstrip(b"\xef\xbb\xbf \t\f").startswith(b"class")
        for line in module.source.splitlines()
        if b"Factory" in line
    )
