"""The types under which a module's functions, or a container's fields, hand out the project's collaborators."""

import ast
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from goalgate.core.names import words
from goalgate.source.architecture.roles import adapters_with_ports, implementers, is_interface, ports_of
from goalgate.source.module import Module
from goalgate.source.semantics.hierarchy import members, methods
from goalgate.source.semantics.symbols import Class, classes_in
from goalgate.source.syntax.nodes import FunctionNode, dotted, last_name

_LIFE_CYCLE = frozenset(
    (
        "create",
        "connect",
        "disconnect",
        "close",
        "aclose",
        "start",
        "stop",
        "shutdown",
        "initialize",
        "setup",
        "dispose",
    )
)
_ONLY_KEEPING = ("cache", "lru_cache", "cached_property", "property", "staticmethod", "classmethod")


class Offer(NamedTuple):
    node: ast.AST
    name: str
    # A port, or an adapter that has one.
    kind: Class


def offers_among(module: Module, declarations: Iterable[ast.AST], with_providers: bool = False) -> list[Offer]:
    """A provider of a DI library is left out by default, since its result is the key that it is bound to."""
    found = []
    for statement in declarations:
        match statement:
            case ast.FunctionDef() | ast.AsyncFunctionDef() if with_providers or _is_plain(statement):
                name, annotation = statement.name, statement.returns
            case ast.AnnAssign():
                name, annotation = dotted(statement.target), statement.annotation
            case ast.arg():
                name, annotation = statement.arg, statement.annotation
            case _:
                continue
        kinds = [kind for kind in classes_in(module, annotation) if _is_port(kind) or adapters_with_ports([kind])]
        if len(kinds) == 1 and not name.startswith("_"):
            found.append(Offer(statement, name, kinds[0]))
    return found


def _is_plain(function: FunctionNode) -> bool:
    return all(last_name(used) in _ONLY_KEEPING for used in function.decorator_list)


def _is_port(kind: Class) -> bool:
    return is_interface(kind) and bool(implementers(kind))


def against_the_grain(offers: list[Offer], around: Sequence[Offer] = ()) -> list[Offer]:
    """Those that name an adapter which offers no more than its ports do, where at least as many others name ports."""
    concrete = [offer for offer in offers if not is_interface(offer.kind)]
    neighbours = [*offers, *(offer for offer in around if is_interface(offer.kind))]
    if sum(is_interface(offer.kind) for offer in neighbours) * 2 < len(neighbours):
        return []
    return [offer for offer in concrete if adds_nothing(offer.kind)]


def is_named_for(function: str, adapter: Class) -> bool:
    """As `build_chroma_store` is for `ChromaVectorStore`: whoever calls it has asked for that one."""
    telling = set(words(adapter.name)).difference(*(words(port.name) for port in ports_of(adapter)))
    return bool(telling) and words(adapter.name)[0] in telling.intersection(words(function))


def adds_nothing(adapter: Class) -> bool:
    own = {name for name in methods(adapter) if not name.startswith("_")} - _LIFE_CYCLE
    return own <= {name for port in ports_of(adapter) for name in members(port)}
