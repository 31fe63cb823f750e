"""What a test patches or mocks exists in the project.

A mock answers to any name, so a test of a method that nobody wrote passes while production fails. It is an error to
patch a project name that does not exist, and to set or assert a method that a mock's spec lacks. A mock with no spec
is held to the port that it is passed or annotated as. Fixtures are followed, into conftest.py too. Third-party
targets, and modules and classes that make names at run time, are left alone. So is `create=True` or `raising=False`,
and a mock that is set on a real object, unless no production code mentions the name at all.
"""

import ast
from collections.abc import Iterator
from difflib import get_close_matches
from typing import NamedTuple

from goalgate.checks.check import Examples, ModuleCheck
from goalgate.config import schemas
from goalgate.config.policy import Options
from goalgate.core.violation import Severity, Violation
from goalgate.source.architecture.roles import implementers, is_interface
from goalgate.source.cache.tracking import UNTRACKED
from goalgate.source.module import Module
from goalgate.source.semantics.hierarchy import members, methods
from goalgate.source.semantics.inference import Scope, scopes_of
from goalgate.source.semantics.missing_names import class_lacks, may_be_set_at_run_time
from goalgate.source.semantics.symbols import Class, Missing, Symbol, descend
from goalgate.source.syntax.nodes import assigned, dotted, last_name, string_of, walk
from goalgate.source.testcode.mocks import Mocks, makes_mock
from goalgate.source.testcode.patches import may_create, patched_by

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


class _Absence(NamedTuple):
    """A name that a test uses at `node`, and that `holder` lacks."""

    node: ast.expr
    holder: Module | Class
    name: str


def check_module(module: Module, options: Options) -> Iterator[Violation]:
    if not module.is_test or not any(word in module.source for word in (b"patch", b"ock", b"return_value", b"assert_")):
        return
    scopes = scopes_of(module)
    mocks = Mocks(module, scopes)
    reported = set()
    for scope in scopes:
        for node, holder, name in _absences(scope, mocks):
            if (node.lineno, name) not in reported and not _expects_absence(scope, node):
                reported.add((node.lineno, name))
                yield _violation(module, node, holder, name, options.get("missing", Severity.ERROR))


def _absences(scope: Scope, mocks: Mocks) -> Iterator[_Absence]:
    for node in scope.nodes:
        if isinstance(node, ast.Call):
            yield from _patched(scope, node)
            yield from _configured(scope, node, mocks)
        yield from _mocked(scope, node, mocks)


def _violation(module: Module, node: ast.expr, holder: Module | Class, name: str, severity: Severity) -> Violation:
    if isinstance(holder, Class):
        title, home, known = holder.qualified, holder.module, sorted(members(holder))
    else:
        title, home, known = holder.name, holder, sorted(holder.definitions)
    offered = get_close_matches(name, known, 3) or [other for other in known if other[0].isalpha()][:6]
    add_it = f"`{name}` is meant to exist, add it in {home.path}."
    steps = [f"Use a name that {title} has: {', '.join(offered)}.", f"Or, if {add_it}"] if offered else [f"If {add_it}"]
    message = f"the test replaces `{name}`, which {title} does not have"
    return module.violation(node, f"{title}.{name}", message, steps, severity, [home])


def _patched(scope: Scope, call: ast.Call) -> Iterator[_Absence]:
    match call.args:
        case [holder, ast.Constant(value=str(name)), *_] if last_name(call) in ("setattr", "object") and may_create(
            call
        ):
            yield from _absent_from_instance(scope, holder, call, name)
    for start, path in patched_by(scope, call):
        absence = _first_absent(call, start, path)
        if absence and (not may_create(call) or _is_read_nowhere(scope.module, call, absence.name)):
            yield absence


def _is_read_nowhere(test: Module, call: ast.Call, name: str) -> bool:
    """A name that is made only for a test does nothing unless the project, or the test itself, reads it."""
    project = test.project
    if last_name(call) == "delattr" or name.isupper() or test.source.count(name.encode()) > 1:
        return False
    project.tracker.reading.add(UNTRACKED)
    return not any(name.encode() in module.source for module in project.modules() if not module.is_test)


