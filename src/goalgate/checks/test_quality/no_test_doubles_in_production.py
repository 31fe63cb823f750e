"""Production code uses no mocks, and does not ask whether it is being tested.

Code that takes another path under test leaves the real path untested. It is an error to import `unittest.mock` or a
fake from the tests, to look for pytest or unittest in `sys.modules` or `sys.argv`, to read pytest's environment
variables, and to recognise a mock by its attributes or its class name. In the inner layers and in adapters, so is a
branch on `TESTING` or on an environment named "test". Test code and its helpers, scripts and pytest plugins may do
that. It is a warning in a settings module, for `patch` outside the layers, and under an infrastructure module's `if
__name__ == "__main__":`.
"""

import ast
from collections.abc import Iterator
from typing import NamedTuple

from goalgate.checks.check import Examples, ModuleCheck
from goalgate.checks.test_quality.made_for_tests import imported_fakes, switches_for_tests
from goalgate.config.layers import Role
from goalgate.config.policy import Options
from goalgate.core.names import within, words
from goalgate.core.violation import Severity, Violation
from goalgate.source.module import Module
from goalgate.source.semantics.hierarchy import external_bases
from goalgate.source.semantics.symbols import External, classes_of, resolve, resolve_import
from goalgate.source.syntax.facts import FunctionFacts, Import
from goalgate.source.syntax.nodes import assigned, dotted, is_main_guard, last_name, string_of, walk

_FAILS = """
# shop/domain/prices.py
import sys
def price(item):
    return 1 if "pytest" in sys.modules else item.price
"""
_PASSES = """
# shop/domain/prices.py
def price(item):
    return item.price
# tests/test_prices.py
from unittest.mock import Mock
"""

_LIBRARIES = ("unittest.mock", "mock", "pytest_mock", "asynctest", "mockito", "flexmock")
_RUNNERS = ("pytest", "_pytest", "py.test", "unittest")
_VARIABLES = ("PYTEST_CURRENT_TEST", "PYTEST_VERSION", "PYTEST_XDIST_WORKER", "PYTEST_")
_MOCK_ATTRIBUTES = (
    "_mock_name",
    "_mock_methods",
    "_mock_return_value",
    "_mock_children",
    "assert_called",
    "_called_from_test",
)
_MOCK_CLASSES = ("Mock", "MagicMock", "AsyncMock", "unittest.mock")
_SUSPECT_STRINGS = (*_RUNNERS, *_VARIABLES, *_MOCK_CLASSES)
_PROCESS = ("sys.modules", "sys.argv", "sys.orig_argv", "inspect.stack", "traceback.extract_stack")
_ENVIRONMENT = ("os.environ", "os.getenv")
# A file that has none of these is not worth walking.
_SIGNS = (b"pytest", b"PYTEST_", b"py.test", b"unittest", b"_mock_", b"Mock", b"assert_called", b"_called_from_test")


class _Finding(NamedTuple):
    place: Import | ast.expr
    line: int
    symbol: str
    message: str


def check_module(module: Module, options: Options) -> Iterator[Violation]:
    if not module.is_production or not (b"test" in module.source.lower() or b"ock" in module.source):
        return
    if _is_plugin(module) or _serves_tests(module):
        return
    yield from imported_fakes(module)
    yield from switches_for_tests(module)
    if not any(word in module.source for word in (b"mock", *_SIGNS)):
        return
    imports = list(_mock_imports(module))
    first_on_line: dict[int, _Finding] = {}
    for finding in (*imports, *_test_aware_expressions(module, imports_mocks=bool(imports))):
        first_on_line.setdefault(finding.line, finding)
    for finding in first_on_line.values():
        steps = [
            f"Remove the path that exists for tests from {module.name}, so that they run the code that ships.",
            "Take the collaborator that tests must replace as a parameter, and let them pass a fake.",
        ]
        is_setting = not isinstance(finding.place, Import) and "settings" in module.name.split(".")
        # `patch` is also how a library is made to behave otherwise.
        only_patches = module.role is None and _only_patches(module, finding)
        may_be_meant = is_setting or only_patches or _is_demonstration(module, finding.line)
        severity = Severity.WARNING if may_be_meant else Severity.ERROR
        yield module.violation(finding.place, finding.symbol, finding.message, steps, severity)


def _only_patches(module: Module, finding: _Finding) -> bool:
    if finding.symbol == "unittest.mock":
        return {
            node.attr for node in module.nodes if isinstance(node, ast.Attribute) and dotted(node.value) == "mock"
        } == {"patch"}
    return finding.symbol == "unittest.mock.patch"


def _mock_imports(module: Module) -> Iterator[_Finding]:
    for known in module.imports:
        if "mock" not in f"{known.module}.{known.name}":
            continue
        found = resolve_import(module, known)
        if "type_checking" not in known.context and _is_mock_library(found):
            line, _, _ = known.position
            yield _Finding(known, line, str(found), f"production code imports {found}")


