"""The mocks in a test module, and the classes that each one stands in for."""

import ast
from collections.abc import Iterator

from goalgate.source.architecture.roles import is_interface
from goalgate.source.module import Module
from goalgate.source.semantics.inference import Scope, bind_arguments
from goalgate.source.semantics.symbols import Class, Function, Type, resolve, types_in
from goalgate.source.syntax.facts import Import
from goalgate.source.syntax.nodes import FunctionNode, assigned, dotted, last_name, statements
from goalgate.source.testcode.tests import decorator_names

_MAKERS = ("Mock", "MagicMock", "AsyncMock", "NonCallableMock", "NonCallableMagicMock", "create_autospec")
_MAX_DEPTH = 5

# The call that makes a mock, with the scope that it is in.
_Origin = tuple[Scope, ast.Call]


def makes_mock(module: Module, node: ast.AST) -> bool:
    if not isinstance(node, ast.Call):
        return False
    imported = module.definitions.get(node.func.id) if isinstance(node.func, ast.Name) else None
    return (imported.name if isinstance(imported, Import) else last_name(node)) in _MAKERS


class Mocks:
    def __init__(self, module: Module, scopes: list[Scope]) -> None:
        self._module, self._scopes = module, scopes
        self._fixtures = [
            s for s in scopes if isinstance(s.node, FunctionNode) and "fixture" in decorator_names(s.node)
        ]
        # What each mock is passed or declared as; an empty list is a place that takes anything.
        self._taken_as: dict[ast.Call, list[list[Type]]] = {}
        for scope in scopes:
            for value, types in self._typed_values(scope):
                if origin := self._origin(scope, value):
                    self._taken_as.setdefault(origin[1], []).append(types)

    def stands_for(self, scope: Scope, node: ast.expr) -> list[Class]:
        """The spec of the mock that an expression names or, without one, the ports that it is given as."""
        if (origin := self._origin(scope, node)) is None:
            return self._from_conftest(scope, dotted(node))
        if spec := _spec_of(origin[1]):
            return [found] if isinstance(found := origin[0].symbol(spec), Class) else []
        uses = self._taken_as.get(origin[1], [])
        ports = [kind for types in uses for kind in types if isinstance(kind, Class) and is_interface(kind)]
        return list(dict.fromkeys(ports)) if all(uses) and len(ports) == sum(map(len, uses)) else []

    def _typed_values(self, scope: Scope) -> Iterator[tuple[ast.expr, list[Type]]]:
        for node in scope.nodes:
            if isinstance(node, ast.AnnAssign) and node.value:
                yield node.value, types_in(self._module, node.annotation)
            elif isinstance(node, ast.Call) and (node.args or node.keywords):
                callee = scope.symbol(node.func)
                if isinstance(callee, Class | Function):
                    yield from ((value, types) for _, types, value in bind_arguments(callee, node.args, node.keywords))

    def _origin(self, scope: Scope, node: ast.expr, depth: int = 0) -> _Origin | None:
        if isinstance(node, ast.Call):
            return (scope, node) if makes_mock(self._module, node) else None
        if not (name := dotted(node)) or depth > _MAX_DEPTH:
            return None
        if name.startswith("self.") and name not in scope.values:
            sources = [(s, v) for s in self._scopes if s.owner == scope.owner for v in s.values.get(name, ())]
        elif name in scope.values:
            sources = [(scope, value) for value in scope.values[name]]
        else:
            fixture = self._fixture(scope, name)
            sources = [(fixture, value) for value in fixture.returned()] if fixture else []
        return self._origin(*sources[0], depth + 1) if len(sources) == 1 else None

    def _fixture(self, scope: Scope, name: str) -> Scope | None:
        named = [s for s in self._fixtures if _requests(scope, name) and getattr(s.node, "name", "") == name]
        return next((s for owner in (scope.owner, None) for s in named if s.owner == owner and s is not scope), None)

    def _from_conftest(self, scope: Scope, name: str) -> list[Class]:
        is_shadowed = name in scope.values or any(getattr(s.node, "name", "") == name for s in self._fixtures)
        if is_shadowed or not _requests(scope, name):
            return []
        folders = self._module.path.split("/")[:-1]
        for end in range(len(folders), -1, -1):
            conftest = self._module.project.at("/".join([*folders[:end], "conftest"]))
            if conftest and name in (specs := _fixture_specs(conftest)):
                return [found] if isinstance(found := resolve(conftest, specs[name]), Class) else []
        return []


def _requests(scope: Scope, name: str) -> bool:
    """Whether pytest fills this parameter with the fixture of that name."""
    if not isinstance(scope.node, FunctionNode) or name not in scope.annotations:
        return False
    marks = decorator_names(scope.node)
    return "fixture" in marks or (scope.node.name.startswith("test") and not marks & {"patch", "parametrize"})


def _spec_of(call: ast.Call) -> ast.expr | None:
    return next((k.value for k in call.keywords if k.arg in ("spec", "spec_set")), call.args[0] if call.args else None)


def _fixture_specs(conftest: Module) -> dict[str, str]:
    """Each function's name, with the spec of the mock that it gives, if it plainly gives one."""

    def spec_given(function: FunctionNode) -> str:
        values = {dotted(target): value for s in statements(function.body) for target, value in assigned(s)}
        given = [values.get(dotted(value) or "?", value) for value in Scope(conftest, function).returned()]
        return (
            dotted(_spec_of(given[0]))
            if len(given) == 1 and isinstance(given[0], ast.Call) and makes_mock(conftest, given[0])
            else ""
        )

    return conftest.derived(
        "fixture specs", lambda: {s.name: spec_given(s) for s in conftest.tree.body if isinstance(s, FunctionNode)}
    )
