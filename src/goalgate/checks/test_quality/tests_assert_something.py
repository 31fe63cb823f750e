"""Every test has an assertion that can fail.

A test that cannot fail reports success whatever the code does. It is an error when the body is empty, or when every
assertion is useless: `assert True`, `x == x`, `… or True`, one that an `except` swallows, one that is never reached.
It is one too when the test asks only a mock, a copy of the code, or a file of expected output, of its own making.
An asserted tuple and a mock's misspelt `called_once_with` are errors even beside real assertions. A test that only
calls code is not shown by default, since not raising may be its point; it is an error if it also catches every error,
and a warning if it ends with a result that it never reads. So is a swallowed assertion in a script that lies outside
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
from goalgate.source.semantics.hierarchy import lineage
from goalgate.source.semantics.symbols import Class, resolve
from goalgate.source.syntax.nodes import assigned, dotted, is_main_guard, last_name, real_body, shown, walk
from goalgate.source.testcode.assertion_kinds import condition_of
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
_MISTAKES = (Reason.TUPLE, Reason.MISSPELT, Reason.NOT_CALLED, Reason.NOT_ENTERED)
_REMEDIES = {
    Reason.TUPLE: "Remove the outer parentheses: `assert condition, message`.",
    Reason.MISSPELT: "Call the mock's method whose name begins with `assert_`, as a statement of its own.",
    Reason.NOT_CALLED: "Call that method, with what you expect, as a statement of its own.",
    Reason.NOT_ENTERED: "Use it in a `with` statement, around the code that it should check.",
    Reason.SWALLOWED: "Move the assertion out of the `try`, or let its AssertionError through.",
    Reason.UNREACHABLE: "Remove the early exit or the condition that keeps it from running.",
    Reason.DISCARDED: "Put `assert` in front of it.",
}
_ONLY_RUNNING = ("", "print", "len", "list", "str", "asyncio.run", "time.sleep", "suppress", "contextlib.suppress")
_EVERY_ERROR = ("Exception", "BaseException")
# pytest-bdd's steps do the asserting, a subclass writes an abstract test, and a skipped one claims nothing.
_NEEDS_NO_BODY = {"scenario", "abstractmethod", "skip"}


def check_module(module: Module, options: Options) -> Iterator[Violation]:
    if not module.is_test:
        return
    for test in tests_in(module):
        for flaw in test.flaws:
            if severity := _severity(module, test, flaw):
                yield _flawed_assertion(module, test, flaw, severity)
        if finding := checks_only_itself(module, test):
            yield finding
        if test.assertions or test.flaws or decorator_names(test.node) & _NEEDS_NO_BODY or _skips_itself(test):
            continue
        if _does_nothing(test) and _switches_off_inherited_test(module, test):
            continue
        if _does_nothing(test):
            severity = Severity.MINOR if _may_test_its_decorator(test) else Severity.ERROR
            yield module.violation(test.node, test.name, f"{test.name} is empty", [_assert_the_result(test)], severity)
        elif _swallows_everything(test) and not _is_script(module):
            message = f"{test.name} cannot fail: it asserts nothing, and catches every error"
            yield module.violation(test.node, test.name, message, ["Take the `try` away.", _assert_the_result(test)])
        else:
            message = f"{test.name} asserts nothing, so it only shows that the code does not raise"
            severity = Severity.WARNING if _leaves_result_unread(test) and not _is_script(module) else Severity.MINOR
            yield module.violation(test.node, test.name, message, [_assert_the_result(test)], severity)


def _may_test_its_decorator(test: Test) -> bool:
    """A mark or a patch does nothing that is worth a test, though `skipif` adds a line to the report."""
    written = [ast.unparse(getattr(used, "func", used)) for used in test.node.decorator_list]
    return any(name.endswith("skipif") or not ("mark." in name or "patch" in name) for name in written)


def _switches_off_inherited_test(module: Module, test: Test) -> bool:
    owner = resolve(module, test.name.rpartition(".")[0])
    return isinstance(owner, Class) and any(test.node.name in base.facts.methods for base in lineage(owner)[1:])


def _is_script(module: Module) -> bool:
    return any(map(is_main_guard, module.tree.body))


def _swallows_everything(test: Test) -> bool:
    """Whether it ends with the call that it is there for, in a `try` or a `suppress` that lets nothing through."""
    match real_body(test.node)[-1]:
        case ast.Try(handlers=[ast.ExceptHandler(type=caught, body=body)], orelse=[], finalbody=[]):
            calls = {last_name(node) for statement in body for node in walk(statement) if isinstance(node, ast.Call)}
            is_quiet = calls <= {"print"} and not any(isinstance(each, ast.Raise | ast.Return) for each in body)
            return is_quiet and (caught is None or last_name(caught) in _EVERY_ERROR)
        case ast.With(items=[ast.withitem(context_expr=ast.Call(args=[caught]) as manager)]):
            return last_name(manager) == "suppress" and last_name(caught) in _EVERY_ERROR
    return False


def _leaves_result_unread(test: Test) -> bool:
    """Whether it ends by keeping or printing a result, as if the assertion had been left out."""
    match real_body(test.node)[-1]:
        case ast.Assign(targets=[ast.Name(id=name)], value=ast.Call() | ast.Await()):
            return not name.startswith("_")
        case ast.Expr(value=ast.Call(func=ast.Name(id="print"), args=shown_values)):
            return not all(isinstance(value, ast.Constant) for value in shown_values)
    return False


def _severity(module: Module, test: Test, flaw: Flaw) -> Severity | None:
    """None for a flaw that is not worth reporting."""
    reason = flaw.reason
    if reason in _MISTAKES:
        return Severity.ERROR
    if test.assertions and reason is Reason.ALWAYS_TRUE and _is_a_comparison(flaw):
        # Beside others, `x == x` is how a test shows that its class's `==` is reflexive.
        return Severity.MINOR
    if test.assertions and reason is Reason.SWALLOWED and (_notes_failures(test) or isinstance(flaw.node, ast.Call)):
        return Severity.MINOR
    if test.assertions or _skips_itself(test):
        return Severity.WARNING if reason in (Reason.ALWAYS_TRUE, Reason.SWALLOWED) else None
    if reason is Reason.SWALLOWED and _reports_to_script(module, test):
        return Severity.WARNING
    return Severity.ERROR


def _is_a_comparison(flaw: Flaw) -> bool:
    asked = condition_of(flaw.node) if isinstance(flaw.node, ast.Call) else getattr(flaw.node, "test", None)
    return isinstance(asked, ast.Compare)


def _notes_failures(test: Test) -> bool:
    """A handler that keeps word of the error, for a later assertion to read."""
    handlers = [node for node in walk(test.node) if isinstance(node, ast.ExceptHandler)]
    statements = [statement for handler in handlers for statement in handler.body]
    return any(assigned(each) or last_name(getattr(each, "value", None)) in ("append", "add") for each in statements)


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
        calls = [node for node in walk(statement) if isinstance(node, ast.Call) and node not in flawed]
        # The outermost is the one whose result the statement is for.
        names = [dotted(call.func) or last_name(call) for call in calls]
        last_called = next((name for name in names if name not in _ONLY_RUNNING), last_called)
    subject = f"`{last_called}(…)`" if last_called else "the code under test"
    return f"In {test.name}, compare what {subject} returns or changes with the value that you expect."


CHECK = ModuleCheck(check_module, Examples(_FAILS, _PASSES), only_tests=True)
