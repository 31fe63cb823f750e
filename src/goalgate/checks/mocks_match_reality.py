"""What a test patches or mocks exists in the project.

A mock answers to any name, so a test of a method that nobody wrote passes while production fails. It is an error to
patch a project name that does not exist, and to set or assert a method that a mock's spec lacks. A mock with no spec
is held to the port that it is passed or annotated as. Fixtures are followed, into conftest.py too. Third-party
targets, `create=True`, and modules and classes that make names at run time are left alone.
"""

import ast
from collections.abc import Iterator
from difflib import get_close_matches

from goalgate.config import schemas
from goalgate.config.policy import Options
from goalgate.core.violation import ERROR, WARNING, Violation
from goalgate.source.hierarchy import lineage, may_have_member, members
from goalgate.source.inference import Scope, scopes_of
from goalgate.source.mocks import Mocks, makes_mock
from goalgate.source.module import Module
from goalgate.source.symbols import Class, Missing, Symbol, descend
from goalgate.source.syntax import assigned, dotted, last_name, string_of, walk

OPTIONS = {"missing": schemas.choice("How to report a name that does not exist; error by default.", ERROR, WARNING)}
FAILS = """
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
PASSES = FAILS.replace("orders.fetch", "orders.get")

_MOCK_STATE = ("return_value", "side_effect", "called", "call_", "await_", "assert_", "mock_", "method_calls")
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
                yield _violation(module, node, holder, name, options.get("missing", ERROR))


def _violation(module: Module, node: ast.expr, holder: Module | Class, name: str, severity: str) -> Violation:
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
    if not isinstance(call, ast.Call) or not (kind := _patch_kind(scope, call)):
        return
    keywords = {keyword.arg: keyword.value for keyword in call.keywords}
    if any(
        key in keywords and getattr(keywords[key], "value", None) is not usual
        for key, usual in (("create", False), ("raising", True))
    ):
        return
    target = call.args[0] if call.args else keywords.get("target")
    if target is None:
        return
    if kind == "multiple":
        names = [
            key
            for key in keywords
            if key and key not in ("target", "spec", "spec_set", "autospec", "new_callable", "create")
        ]
    elif string_of(target) is not None:
        names = [""]
    else:
        attribute = string_of(call.args[1] if len(call.args) > 1 else keywords.get("attribute", keywords.get("name")))
        names = [attribute] if attribute and kind != "patch" else []
    start, path = _start_of(scope, target)
    for name in names:
        if absent := _first_absent(start, f"{path}.{name}"):
            yield call, *absent


def _patch_kind(scope: Scope, call: ast.Call) -> str:
    written = dotted(call.func)
    if "patch" not in written and last_name(call) not in ("object", "multiple") and "." in written:
        return ""
    holder, _, last = (scope.external(call.func) or written).rpartition(".")
    if last in ("object", "multiple") and holder.endswith(("mock.patch", "mocker.patch")):
        return last
    if last == "patch" and holder.endswith(("mock", "mocker")) and (scope.external(call.func) or "mocker" in holder):
        return last
    return "object" if holder.endswith("monkeypatch") and last in ("setattr", "delattr") else ""


def _start_of(scope: Scope, target: ast.expr) -> tuple[Symbol, str]:
    if (text := string_of(target)) is not None:
        located = scope.module.project.locate(text.replace(":", "."), scope.module)
        return located if located and _is_ours(located[0]) else (None, "")
    symbol = scope.symbol(target)
    if isinstance(symbol, Module | Class):
        return symbol, ""
    made = scope.values.get(dotted(target), [])
    instance_of = scope.symbol(made[0].func) if len(made) == 1 and isinstance(made[0], ast.Call) else None
    return (instance_of if isinstance(instance_of, Class) else None), ""


def _is_ours(module: Module) -> bool:
    """A top-level folder with no `__init__.py` and no layers may only share its name with an installed package."""
    holds_layers = any(place.startswith(f"{module.stem}/") for place in module.project.layout.layer_paths)
    return module.path in module.project.files or "." in module.name or holds_layers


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
    methods = [target for target, value in assigned(node) if makes_mock(value) or isinstance(value, ast.Lambda)]
    if isinstance(node, ast.Attribute) and node.attr.startswith(_MOCK_STATE):
        methods.append(node.value)
    for method in methods:
        if isinstance(method, ast.Attribute) and not method.attr.startswith(_MOCK_STATE):
            originals = mocks.stands_for(scope, method.value)
            if originals and all(_lacks(original, method.attr) for original in originals):
                yield method, originals[0], method.attr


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
