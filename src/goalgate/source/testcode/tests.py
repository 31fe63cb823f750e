"""The tests in a module, as pytest would collect them, and what each one really asserts."""

import ast
from collections.abc import Iterator
from fnmatch import fnmatchcase
from typing import NamedTuple

from goalgate.source.module import Module
from goalgate.source.semantics.hierarchy import external_bases, lineage, methods
from goalgate.source.semantics.symbols import Class, External, Function, class_nodes, resolve
from goalgate.source.syntax.nodes import FunctionNode, assigned, definitions_in, dotted, last_name, statements, walk
from goalgate.source.testcode.assertions import MOCK_CHECKS, Assertions, Flaw, sounds_like_assertion

_EMPTY_HELPER = "calls a helper that can never fail"
# Whether a function asserts by itself, whether it is only for show, and the names that it calls.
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
    for owner, body, is_unittest in _holders(module):
        for node in statements(body):
            if isinstance(node, FunctionNode) and not any("fixture" in last_name(d) for d in node.decorator_list):
                name = f"{owner.name}.{node.name}" if owner else node.name
                if _is_named(node.name, ("test",) if is_unittest else naming["python_functions"]):
                    found[name] = _examine(module, owner, name, node, mock_checks)
    return sorted(found.values(), key=lambda test: test.node.lineno)


def _is_named(name: str, patterns: tuple[str, ...]) -> bool:
    return any(name.startswith(pattern) or fnmatchcase(name, pattern) for pattern in patterns)


def _holders(module: Module) -> Iterator[tuple[Class | None, list[ast.stmt], bool]]:
    """The bodies from which tests are collected, each with its class and whether unittest's rules apply."""
    yield None, module.tree.body, False
    nodes = dict(class_nodes(module))
    patterns = module.project.policy.test_naming["python_classes"]
    for found, node in nodes.items():
        is_unittest = any(base.endswith("TestCase") for base in external_bases(found))
        is_named = all(_is_named(part, patterns) for part in found.name.split("."))
        switch = [value for s in node.body for target, value in assigned(s) if dotted(target) == "__test__"]
        is_off = any(isinstance(value, ast.Constant) and not value.value for value in switch)
        if not is_off and (is_unittest or (is_named and "__init__" not in methods(found))):
            yield from (
                (ancestor, nodes[ancestor].body, is_unittest) for ancestor in lineage(found) if ancestor in nodes
            )


def _mock_checks(module: Module) -> frozenset[str]:
    """The misspelt assertions to look for: none without mocks, and none that a fake here defines."""
    present = frozenset(name for name in MOCK_CHECKS if f".{name}".encode() in module.source)
    if not present or b"mock" not in module.source.lower():
        return frozenset()
    defined = {node.name for node in module.nodes if isinstance(node, FunctionNode)}
    return present - defined - {last_name(target) for node in module.nodes for target, _ in assigned(node)}


def _wildcards(module: Module) -> list[str]:
    taken = (known for known in module.imports if known.name == "ANY" and known.module in ("unittest.mock", "mock"))
    return [known.alias or known.name for known in taken]


def _examine(module: Module, owner: Class | None, name: str, node: FunctionNode, mock_checks: frozenset[str]) -> Test:
    own = Assertions(node, mock_checks, _wildcards(module))
    assertions, flaws = own.effective, own.flaws
    for call, futile in own.calls:
        can_fail = _can_fail(module, owner, _name_of(call), set())
        if can_fail and not futile:
            assertions.append(call)
        elif can_fail is not None:
            flaws.append(Flaw(call, futile or _EMPTY_HELPER))
    return Test(name, node, assertions, flaws)


def _name_of(call: ast.Call) -> str:
    is_super = isinstance(call.func, ast.Attribute) and last_name(call.func.value) == "super"
    return (
        "super.assertion"
        if is_super and last_name(call).startswith("test")
        else dotted(call.func) or f"?.{last_name(call)}"
    )


def _can_fail(module: Module, owner: Class | None, name: str, seen: set[Function]) -> bool | None:
    """True for an assertion or a helper that makes one, False for one that only pretends, None for other code."""
    holder, _, last = name.rpartition(".")
    is_own = owner and holder in ("self", "cls")
    helper = methods(owner).get(last) if owner and is_own else resolve(module, name)
    if not isinstance(helper, Function) or not helper.module.is_test:
        return sounds_like_assertion(name) or (isinstance(helper, External) and sounds_like_assertion(helper)) or None
    if helper in seen:
        return None
    seen.add(helper)
    home = helper.module
    asserts, pretends, calls = home.derived("assertions", lambda: _summaries(home)).get(helper.name, (False, False, ()))
    if asserts:
        return True
    inner_owner = owner if is_own else resolve(home, helper.name.rpartition(".")[0])
    results = [_can_fail(home, inner_owner if isinstance(inner_owner, Class) else None, call, seen) for call in calls]
    if True in results:
        return True
    # An empty method may be a hook that a subclass fills in.
    is_hollow = not is_own and helper.facts.body == "empty" and sounds_like_assertion(name)
    return False if pretends or is_hollow or False in results else None


def _summaries(module: Module) -> dict[str, _Summary]:
    found = {}
    for name, node in definitions_in(module.tree.body):
        if isinstance(node, FunctionNode):
            own = Assertions(node, _mock_checks(module))
            calls = tuple(dict.fromkeys(_name_of(call) for call, futile in own.calls if not futile))
            found[name] = bool(own.effective), bool(own.flaws), calls
    return found


def decorator_names(node: FunctionNode | ast.ClassDef) -> set[str]:
    """Every identifier in the decorators' names: `pytest.mark.skip(…)` gives pytest, mark and skip."""
    heads = [used.func if isinstance(used, ast.Call) else used for used in node.decorator_list]
    return {last_name(part) for head in heads for part in walk(head)}
