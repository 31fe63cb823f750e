"""The tests in a module, as pytest would collect them, and what each one really asserts."""

import ast
from collections.abc import Iterator
from fnmatch import fnmatchcase
from typing import NamedTuple

from goalgate.source.module import Module
from goalgate.source.semantics.hierarchy import external_bases, lineage, methods
from goalgate.source.semantics.symbols import Class, External, Function, class_nodes, resolve
from goalgate.source.syntax.nodes import FunctionNode, assigned, definitions_in, dotted, last_name, statements, walk
from goalgate.source.testcode.assertion_kinds import MOCK_CHECKS, sounds_like_assertion
from goalgate.source.testcode.assertions import Assertions, Flaw, Reason

# Whether a function asserts by itself, whether it has assertions that cannot fail, and the names that it calls.
_Summary = tuple[bool, bool, tuple[str, ...]]


class Test(NamedTuple):
    # Inside the module: `test_total`, or `TestCart.test_total`.
    name: str
    node: FunctionNode
    # The statements and calls that can fail the test; a call of a helper that asserts counts once.
    assertions: list[ast.stmt | ast.expr]
    # Those that look like assertions and cannot fail.
    flaws: list[Flaw]


def tests_in(module: Module) -> list[Test]:
    """A test that a class inherits is listed once, under the class that defines it."""
    if not module.project.layout.holds_tests(module.path):
        return []
    naming = module.project.policy.test_naming
    mock_checks = _mock_checks(module)
    found = {}
    for owner, body, is_unittest in _collected_bodies(module):
        patterns = ("test",) if is_unittest else naming["python_functions"]
        for node in statements(body):
            if isinstance(node, FunctionNode) and not _is_fixture(node) and _is_named(node.name, patterns):
                name = f"{owner.name}.{node.name}" if owner else node.name
                found[name] = _examine(module, owner, name, node, mock_checks)
    return sorted(found.values(), key=lambda test: test.node.lineno)


def _is_fixture(function: FunctionNode) -> bool:
    return any(last_name(decorator).endswith("fixture") for decorator in function.decorator_list)


def _is_named(name: str, patterns: tuple[str, ...]) -> bool:
    return any(name.startswith(pattern) or fnmatchcase(name, pattern) for pattern in patterns)


def _collected_bodies(module: Module) -> Iterator[tuple[Class | None, list[ast.stmt], bool]]:
    """The bodies from which tests are collected, each with its class and whether unittest's rules apply."""
    yield None, module.tree.body, False
    nodes = dict(class_nodes(module))
    patterns = module.project.policy.test_naming["python_classes"]
    for found, node in nodes.items():
        is_unittest = any(base.endswith("TestCase") for base in external_bases(found))
        is_named = all(_is_named(part, patterns) for part in found.name.split("."))
        is_collected = is_unittest or (is_named and "__init__" not in methods(found))
        if is_collected and not _opts_out(node):
            for ancestor in lineage(found):
                if ancestor in nodes:
                    yield ancestor, nodes[ancestor].body, is_unittest


def _opts_out(node: ast.ClassDef) -> bool:
    """Whether the class says `__test__ = False`."""
    for statement in node.body:
        for target, value in assigned(statement):
            if dotted(target) == "__test__" and isinstance(value, ast.Constant) and not value.value:
                return True
    return False


def _mock_checks(module: Module) -> frozenset[str]:
    """The misspelt assertions to look for: none without mocks, and none that a fake here defines."""
    present = frozenset(name for name in MOCK_CHECKS if f".{name}".encode() in module.source)
    # requests-mock's objects really have `called_once`.
    if not present or b"mock" not in module.source.lower() or b"requests_mock" in module.source:
        return frozenset()
    defined = {node.name for node in module.nodes if isinstance(node, FunctionNode)}
    assigned_to = {last_name(target) for node in module.nodes for target, _ in assigned(node)}
    return present - defined - assigned_to


def _wildcards(module: Module) -> list[str]:
    taken = (known for known in module.imports if known.name == "ANY" and known.module in ("unittest.mock", "mock"))
    return [known.alias or known.name for known in taken]


def _examine(module: Module, owner: Class | None, name: str, node: FunctionNode, mock_checks: frozenset[str]) -> Test:
    own = Assertions(node, mock_checks, _wildcards(module))
    assertions, flaws = own.effective, own.flaws
    for call, why_ignored in own.calls:
        can_fail = _can_fail(module, owner, _name_of(call), set())
        if can_fail and not why_ignored:
            assertions.append(call)
        elif can_fail is not None:
            flaws.append(Flaw(call, why_ignored or Reason.EMPTY_HELPER))
    return Test(name, node, assertions, flaws)


def _name_of(call: ast.Call) -> str:
    is_super = isinstance(call.func, ast.Attribute) and last_name(call.func.value) == "super"
    if is_super and last_name(call).startswith("test"):
        # An inherited test is taken to assert, so it gets a name that sounds like an assertion.
        return "super.assertion"
    return dotted(call.func) or f"?.{last_name(call)}"


def _can_fail(module: Module, owner: Class | None, name: str, seen: set[Function]) -> bool | None:
    """True for an assertion or a helper that makes one, False for one that only seems to, None for other code."""
    holder, _, last = name.rpartition(".")
    self_class = owner if holder in ("self", "cls") else None
    callee = methods(self_class).get(last) if self_class else resolve(module, name)
    if isinstance(callee, Function) and callee.module.is_test:
        return _helper_can_fail(callee, self_class, name, seen)
    if sounds_like_assertion(name) or (isinstance(callee, External) and sounds_like_assertion(callee)):
        return True
    return None


def _helper_can_fail(helper: Function, self_class: Class | None, called_as: str, seen: set[Function]) -> bool | None:
    """`self_class` is the caller's class, if it calls the helper through `self` or `cls`."""
    if helper in seen:
        return None
    seen.add(helper)
    home = helper.module
    summaries = home.derived("assertions", lambda: _summaries(home))
    asserts, has_flaws, calls = summaries.get(helper.name, (False, False, ()))
    if asserts:
        return True
    holder = self_class or resolve(home, helper.name.rpartition(".")[0])
    owner = holder if isinstance(holder, Class) else None
    results = [_can_fail(home, owner, call, seen) for call in calls]
    if True in results:
        return True
    # An empty method may be a hook that a subclass fills in.
    is_empty_assertion = not self_class and helper.facts.body == "empty" and sounds_like_assertion(called_as)
    return False if has_flaws or is_empty_assertion or False in results else None


def _summaries(module: Module) -> dict[str, _Summary]:
    found = {}
    for name, node in definitions_in(module.tree.body):
        if isinstance(node, FunctionNode):
            own = Assertions(node, _mock_checks(module))
            calls = tuple(dict.fromkeys(_name_of(call) for call, why_ignored in own.calls if not why_ignored))
            found[name] = bool(own.effective), bool(own.flaws), calls
    return found


def decorator_names(node: FunctionNode | ast.ClassDef) -> set[str]:
    """Every identifier in the decorators' names: `pytest.mark.skip(…)` gives pytest, mark and skip."""
    heads = [used.func if isinstance(used, ast.Call) else used for used in node.decorator_list]
    return {last_name(part) for head in heads for part in walk(head)}
