"""dishka: `provide`, `provide_all`, `alias` and `from_context`, in a Provider class or on a Provider object."""

import ast

from goalgate.source.architecture.class_queries import ancestors
from goalgate.source.architecture.wiring.model import Wiring, argument, classes_named, name_in
from goalgate.source.semantics.inference import Scope

ADVICE = "provide({adapter}, provides={port})"


def read(wiring: Wiring) -> None:
    for scope, decorator in wiring.decorated("dishka", "provide"):
        key = argument(decorator, None, "provides") or getattr(scope.node, "returns", None)
        wiring.provide(scope, key)
        _bind_parents(wiring, scope, key, None, scope.node)
    for scope, call in wiring.calls():
        source, key = argument(call, 0, "source"), argument(call, None, "provides")
        match name_in("dishka", scope, call.func):
            case "provide" if source:
                wiring.register(scope, key, source, call)
                _bind_parents(wiring, scope, key, source, call)
            case "provide_all":
                for each in call.args:
                    wiring.register(scope, None, each, each)
            case "alias":
                wiring.bind(scope, key, source, call)
            case "from_context":
                wiring.bind(scope, source or key, None, call)


def _bind_parents(wiring: Wiring, scope: Scope, key: ast.AST | None, source: ast.AST | None, at: ast.AST) -> None:
    """`WithParents[A]` binds one object to A and to each of its bases."""
    if key is None:
        return
    for node in ast.walk(key):
        if isinstance(node, ast.Subscript) and name_in("dishka", scope, node) == "WithParents":
            for subject in classes_named(scope, node.slice):
                wiring.add_bindings(ancestors(subject), scope, source, at)
