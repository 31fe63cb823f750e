"""dependency-injector: `providers.Factory(Service, repository=repository)`. Providers go by name, not by type."""

import ast
from collections.abc import Iterable

from goalgate.source.architecture.wiring.model import Wiring, argument, name_in
from goalgate.source.architecture.wiring.origins import named_by_string
from goalgate.source.module import Module
from goalgate.source.semantics.inference import Scope
from goalgate.source.syntax.nodes import last_name

ADVICE = "providers.Factory({adapter})"
# Endings of the names of the providers that call their first argument with the rest.
_CALLING_PROVIDERS = ("Factory", "Singleton", "Callable", "Coroutine", "Resource")
_ADDING_ARGUMENTS = ("add_args", "add_kwargs", "set_args", "set_kwargs")


def read(wiring: Wiring) -> None:
    calls = list(wiring.calls())
    completed_later = _given_more_arguments(call for _, call in calls) | _passed_on_uncalled(wiring.module)
    chained = {call.func.value: call for _, call in calls if isinstance(call.func, ast.Attribute)}
    for scope, call in calls:
        provided = argument(call, 0, "provides")
        if provided is None or not _is_calling_provider(scope, call.func):
            continue
        arguments, keywords = call.args[1:], [keyword for keyword in call.keywords if keyword.arg != "provides"]
        whole = call
        while whole in chained and last_name(chained[whole]) in _ADDING_ARGUMENTS:
            whole = chained[whole]
            arguments, keywords = [*arguments, *whole.args], [*keywords, *whole.keywords]
        is_open = any(whole in scope.values.get(name, ()) for name in completed_later)
        # A factory of a factory, which is given the rest of its arguments when it is called.
        if arguments and _is_calling_provider(scope, provided):
            provided, *arguments = arguments
            is_open = True
        callee = scope.symbol(provided) or named_by_string(scope, provided)
        wiring.call(scope, callee, arguments, keywords, call, is_open=is_open)


def _is_calling_provider(scope: Scope, node: ast.expr) -> bool:
    return name_in("dependency_injector", scope, node).endswith(_CALLING_PROVIDERS)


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
