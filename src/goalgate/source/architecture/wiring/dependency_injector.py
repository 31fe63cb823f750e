"""dependency-injector: `providers.Factory(Service, repository=repository)`. Providers go by name, not by type."""

import ast
from collections.abc import Iterable

from goalgate.source.architecture.wiring.model import Wiring, name_in
from goalgate.source.architecture.wiring.origins import named_by_string
from goalgate.source.module import Module
from goalgate.source.syntax.nodes import last_name

ADVICE = "providers.Factory({adapter})"
# Endings of the names of the providers that call their first argument with the rest.
_CALLING_PROVIDERS = ("Factory", "Singleton", "Callable", "Coroutine", "Resource")
_ADDING_ARGUMENTS = ("add_args", "add_kwargs", "set_args", "set_kwargs")


def read(wiring: Wiring) -> None:
    calls = list(wiring.calls())
    completed_later = _given_more_arguments(call for _, call in calls) | _passed_on_uncalled(wiring.module)
    for scope, call in calls:
        if call.args and name_in("dependency_injector", scope, call.func).endswith(_CALLING_PROVIDERS):
            provided, *arguments = call.args
            callee = scope.symbol(provided) or named_by_string(scope, provided)
            is_open = any(call in scope.values.get(name, ()) for name in completed_later)
            wiring.call(scope, callee, arguments, call.keywords, call, is_open=is_open)


def _given_more_arguments(calls: Iterable[ast.Call]) -> set[str]:
    """The names of providers that get more arguments, as in `service.add_kwargs(…)` or `container.service(…)`."""
    names = set()
    for call in calls:
        if isinstance(call.func, ast.Attribute) and (call.args or call.keywords):
            provider = call.func.value if call.func.attr in _ADDING_ARGUMENTS else call.func
            names.add(last_name(provider))
    return names


def _passed_on_uncalled(module: Module) -> set[str]:
    """Whoever is given `service.provider` may call it with more arguments."""
    attributes = (node for node in module.nodes if isinstance(node, ast.Attribute))
    return {last_name(node.value) for node in attributes if node.attr == "provider"}
