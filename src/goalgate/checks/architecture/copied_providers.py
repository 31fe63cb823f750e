"""For `factory-names-match-purpose`: a provider that was copied and renamed, and still builds the old use case."""

import ast
from collections.abc import Iterator
from typing import NamedTuple

from goalgate.checks.architecture.name_matching import PROVIDING_VERBS
from goalgate.core.names import words
from goalgate.core.violation import Violation
from goalgate.source.architecture.roles import is_service
from goalgate.source.architecture.wiring.reading import is_place_for_wiring
from goalgate.source.module import Module
from goalgate.source.semantics.inference import scopes_of
from goalgate.source.semantics.symbols import Class
from goalgate.source.syntax.nodes import FunctionNode, assigned, dotted

# A class such as `PayrollQueries` may rightly have two providers. One that is named for an action does one thing.
_VERBS = """get fetch find list search create add register save update edit change delete remove cancel clear close
    complete approve reject send sync export import process generate upload download start stop load run submit
    assign publish archive refresh reset verify validate calculate"""
_OF_ANY_USE_CASE = frozenset(("use", "case", "usecase", "uc", "service", "handler", "interactor", "command", "query"))


class _Provider(NamedTuple):
    node: ast.stmt
    name: str
    product: Class

    @property
    def is_named_for_product(self) -> bool:
        return set(words(self.product.name)) - _OF_ANY_USE_CASE <= set(words(self.name))


def copied_providers(module: Module) -> Iterator[Violation]:
    """Only in wiring whose habit it is to name each provider for what it builds."""
    if not module.is_production or not module.project.layout.has_roles or not is_place_for_wiring(module):
        return
    providers = list(_providers_in(module))
    rightly_named = {each.product: each for each in providers if each.is_named_for_product}
    for provider in providers if len(rightly_named) > 2 else ():
        product = provider.product
        original = rightly_named.get(product)
        action = words(product.name)[0]
        if (
            original
            and action in _VERBS.split()
            and action not in words(provider.name)
            and _names_an_action(provider.name)
        ):
            message = (
                f"{provider.name} creates {product.name}, as {original.name} does, and is named for something else"
            )
            steps = ["Have it build the use case that it is named for.", f"Or delete it, and use `{original.name}`."]
            yield module.violation(provider.node, provider.name, message, steps, causes=[product.module])


def _names_an_action(name: str) -> bool:
    """A verb and its object; `app` or `get_service` says too little to be wrong."""
    telling = [word for word in words(name) if word not in _OF_ANY_USE_CASE]
    return len(telling) - (bool(telling) and telling[0] in PROVIDING_VERBS) > 1


def _providers_in(module: Module) -> Iterator[_Provider]:
    for scope in scopes_of(module):
        node = scope.node
        if isinstance(node, FunctionNode):
            built = [scope.symbol(value.func) for value in scope.returned() if isinstance(value, ast.Call)]
            yield from (
                _Provider(node, node.name, kind) for kind in built if isinstance(kind, Class) and is_service(kind)
            )
            continue
        # As in `cancel_task = providers.Factory(CancelTask)`.
        for statement in node.body if isinstance(node, ast.ClassDef) else ():
            for target, value in assigned(statement):
                kind = scope.symbol(value.args[0]) if isinstance(value, ast.Call) and value.args else None
                if isinstance(kind, Class) and is_service(kind):
                    yield _Provider(statement, dotted(target), kind)
