"""What a test patches or mocks exists in the project.

A mock answers to any name, so a test of a method that nobody wrote passes while production fails. It is an error to
patch a project name that does not exist, and to set or assert a method that a mock's spec lacks. A mock with no spec
is held to the port that it is passed or annotated as. Fixtures are followed, into conftest.py too. Third-party
targets, `create=True`, and modules and classes that make names at run time are left alone.
"""

import ast
from collections.abc import Iterator
from difflib import get_close_matches

from goalgate.checks.check import Examples, ModuleCheck
from goalgate.config import schemas
from goalgate.config.policy import Options
from goalgate.core.violation import Severity, Violation
from goalgate.source.architecture.roles import implementers, is_interface
from goalgate.source.module import Module
from goalgate.source.semantics.hierarchy import lineage, may_have_member, members, methods
from goalgate.source.semantics.inference import Scope, scopes_of
from goalgate.source.semantics.symbols import Class, Missing, Symbol, descend
from goalgate.source.syntax.nodes import assigned, dotted, last_name, string_of, walk
from goalgate.source.testcode.mocks import Mocks, makes_mock
from goalgate.source.testcode.patches import patched_by

_OPTIONS = {
    "missing": schemas.choice(
        "How to report a name that does not exist; error by default.", Severity.ERROR, Severity.WARNING
    )
}
_FAILS = """
# shop/domain/ports.py
from typing import Protocol
class Orders(Protocol):
    def get(self, number): ...
# tests/test_orders.py
from unittest.mock import Mock
from shop.domain.ports import Orders
def test_lookup():
    orders = Mock(spec=Orders)
    orders.fetch = Mock(return_value=None)
"""
_PASSES = _FAILS.replace("orders.fetch", "orders.get")

_MOCK_STATE = ("return_value", "side_effect", "called", "call_", "await_", "assert_", "mock_", "method_calls")
_MOCK_OPTIONS = (*_MOCK_STATE, "spec", "wraps", "parent")
_ANY_NAME = "*"

# Where a name is used, what lacks it, and the name.
_Absence = tuple[ast.expr, Module | Class, str]


def check_module(module: Module, options: Options) -> Iterator[Violation]:
    if not module.is_test or not any(word in module.source for word in (b"patch", b"ock", b"return_value", b"assert_")):
        return
    scopes = scopes_of(module)
    mocks = Mocks(module, scopes)
    reported = set()
    for scope in scopes:
        absences = [found for node in scope.nodes for found in (*_patched(scope, node), *_mocked(scope, node, mocks))]
        for node, holder, name in absences:
            if (node.lineno, name) not in reported and not _expects_absence(scope, node):
                reported.add((node.lineno, name))
                yield _violation(module, node, holder, name, options.get("missing", Severity.ERROR))


def _violation(module: Module, node: ast.expr, holder: Module | Class, name: str, severity: Severity) -> Violation:
    if isinstance(holder, Class):
        title, home, known = holder.qualified, holder.module, sorted(members(holder))
    else:
        title, home, known = holder.name, holder, sorted(holder.definitions)
    offered = get_close_matches(name, known, 1) or [other for other in known if other[0].isalpha()][:6]
    steps = [f"Use a name that {title} has: {', '.join(offered)}."] if offered else []
    steps.append(f"{'Or, if' if steps else 'If'} `{name}` is meant to exist, add it in {home.path}.")
    message = f"the test replaces `{name}`, which {title} does not have"
    return module.violation(node, f"{title}.{name}", message, steps, severity, [home])


def _patched(scope: Scope, call: ast.AST) -> Iterator[_Absence]:
    if isinstance(call, ast.Call):
        for start, path in patched_by(scope, call):
            if absent := _first_absent(start, path):
                yield call, *absent


