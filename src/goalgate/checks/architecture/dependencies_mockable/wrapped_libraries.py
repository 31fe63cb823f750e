"""A use case that builds the very class of a library which one of the project's adapters wraps behind a port."""

import sys
from collections.abc import Iterator

from goalgate.config.layers import Role
from goalgate.core.violation import Violation
from goalgate.source.architecture.effects import names_called_by
from goalgate.source.architecture.io_packages import io_kind
from goalgate.source.architecture.io_sites import calls_of
from goalgate.source.architecture.roles import inner_interfaces_taken_by, is_adapter, ports_of
from goalgate.source.module import Module
from goalgate.source.semantics.hierarchy import methods
from goalgate.source.semantics.inference import Scope
from goalgate.source.semantics.symbols import Class, External, classes_of, resolve, resolve_import

# Any layer may use these, so that an adapter does says nothing.
_OF_VALUES = """pydantic pydantic_core attr attrs msgspec marshmallow numpy pandas polars scipy dateutil pytz pendulum
    arrow ulid uuid6 yarl furl shapely networkx packaging returns result structlog loguru tenacity tqdm rich
    typing_extensions prometheus_client opentelemetry cachetools"""
# A library that more modules than this import is a common tool, and no adapter's own.
_MOST_WRAPPERS = 10


def in_scopes(module: Module, scopes: list[Scope]) -> Iterator[Violation]:
    if not any(_is_unknown_library(module, resolve_import(module, imported)) for imported in module.imports):
        return
    for scope in filter(_takes_a_port, scopes):
        for call in calls_of(scope):
            callee = scope.symbol(call.func)
            if not isinstance(callee, External) or not _is_unknown_library(module, callee):
                continue
            if _is_a_class(callee) and (adapter := _adapter_over(module, callee)):
                port = ports_of(adapter)[0]
                message = f"{scope.name} builds its own {callee}, which {adapter.name} wraps behind {port.name}"
                steps = [f"Do this through a `{port.qualified}` that is passed in; give that port a method if need be."]
                yield module.violation(call, f"{scope.name} builds {callee}", message, steps, causes=[adapter.module])


def _takes_a_port(scope: Scope) -> bool:
    """Only for such a use case is it worth reading every adapter."""
    return scope.owner is not None and bool(inner_interfaces_taken_by(scope.owner))


def _is_unknown_library(module: Module, symbol: object) -> bool:
    if not isinstance(symbol, External) or io_kind(symbol, module.project.policy.io_packages):
        return False
    package = symbol.partition(".")[0]
    return package not in sys.stdlib_module_names and package not in _OF_VALUES.split()


def _is_a_class(name: str) -> bool:
    is_capitalised = any(part[:1].isupper() for part in name.split(".")[1:][-2:])
    return is_capitalised and not name.endswith(("Error", "Exception", "Message", "Document"))


def _adapter_over(user: Module, library_class: str) -> Class | None:
    package = library_class.partition(".")[0]

    def find_users() -> list[Module]:
        outer = user.project.modules(Role.INFRASTRUCTURE)
        return [module for module in outer if any(each.module.partition(".")[0] == package for each in module.imports)]

    users = user.project.tracker.memoised(f"@users of {package}", find_users)
    for module in users if len(users) <= _MOST_WRAPPERS else ():
        for adapter in classes_of(module):
            called = [resolve(module, name) for each in methods(adapter).values() for name in names_called_by(each)]
            if library_class in called and is_adapter(adapter) and ports_of(adapter):
                return adapter
    return None
