"""Production code uses no mocks, and does not ask whether it is being tested.

Code that takes another path under test leaves the real path untested. It is an error to import `unittest.mock`, to
look for pytest or unittest in `sys.modules` or `sys.argv`, to read pytest's environment variables, and to recognise
a mock by its attributes or its class name. Test code, scripts, examples and pytest plugins may do all of that,
and it is a warning under an infrastructure module's `if __name__ == "__main__":`.
"""

import ast
from collections.abc import Iterator

from goalgate.checks.check import Examples, ModuleCheck
from goalgate.config.layers import Role
from goalgate.config.policy import Options
from goalgate.core.names import within
from goalgate.core.violation import Severity, Violation
from goalgate.source.module import Module
from goalgate.source.semantics.symbols import External, resolve, resolve_import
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
_VARIABLES = ("PYTEST_CURRENT_TEST", "PYTEST_VERSION", "PYTEST_XDIST_WORKER")
_MARKS = ("_mock_name", "_mock_methods", "_mock_return_value", "_mock_children", "assert_called", "_called_from_test")
_MOCK_CLASSES = ("Mock", "MagicMock", "AsyncMock", "unittest.mock")
_PROCESS = ("sys.modules", "sys.argv", "sys.orig_argv", "inspect.stack", "traceback.extract_stack")
_ENVIRONMENT = ("os.environ", "os.getenv")
_SIGNS = (b"pytest", b"PYTEST_", b"py.test", b"unittest", b"_mock_", b"Mock", b"assert_called", b"_called_from_test")


def check_module(module: Module, options: Options) -> Iterator[Violation]:
    if not module.is_production or not any(word in module.source for word in (b"mock", *_SIGNS)) or _is_plugin(module):
        return
    for place, line, symbol, message in _findings(module):
        steps = [
            f"Remove the path that exists for tests from {module.name}, so that they run the code that ships.",
            "Take the collaborator that tests must replace as a parameter, and let them pass a fake.",
        ]
        yield module.violation(
            place, symbol, message, steps, Severity.WARNING if _is_demonstration(module, line) else Severity.ERROR
        )


def _findings(module: Module) -> Iterator[tuple[Import | ast.expr, int, str, str]]:
    lines = set()
    for known in module.imports:
        if "mock" in f"{known.module}.{known.name}" and known.position[0] not in lines:
            found = resolve_import(module, known)
            if "type_checking" not in known.context and _is_mock_library(found):
                lines.add(known.position[0])
                yield known, known.position[0], str(found), f"production code imports {found}"
    imports_mocks = bool(lines)
    constants = {dotted(target): string_of(value) for s in module.tree.body for target, value in assigned(s)}
    for node in module.nodes if any(word in module.source for word in _SIGNS) else ():
        if not isinstance(node, ast.Compare | ast.Call | ast.Subscript) or node.lineno in lines:
            continue
        if isinstance(node, ast.Call) and not imports_mocks and _is_mock_library(made := resolve(module, node.func)):
            lines.add(node.lineno)
            yield node, node.lineno, str(made), f"production code uses {made}"
        elif sign := _sign_of_testing(module, node, constants):
            lines.add(node.lineno)
            yield node, node.lineno, sign, f"production code behaves differently under test: it looks for '{sign}'"


def _is_demonstration(module: Module, line: int) -> bool:
    """In infrastructure, a main block shows how an adapter is used. Elsewhere it may be how the program starts."""
    guards = [node for node in module.tree.body if isinstance(node, ast.If) and is_main_guard(node)]
    is_inside = any(guard.lineno < line <= (guard.body[-1].end_lineno or 0) for guard in guards)
    return is_inside and module.role == Role.INFRASTRUCTURE


def _is_mock_library(symbol: object) -> bool:
    return isinstance(symbol, External) and any(within(symbol, library) for library in _LIBRARIES)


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
    """The telltale that an expression looks up, if it looks in the place where that would be."""
    place: list[ast.expr]
    match node:
        case ast.Compare(left=left, comparators=others):
            sought = place = [left, *others]
        case ast.Subscript(value=holder, slice=key, ctx=ast.Load()):
            sought, place = [key], [holder]
        case ast.Call(func=ast.Name(id="hasattr" | "getattr"), args=[_, name, *_]):
            return text if (text := string_of(name)) and text.startswith(_MARKS) else None
        case ast.Call(func=ast.Name(id="any"), args=[ast.GeneratorExp(elt=test, generators=loops)]):
            sought, place = [part for part in walk(test) if isinstance(part, ast.Constant)], [loops[0].iter]
        case ast.Call(func=callee, args=[first, *_]) if last_name(callee) in ("get", "getenv", "endswith"):
            sought, place = [first], [callee]
        case _:
            return None
    options = [option for item in sought for option in getattr(item, "elts", [item])]
    for text in filter(None, (string_of(option) or constants.get(dotted(option) or "?") for option in options)):
        if text in _MOCK_CLASSES and any(_asks_for_class(part) for holder in place for part in walk(holder)):
            return text
        wanted: tuple[str, ...] = _ENVIRONMENT if text in _VARIABLES or text == "PYTEST_" else ()
        # The shell keeps the running command in the variable `_`.
        if text in _RUNNERS:
            wanted = _ENVIRONMENT if any(string_of(p) == "_" for holder in place for p in walk(holder)) else _PROCESS
        names = (resolve(module, part) for holder in place for part in walk(holder)) if wanted else ()
        if any(name in wanted for name in names if isinstance(name, External)):
            return text
    return None


def _asks_for_class(node: ast.AST) -> bool:
    return last_name(node) == "__class__" or (isinstance(node, ast.Call) and dotted(node.func) == "type")


CHECK = ModuleCheck(check_module, Examples(_FAILS, _PASSES))