def _first_absent(symbol: Symbol, path: str) -> tuple[Module | Class, str] | None:
    for name in filter(None, path.split(".")):
        if isinstance(symbol, Class) and _lacks(symbol, name):
            return symbol, name
        holder, symbol = symbol, descend(symbol, name)
        if isinstance(symbol, Missing):
            is_absent = symbol.module is holder and {name, _ANY_NAME}.isdisjoint(_late_names(symbol.module))
            return (symbol.module, name) if is_absent else None
    return None


def _mocked(scope: Scope, node: ast.AST, mocks: Mocks) -> Iterator[_Absence]:
    """`mock.method.return_value`, `mock.method.assert_called()` and `mock.method = Mock()`."""
    if isinstance(node, ast.Call):
        yield from _configured(scope, node, mocks)
    replaced = [
        target for target, value in assigned(node) if makes_mock(scope.module, value) or isinstance(value, ast.Lambda)
    ]
    if isinstance(node, ast.Attribute) and node.attr.startswith(_MOCK_STATE):
        replaced.append(node.value)
    for method in replaced:
        if isinstance(method, ast.Attribute) and not method.attr.startswith(_MOCK_STATE):
            yield from _absent_from(mocks.stands_for(scope, method.value), method, method.attr)


def _configured(scope: Scope, call: ast.Call, mocks: Mocks) -> Iterator[_Absence]:
    """`Mock(method=Mock())` and `mock.configure_mock(**{"method.return_value": 1})`."""
    mock = call.func.value if isinstance(call.func, ast.Attribute) and call.func.attr == "configure_mock" else call
    for keyword in call.keywords if mock is not call or makes_mock(scope.module, call) else ():
        if keyword.arg and makes_mock(scope.module, keyword.value) and not keyword.arg.startswith(_MOCK_OPTIONS):
            yield from _absent_from(mocks.stands_for(scope, mock), keyword.value, keyword.arg)
        for key in keyword.value.keys if isinstance(keyword.value, ast.Dict) and not keyword.arg else ():
            name, _, state = (string_of(key) or "").partition(".")
            if key and state.startswith(_MOCK_STATE) and not name.startswith(_MOCK_STATE):
                yield from _absent_from(mocks.stands_for(scope, mock), key, name)


def _absent_from(originals: list[Class], node: ast.expr, name: str) -> Iterator[_Absence]:
    if originals and all(_lacks_method(original, name) for original in originals):
        yield node, originals[0], name


def _lacks_method(original: Class, name: str) -> bool:
    """A port does not list what its adapters hold, and `mock.session = Mock()` sets such a thing, not a method."""
    if not _lacks(original, name):
        return False
    adapters = implementers(original) if is_interface(original) else []
    return not any(name in members(adapter) and name not in methods(adapter) for adapter in adapters)


def _lacks(subject: Class, name: str) -> bool:
    if may_have_member(subject, name) or (name.startswith("_") and "__" in name):
        return False
    return all({name, _ANY_NAME}.isdisjoint(_late_names(ancestor.module)) for ancestor in lineage(subject))


def _late_names(module: Module) -> frozenset[str]:
    """The names that a module binds where its definitions do not show them."""

    def find() -> frozenset[str]:
        found: set[str] = set()
        for node in module.nodes:
            if isinstance(node, ast.Global):
                found.update(node.names)
            elif isinstance(node, ast.Attribute) and isinstance(node.ctx, ast.Store):
                found.add(node.attr)
            elif isinstance(node, ast.Call) and last_name(node) in ("setattr", "__setattr__") and len(node.args) > 1:
                found.add(string_of(node.args[-2]) or _ANY_NAME)
            elif dotted(node) in ("globals", "exec", "self.__dict__.update"):
                found.add(_ANY_NAME)
        return frozenset(found)

    return module.derived("late names", find)


def _expects_absence(scope: Scope, node: ast.expr) -> bool:
    blocks = [block for block in scope.nodes if isinstance(block, ast.With) and node in walk(block)]
    return any(dotted(part) == "AttributeError" for block in blocks for item in block.items for part in walk(item))


CHECK = ModuleCheck(check_module, Examples(_FAILS, _PASSES), _OPTIONS, only_tests=True)