def _first_absent(call: ast.Call, symbol: Symbol, path: str) -> _Absence | None:
    for name in filter(None, path.split(".")):
        if isinstance(symbol, Class) and class_lacks(symbol, name):
            return _Absence(call, symbol, name)
        holder, symbol = symbol, descend(symbol, name)
        if isinstance(symbol, Missing):
            is_absent = symbol.module is holder and not may_be_set_at_run_time(symbol.module, name)
            is_absent = is_absent and not _is_written_by_the_build(symbol.module, name)
            return _Absence(call, symbol.module, name) if is_absent else None
    return None


def _is_written_by_the_build(package: Module, name: str) -> bool:
    return package.is_package and (name.strip("_") in ("version", "about") or name.endswith(("_pb2", "_pb2_grpc")))


def _mocked(scope: Scope, node: ast.AST, mocks: Mocks) -> Iterator[_Absence]:
    """`mock.method.return_value`, `mock.method.assert_called()` and `mock.method = Mock()`."""
    replaced = [
        target for target, value in assigned(node) if makes_mock(scope.module, value) or isinstance(value, ast.Lambda)
    ]
    if isinstance(node, ast.Attribute) and node.attr.startswith(_MOCK_STATE):
        replaced.append(node.value)
    for method in replaced:
        if isinstance(method, ast.Attribute) and not method.attr.startswith(_MOCK_STATE):
            yield from _absent_from(mocks.stands_for(scope, method.value), method, method.attr)
            if isinstance(method.ctx, ast.Store):
                yield from _absent_from_instance(scope, method.value, method, method.attr)


def _absent_from_instance(scope: Scope, holder: ast.expr, node: ast.expr, name: str) -> Iterator[_Absence]:
    """A real object takes any attribute, so one counts only if no production code could be reading it."""
    originals = [kind for kind in scope.types(holder) if isinstance(kind, Class) and not kind.module.is_test]
    for absence in _absent_from(originals, node, name):
        project = scope.module.project
        project.tracker.reading.add(UNTRACKED)
        spellings = [f".{name}".encode(), f'"{name}"'.encode(), f"'{name}'".encode()]
        if not any(each in module.source for module in project.modules() if not module.is_test for each in spellings):
            yield absence


def _configured(scope: Scope, call: ast.Call, mocks: Mocks) -> Iterator[_Absence]:
    """`Mock(method=Mock())` and `mock.configure_mock(**{"method.return_value": 1})`."""
    if isinstance(call.func, ast.Attribute) and call.func.attr == "configure_mock":
        mock = call.func.value
    elif makes_mock(scope.module, call):
        mock = call
    else:
        return
    for keyword in call.keywords:
        for node, name in _methods_set_by(scope.module, keyword):
            yield from _absent_from(mocks.stands_for(scope, mock), node, name)


def _methods_set_by(module: Module, keyword: ast.keyword) -> Iterator[tuple[ast.expr, str]]:
    if keyword.arg:
        if makes_mock(module, keyword.value) and not keyword.arg.startswith(_MOCK_OPTIONS):
            yield keyword.value, keyword.arg
    elif isinstance(keyword.value, ast.Dict):
        for key in filter(None, keyword.value.keys):
            name, _, state = (string_of(key) or "").partition(".")
            if state.startswith(_MOCK_STATE) and not name.startswith(_MOCK_STATE):
                yield key, name


def _absent_from(originals: list[Class], node: ast.expr, name: str) -> Iterator[_Absence]:
    if originals and all(_lacks_method(original, name) for original in originals):
        yield _Absence(node, originals[0], name)


def _lacks_method(original: Class, name: str) -> bool:
    """A port does not list what its adapters hold, and `mock.session = Mock()` sets such a thing, not a method."""
    if not class_lacks(original, name):
        return False
    adapters = implementers(original) if is_interface(original) else []
    return not any(name in members(adapter) and name not in methods(adapter) for adapter in adapters)


def _expects_absence(scope: Scope, node: ast.expr) -> bool:
    """Whether it is inside `with pytest.raises(AttributeError):` or the like."""
    for block in scope.nodes:
        if isinstance(block, ast.With) and node in walk(block):
            mentioned = {dotted(part) for item in block.items for part in walk(item)}
            if "AttributeError" in mentioned:
                return True
    return False


CHECK = ModuleCheck(check_module, Examples(_FAILS, _PASSES), _OPTIONS, only_tests=True)
