"""Every test has an assertion that can fail.

A test that cannot fail reports success whatever the code does. It is an error when the body is empty, or when every
assertion is futile: `assert True`, `x == x`, `… or True`, one that an `except` swallows, one that is never reached.
An asserted tuple and a mock's misspelt `called_once_with` are errors even beside real assertions. A test that only
calls code is a warning, since not raising may be its point. So is a swallowed assertion in a script that lies outside
the test folders, runs its own tests and has them return their verdicts. Helpers are followed, across test modules
too; pytest's naming settings say what a test is; `raises`, unittest's methods and `raise AssertionError` all count.
"""

import ast
from collections.abc import Iterator

from goalgate.checks.check import Examples, ModuleCheck
from goalgate.config.policy import Options
from goalgate.core.violation import Severity, Violation
from goalgate.source.architecture.layout import TEST_FOLDERS
from goalgate.source.module import Module
from goalgate.source.syntax.nodes import dotted, is_main_guard, last_name, real_body, walk
from goalgate.source.testcode import assertions
from goalgate.source.testcode.tests import Test, decorator_names, tests_in

_FAILS = """
# shop/domain/cart.py
def total(prices): return sum(prices)
# tests/test_cart.py
from shop.domain.cart import total
def test_total():
    total([1, 2])
    assert True
"""
_PASSES = """
# shop/domain/cart.py
def total(prices): return sum(prices)
# tests/test_cart.py
from shop.domain.cart import total
def test_total():
    assert total([1, 2]) == 3
"""

# Whoever wrote one of these believes that it checks something.
_MISTAKES = (assertions.TUPLE, assertions.MISSPELT, assertions.NOT_CALLED)
_REMEDIES = {
    assertions.TUPLE: "Remove the outer parentheses: `assert condition, message`.",
    assertions.MISSPELT: "Call the mock's method whose name begins with `assert_`, as a statement of its own.",
    assertions.NOT_CALLED: "Call the assertion; put the code that should raise inside `with pytest.raises(…):`.",
    assertions.SWALLOWED: "Move the assertion out of the `try`, or let its AssertionError through.",
    assertions.UNREACHABLE: "Remove the early exit or the condition that keeps it from running.",
    assertions.DISCARDED: "Put `assert` in front of it.",
}
# pytest-bdd's steps do the asserting, a subclass writes an abstract test, and a skipped one claims nothing.
_NEEDS_NO_BODY = {"scenario", "abstractmethod", "skip"}


def check_module(module: Module, options: Options) -> Iterator[Violation]:
    for test in tests_in(module) if module.is_test else ():
        for node, reason in test.flaws:
            is_error = reason in _MISTAKES or not (test.assertions or _skips_itself(test))
            is_error &= not (reason == assertions.SWALLOWED and _reports_to_script(module, test))
            if is_error or reason in (assertions.ALWAYS_TRUE, assertions.SWALLOWED):
                subject = f"`{_shown(node)}` {reason}"
                message = f"in {test.name}, {subject}" if test.assertions else f"{test.name} cannot fail: {subject}"
                steps = [_REMEDIES.get(reason) or _assert_the_result(test)]
                yield module.violation(
                    node, test.name, message, steps, Severity.ERROR if is_error else Severity.WARNING
                )
        if test.assertions or test.flaws or decorator_names(test.node) & _NEEDS_NO_BODY or _skips_itself(test):
            continue
        if _does_nothing(test):
            yield module.violation(test.node, test.name, f"{test.name} is empty", [_assert_the_result(test)])
        else:
            message = f"{test.name} asserts nothing, so it only shows that the code does not raise"
            yield module.violation(test.node, test.name, message, [_assert_the_result(test)], Severity.WARNING)


def _skips_itself(test: Test) -> bool:
    calls = [s.value for s in test.node.body if isinstance(s, ast.Expr) and isinstance(s.value, ast.Call)]
    return any(last_name(call) in ("skip", "skipTest") for call in calls)


def _reports_to_script(module: Module, test: Test) -> bool:
    in_test_folder = not TEST_FOLDERS.isdisjoint(module.path.split("/"))
    handlers = [node for node in walk(test.node) if isinstance(node, ast.ExceptHandler)]
    returns_verdict = any(isinstance(last := handler.body[-1], ast.Return) and last.value for handler in handlers)
    return returns_verdict and not in_test_folder and any(map(is_main_guard, module.tree.body))


def _does_nothing(test: Test) -> bool:
    match real_body(test.node):
        case [] | [ast.Return(value=None | ast.Constant()), *_]:
            return True
    return all(
        isinstance(statement, ast.Expr)
        and isinstance(statement.value, ast.Call)
        and dotted(statement.value.func) == "print"
        and all(isinstance(argument, ast.Constant) for argument in statement.value.args)
        for statement in real_body(test.node)
    )


def _shown(node: ast.stmt | ast.expr) -> str:
    text = ast.unparse(ast.Assert(node.test) if isinstance(node, ast.Assert) else node)
    return text if len(text) <= 60 else text[:59] + "…"


def _assert_the_result(test: Test) -> str:
    flawed = {part for node, _ in test.flaws for part in walk(node)}
    calls = [part for s in test.node.body for part in walk(s) if isinstance(part, ast.Call) and part not in flawed]
    subject = f"`{dotted(calls[-1].func)}(…)`" if calls and dotted(calls[-1].func) else "the code under test"
    return f"In {test.name}, compare what {subject} returns or changes with the value that you expect."


CHECK = ModuleCheck(check_module, Examples(_FAILS, _PASSES), only_tests=True)
