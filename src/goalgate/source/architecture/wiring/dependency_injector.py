"""dependency-injector: `providers.Factory(Service, repository=repository)`. Providers go by name, not by type."""

import ast

from goalgate.source.architecture.wiring.model import Wiring, name_in
from goalgate.source.architecture.wiring.origins import named_by_string
from goalgate.source.syntax.nodes import last_name

ADVICE = "providers.Factory({adapter})"
_CALLING = ("Factory", "Singleton", "Callable", "Coroutine", "Resource")
_ADDING = ("add_args", "add_kwargs", "set_args", "set_kwargs")


def read(wiring: Wiring) -> None:
    calls = list(wiring.calls())
    # A provider may be given more arguments later, or when it is called.
    completed = {
        last_name(call.func.value if call.func.attr in _ADDING else call.func)
        for _, call in calls
        if isinstance(call.func, ast.Attribute) and (call.args or call.keywords)
    }
    completed |= {
        last_name(n.value) for n in wiring.module.nodes if isinstance(n, ast.Attribute) and n.attr == "provider"
    }
    for scope, call in calls:
        if call.args and name_in("dependency_injector", scope, call.func).endswith(_CALLING):
            is_open = any(call in scope.values.get(name, ()) for name in completed)
            callee = scope.symbol(call.args[0]) or named_by_string(scope, call.args[0])
            wiring.call(scope, callee, call.args[1:], call.keywords, call, is_open=is_open)
