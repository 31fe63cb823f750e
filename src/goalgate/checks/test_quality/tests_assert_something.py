"""Every test has an assertion that can fail.

A test that cannot fail reports success whatever the code does. It is an error when the body is empty, or when every
assertion is useless: `assert True`, `x == x`, `… or True`, one that an `except` swallows, one that is never reached.
It is one too when the test asks only a mock, a copy of the code, or a file of expected output, of its own making.
An asserted tuple and a mock's misspelt `called_once_with` are errors even beside real assertions. A test that only
calls code is a warning, since not raising may be its point. So is a swallowed assertion in a script that lies outside
the test folders, runs its own tests and has them return their verdicts. Helpers are followed, across test modules
too; pytest's naming settings say what a test is; `raises`, unittest's methods and `raise AssertionError` all count.
"""

import ast
from collections.abc import Iterator

from goalgate.checks.check import Examples, ModuleCheck
from goalgate.checks.test_quality.self_checking import checks_only_itself
from goalgate.config.policy import Options
from goalgate.core.violation import Severity, Violation
from goalgate.source.architecture.layout import TEST_FOLDERS
from goalgate.source.module import Module
from goalgate.source.syntax.nodes import dotted, is_main_guard, last_name, real_body, shown, walk
from goalgate.source.testcode.assertions import Flaw, Reason
from goalgate.source.testcode.discovery import Test, decorator_names, tests_in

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
_MISTAKES = (Reason.TUPLE, Reason.MISSPELT, Reason.NOT_CALLED)
_REMEDIES = {
    Reason.TUPLE: "Remove the outer parentheses: `assert condition, message`.",
    Reason.MISSPELT: "Call the mock's method whose name begins with `assert_`, as a statement of its own.",
    Reason.NOT_CALLED: "Call the assertion; put the code that should raise inside `with pytest.raises(…):`.",
    Reason.SWALLOWED: "Move the assertion out of the `try`, or let its AssertionError through.",
    Reason.UNREACHABLE: "Remove the early exit or the condition that keeps it from running.",
    Reason.DISCARDED: "Put `assert` in front of it.",
}
# pytest-bdd's steps do the asserting, a subclass writes an abstract test, and a skipped one claims nothing.
_NEEDS_NO_BODY = {"scenario", "abstractmethod", "skip"}


def check_module(module: Module, options: Options) -> Iterator[Violation]:
    if not module.is_test:
        return
    for test in tests_in(module):
        for flaw in test.flaws:
            if severity := _severity(module, test, flaw.reason):
                yield _flawed_assertion(module, test, flaw, severity)
        if finding := checks_only_itself(module, test):
            yield finding
        if test.assertions or test.flaws or decorator_names(test.node) & _NEEDS_NO_BODY or _skips_itself(test):
            continue
        if _does_nothing(test):
            yield module.violation(test.node, test.name, f"{test.name} is empty", [_assert_the_result(test)])
        else:
            message = f"{test.name} asserts nothing, so it only shows that the code does not raise"
            yield module.violation(test.node, test.name, message, [_assert_the_result(test)], Severity.WARNING)


def _severity(module: Module, test: Test, reason: Reason) -> Severity | None:
    """None for a flaw that is not worth reporting."""
    if reason in _MISTAKES:
        return Severity.ERROR
    if test.assertions or _skips_itself(test):
        return Severity.WARNING if reason in (Reason.ALWAYS_TRUE, Reason.SWALLOWED) else None
    if reason is Reason.SWALLOWED and _reports_to_script(module, test):
        return Severity.WARNING
    return Severity.ERROR


def _flawed_assertion(module: Module, test: Test, flaw: Flaw, severity: Severity) -> Violation:
    without_message = ast.Assert(flaw.node.test) if isinstance(flaw.node, ast.Assert) else flaw.node
    problem = f"`{shown(without_message)}` {flaw.reason}"
    message = f"in {test.name}, {problem}" if test.assertions else f"{test.name} cannot fail: {problem}"
    steps = [_REMEDIES.get(flaw.reason) or _assert_the_result(test)]
    return module.violation(flaw.node, test.name, message, steps, severity)


def _skips_itself(test: Test) -> bool:
    values = [statement.value for statement in test.node.body if isinstance(statement, ast.Expr)]
    return any(isinstance(value, ast.Call) and last_name(value) in ("skip", "skipTest") for value in values)


def _reports_to_script(module: Module, test: Test) -> bool:
    in_test_folder = not TEST_FOLDERS.isdisjoint(module.path.split("/"))
    handler_endings = [node.body[-1] for node in walk(test.node) if isinstance(node, ast.ExceptHandler)]
    returns_verdict = any(isinstance(last, ast.Return) and last.value for last in handler_endings)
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


def _assert_the_result(test: Test) -> str:
    flawed = {part for flaw in test.flaws for part in walk(flaw.node)}
    last_called = ""
    for statement in test.node.body:
        for node in walk(statement):
            if isinstance(node, ast.Call) and node not in flawed:
                last_called = dotted(node.func)
    subject = f"`{last_called}(…)`" if last_called else "the code under test"
    return f"In {test.name}, compare what {subject} returns or changes with the value that you expect."


CHECK = ModuleCheck(check_module, Examples(_FAILS, _PASSES), only_tests=True)
