"""FastAPI: functions whose parameters say `Depends(…)`, and `app.dependency_overrides[Port] = …`."""

import ast

from goalgate.source.architecture.class_queries import head_of
from goalgate.source.architecture.wiring.model import Wiring
from goalgate.source.architecture.wiring.origins import dependency_marker
from goalgate.source.semantics.inference import Scope
from goalgate.source.semantics.symbols import Variable
from goalgate.source.syntax.nodes import last_name, parameters_of

ADVICE = "app.dependency_overrides[{port}] = {adapter}"


def read(wiring: Wiring) -> None:
    for scope, function in wiring.functions():
        if any(_is_injected(scope, parameter, default) for parameter, default in parameters_of(function)):
            wiring.providers.add(scope)
    for scope, target, value in wiring.item_assignments():
        if last_name(target.value) == "dependency_overrides":
            wiring.bind(scope, target.slice, value, value)


def _is_injected(scope: Scope, parameter: ast.arg, default: ast.expr | None) -> bool:
    # As in `OrdersDep = Annotated[Orders, Depends(…)]`.
    alias = scope.symbol(parameter.annotation)
    if isinstance(alias, Variable) and head_of(alias.facts.alias_of).endswith("Annotated"):
        return True
    return bool(dependency_marker(scope, default) or dependency_marker(scope, parameter.annotation))
