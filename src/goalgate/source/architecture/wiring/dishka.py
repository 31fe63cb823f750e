"""dishka: `provide`, `provide_all`, `alias` and `from_context`, in a Provider class or on a Provider object."""

import ast

from goalgate.source.architecture.wiring.model import Binding, Wiring, argument, classes_named, name_in
from goalgate.source.semantics.hierarchy import lineage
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
    """`WithParents[A]` offers one object as A and as each of its bases."""
    for node in ast.walk(key) if key else ():
        if isinstance(node, ast.Subscript) and name_in("dishka", scope, node) == "WithParents":
            parents = [base for found in classes_named(scope, node.slice) for base in lineage(found)[1:]]
            wiring.bindings += [Binding(parent, scope, source, at, ADVICE) for parent in parents]