def _test_aware_expressions(module: Module, imports_mocks: bool) -> Iterator[_Finding]:
    """Where the import of a mock library is reported, its uses are not."""
    if not any(word in module.source for word in _SIGNS):
        return
    constants = _string_constants(module)
    for node in module.nodes:
        if not isinstance(node, ast.Compare | ast.Call | ast.Subscript):
            continue
        callee = resolve(module, node.func) if isinstance(node, ast.Call) and not imports_mocks else None
        if _is_mock_library(callee):
            yield _Finding(node, node.lineno, str(callee), f"production code uses {callee}")
        elif sign := _sign_of_testing(module, node, constants):
            message = f"production code behaves differently under test: it looks for '{sign}'"
            yield _Finding(node, node.lineno, sign, message)


def _string_constants(module: Module) -> dict[str, str | None]:
    constants = {}
    for statement in module.tree.body:
        for target, value in assigned(statement):
            if name := dotted(target):
                constants[name] = string_of(value)
    return constants


def _is_demonstration(module: Module, line: int) -> bool:
    """In infrastructure, a main block shows how an adapter is used. Elsewhere it may be how the program starts."""
    guards = [node for node in module.tree.body if isinstance(node, ast.If) and is_main_guard(node)]
    is_inside = any(guard.lineno < line <= (guard.body[-1].end_lineno or 0) for guard in guards)
    return is_inside and module.role == Role.INFRASTRUCTURE


def _is_mock_library(symbol: object) -> bool:
    return isinstance(symbol, External) and any(within(symbol, library) for library in _LIBRARIES)


def _serves_tests(module: Module) -> bool:
    """A library may ship helpers for its users' tests, and tests may lie where pytest's settings do not look."""
    if module.layer is not None and module.role is not None:
        return False
    is_named_so = words(module.name.rpartition(".")[2])[:1] in (
        ("testing",),
        ("testutils",),
        ("testutil",),
        ("testcases",),
    )
    return is_named_so or any(
        base.endswith("TestCase") for found in classes_of(module) for base in external_bases(found)
    )


def _is_plugin(module: Module) -> bool:
    """It runs only inside pytest: it has hooks or fixtures, and is no part of the inner layers."""
    if module.is_inner or b"pytest" not in module.source:
        return False
    return any(
        name.startswith("pytest_") or any(resolve(module, used) == "pytest.fixture" for used in facts.decorators)
        for name, facts in module.definitions.items()
        if isinstance(facts, FunctionFacts)
    )


def _sign_of_testing(module: Module, node: ast.expr, constants: dict[str, str | None]) -> str | None:
    """The sign of a test run that an expression looks up, if it looks in the place where that would be."""
    match node:
        case ast.Call(func=ast.Name(id="hasattr" | "getattr"), args=[_, name, *_]):
            text = string_of(name)
            return text if text and text.startswith(_MOCK_ATTRIBUTES) else None
    sought, places = _lookup_in(node)
    for item in sought:
        for option in getattr(item, "elts", [item]):
            text = string_of(option) or constants.get(dotted(option))
            if text and text in _SUSPECT_STRINGS and _is_sought_where_it_would_be(module, text, places):
                return text
    return None


def _lookup_in(node: ast.expr) -> tuple[list[ast.expr], list[ast.expr]]:
    """What an expression looks for, and where it looks."""
    match node:
        case ast.Compare(left=left, comparators=others):
            sides = [left, *others]
            return sides, sides
        case ast.Subscript(value=holder, slice=key, ctx=ast.Load()):
            return [key], [holder]
        case ast.Call(func=ast.Name(id="any"), args=[ast.GeneratorExp(elt=test, generators=loops)]):
            return [part for part in walk(test) if isinstance(part, ast.Constant)], [loops[0].iter]
        case ast.Call(func=callee, args=[first, *_]) if last_name(callee) in ("get", "getenv", "endswith"):
            return [first], [callee]
    return [], []


def _is_sought_where_it_would_be(module: Module, text: str, places: list[ast.expr]) -> bool:
    parts = [part for place in places for part in walk(place)]
    if text in _MOCK_CLASSES:
        return any(map(_asks_for_class, parts))
    # The shell keeps the running command in the environment variable `_`.
    is_in_environment = text in _VARIABLES or any(string_of(part) == "_" for part in parts)
    sources = _ENVIRONMENT if is_in_environment else _PROCESS
    symbols = (resolve(module, part) for part in parts)
    return any(isinstance(symbol, External) and symbol in sources for symbol in symbols)


def _asks_for_class(node: ast.AST) -> bool:
    return last_name(node) == "__class__" or (isinstance(node, ast.Call) and dotted(node.func) == "type")


CHECK = ModuleCheck(check_module, Examples(_FAILS, _PASSES))
