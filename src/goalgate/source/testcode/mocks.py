"""The mocks in a test module, and the classes that each one stands in for."""

import ast
from collections.abc import Iterator
from typing import NamedTuple

from goalgate.source.architecture.roles import is_interface
from goalgate.source.module import Module
from goalgate.source.semantics.inference import Scope, bind_arguments
from goalgate.source.semantics.symbols import Class, Function, Type, resolve, types_in
from goalgate.source.syntax.facts import Import
from goalgate.source.syntax.nodes import FunctionNode, assigned, dotted, last_name, statements
from goalgate.source.testcode.discovery import decorator_names

_MAKERS = ("Mock", "MagicMock", "AsyncMock", "NonCallableMock", "NonCallableMagicMock", "create_autospec")
_MAX_DEPTH = 5


class _Origin(NamedTuple):
    """Where a mock is made."""

    scope: Scope
    call: ast.Call


def makes_mock(module: Module, node: ast.AST) -> bool:
    if not isinstance(node, ast.Call):
        return False
    imported = module.definitions.get(node.func.id) if isinstance(node.func, ast.Name) else None
    return (imported.name if isinstance(imported, Import) else last_name(node)) in _MAKERS


class Mocks:
    def __init__(self, module: Module, scopes: list[Scope]) -> None:
        self._module, self._scopes = module, scopes
        self._fixtures = [
            scope
            for scope in scopes
            if isinstance(scope.node, FunctionNode) and "fixture" in decorator_names(scope.node)
        ]
        # What each mock is passed or declared as; an empty list is a place that takes anything.
        self._taken_as: dict[ast.Call, list[list[Type]]] = {}
        for scope in scopes:
            for value, types in self._typed_values(scope):
                if origin := self._origin(scope, value):
                    self._taken_as.setdefault(origin.call, []).append(types)

    def stands_for(self, scope: Scope, node: ast.expr) -> list[Class]:
        """The spec of the mock that an expression names or, without one, the ports that it is given as."""
        origin = self._origin(scope, node)
        if origin is None:
            return self._from_conftest(scope, dotted(node))
        if spec := _spec_of(origin.call):
            found = origin.scope.symbol(spec)
            return [found] if isinstance(found, Class) else []
        return self._ports_taken_as(origin.call)

    def _ports_taken_as(self, mock: ast.Call) -> list[Class]:
        """None at all if the mock is also given as anything but a port."""
        ports = []
        for types in self._taken_as.get(mock, []):
            interfaces = [kind for kind in types if isinstance(kind, Class) and is_interface(kind)]
            if not types or len(interfaces) < len(types):
                return []
            ports += interfaces
        return list(dict.fromkeys(ports))

    def _typed_values(self, scope: Scope) -> Iterator[tuple[ast.expr, list[Type]]]:
        for node in scope.nodes:
            if isinstance(node, ast.AnnAssign) and node.value:
                yield node.value, types_in(self._module, node.annotation)
            elif isinstance(node, ast.Call) and (node.args or node.keywords):
                callee = scope.symbol(node.func)
                if isinstance(callee, Class | Function):
                    for _, types, value in bind_arguments(callee, node.args, node.keywords):
                        yield value, types

    def _origin(self, scope: Scope, node: ast.expr, depth: int = 0) -> _Origin | None:
        if isinstance(node, ast.Call):
            return _Origin(scope, node) if makes_mock(self._module, node) else None
        name = dotted(node)
        if not name or depth > _MAX_DEPTH:
            return None
        match self._values_of(scope, name):
            case [(home, value)]:
                return self._origin(home, value, depth + 1)
        return None

    def _values_of(self, scope: Scope, name: str) -> list[tuple[Scope, ast.expr]]:
        """What a variable, an attribute of `self` or a fixture may hold, each with the scope that sets it."""
        if name in scope.values:
            return [(scope, value) for value in scope.values[name]]
        if name.startswith("self."):
            methods = [other for other in self._scopes if other.owner == scope.owner]
            return [(method, value) for method in methods for value in method.values.get(name, ())]
        fixture = self._fixture(scope, name)
        return [(fixture, value) for value in fixture.returned()] if fixture else []

    def _fixture(self, scope: Scope, name: str) -> Scope | None:
        named = self._fixtures_named(name)
        if not named or not _requests(scope, name):
            return None
        # A fixture of the same class goes before one of the module.
        for owner in (scope.owner, None):
            for fixture in named:
                if fixture.owner == owner and fixture is not scope:
                    return fixture
        return None

    def _fixtures_named(self, name: str) -> list[Scope]:
        return [fixture for fixture in self._fixtures if getattr(fixture.node, "name", "") == name]

    def _from_conftest(self, scope: Scope, name: str) -> list[Class]:
        is_shadowed = name in scope.values or bool(self._fixtures_named(name))
        if is_shadowed or not _requests(scope, name):
            return []
        folders = self._module.path.split("/")[:-1]
        for end in range(len(folders), -1, -1):
            conftest = self._module.project.at("/".join([*folders[:end], "conftest"]))
            if conftest is None:
                continue
            specs = _fixture_specs(conftest)
            if name in specs:
                found = resolve(conftest, specs[name])
                return [found] if isinstance(found, Class) else []
        return []


def _requests(scope: Scope, name: str) -> bool:
    """Whether pytest fills this parameter with the fixture of that name."""
    if not isinstance(scope.node, FunctionNode) or name not in scope.annotations:
        return False
    marks = decorator_names(scope.node)
    return "fixture" in marks or (scope.node.name.startswith("test") and not marks & {"patch", "parametrize"})


def _spec_of(call: ast.Call) -> ast.expr | None:
    for keyword in call.keywords:
        if keyword.arg in ("spec", "spec_set"):
            return keyword.value
    return call.args[0] if call.args else None


def _fixture_specs(conftest: Module) -> dict[str, str]:
    """Each function's name, with the spec of the mock that it gives, if it plainly gives one."""

    def find() -> dict[str, str]:
        functions = [node for node in conftest.tree.body if isinstance(node, FunctionNode)]
        return {function.name: _spec_returned_by(conftest, function) for function in functions}

    return conftest.derived("fixture specs", find)


def _spec_returned_by(module: Module, function: FunctionNode) -> str:
    returned = list(Scope(module, function).returned())
    if len(returned) != 1:
        return ""
    result = returned[0]
    if name := dotted(result):
        values = {dotted(target): value for each in statements(function.body) for target, value in assigned(each)}
        result = values.get(name, result)
    return dotted(_spec_of(result)) if isinstance(result, ast.Call) and makes_mock(module, result) else ""
