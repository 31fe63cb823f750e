"""FastAPI: functions whose parameters say `Depends(…)`, and `app.dependency_overrides[Port] = …`."""

import ast

from goalgate.source.architecture.wiring.model import Wiring
from goalgate.source.architecture.wiring.origins import dependency_marker
from goalgate.source.semantics.inference import Scope
from goalgate.source.semantics.symbols import Variable
from goalgate.source.syntax.nodes import assigned, last_name, parameters_of

ADVICE = "app.dependency_overrides[{port}] = {adapter}"


def read(wiring: Wiring) -> None:
    for scope, function in wiring.functions():
        if any(_is_injected(scope, parameter, default) for parameter, default in parameters_of(function)):
            wiring.providers.add(scope)
    for scope in wiring.scopes:
        for target, value in (pair for node in scope.nodes for pair in assigned(node)):
            if isinstance(target, ast.Subscript) and last_name(target.value) == "dependency_overrides":
                wiring.bind(scope, target.slice, value, value)


def _is_injected(scope: Scope, parameter: ast.arg, default: ast.expr | None) -> bool:
    alias = scope.symbol(parameter.annotation)
    is_aliased = isinstance(alias, Variable) and "".join(alias.facts.alias_of[:1]).endswith("Annotated")
    return is_aliased or bool(dependency_marker(scope, default) or dependency_marker(scope, parameter.annotation))
