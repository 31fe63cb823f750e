"""For `tests-assert-something`: tests that check only what the tests themselves have written."""

import ast
import builtins

from goalgate.core.names import words
from goalgate.core.violation import Violation
from goalgate.source.module import Module
from goalgate.source.syntax.nodes import FunctionNode, assigned, dotted, last_name, methods_of, walk
from goalgate.source.testcode.assertion_kinds import is_unittest_assertion
from goalgate.source.testcode.discovery import Test

# These give a test nothing to work on.
_PLAIN_MARKS = ("asyncio", "anyio", "trio", "unit")
_REACHING_OUT = ("open", "eval", "exec", "compile", "globals", "super", "getattr", "hasattr", "vars", "input")


def checks_only_itself(module: Module, test: Test) -> Violation | None:
    if not test.assertions:
        return None
    if assertion := _compared_with_own_copy(module, test):
        message = f"{test.name} cannot fail: it writes its result to the file that it then compares it with"
        steps = ["Take the write out, or do it only on request, as when an environment variable is set."]
        return module.violation(assertion, test.name, message, steps)
    if not all(last_name(used) in _PLAIN_MARKS for used in test.node.decorator_list):
        return None
    nodes = [node for statement in test.node.body for node in walk(statement)]
    if _only_asks_its_mock(module, test, nodes) or _only_asks_a_mock_fixture(test, nodes):
        problem = "asks only its own mock, and runs none of the project's code"
        step = "Hand the mock to the code under test, and assert on what that code returns or does."
    elif _uses_fixtures(test, nodes):
        return None
    elif helper := _helper_in_place_of_code(module, test, nodes):
        problem = f"checks `{helper}`, which is written in the tests and works the answer out itself"
        step = "Put that logic in the project's code, and call that from the test."
    elif _uses_only_literals(module, test, nodes):
        problem = "runs none of the project's code"
        step = "Call the code under test, and compare its result with the value that you expect."
    else:
        return None
    return module.violation(test.assertions[0], test.name, f"{test.name} cannot fail: it {problem}", [step])


def _compared_with_own_copy(module: Module, test: Test) -> ast.AST | None:
    """Its one assertion, if that is `result == path.read_text()` after `path.write_text(result)`."""
    if b".write_" not in module.source or len(test.assertions) != 1:
        return None
    [assertion] = test.assertions
    if not isinstance(assertion, ast.Assert) or not isinstance(assertion.test, ast.Compare):
        return None
    sides = [assertion.test.left, *assertion.test.comparators]
    paths = {_path_of(side, "read_") for side in sides} - {""}
    results = {ast.dump(side) for side in sides if not isinstance(side, ast.Constant)}
    earlier = [statement for statement in test.node.body if statement.lineno < assertion.lineno]
    match earlier[-1:]:
        case [ast.Expr(value=write)] | [ast.If(test=ast.Compare(ops=[ast.NotEq()]), body=[ast.Expr(value=write)])]:
            written = {ast.dump(argument) for argument in getattr(write, "args", ())}
            if _path_of(write, "write_") in paths and not written.isdisjoint(results):
                return assertion
    return None


def _path_of(call: ast.expr, verb: str) -> str:
    match call:
        case ast.Call(func=ast.Attribute(value=path, attr=method)) if method in (f"{verb}text", f"{verb}bytes"):
            return ast.dump(path)
    return ""


def _uses_fixtures(test: Test, nodes: list[ast.AST]) -> bool:
    """Whether it is given anything, as a parameter or through `self`."""
    on_self = [node.attr for node in nodes if isinstance(node, ast.Attribute) and dotted(node.value) == "self"]
    has_parameter = any(argument.arg != "self" for argument in test.node.args.args)
    return has_parameter or not all(map(_is_unittests_own, on_self))


def _is_unittests_own(method: str) -> bool:
    """An assertion that a project or a framework adds may itself run the code."""
    if not method.startswith("assert"):
        return False
    from unittest import TestCase

    return hasattr(TestCase, method)


def _only_asks_its_mock(module: Module, test: Test, nodes: list[ast.AST]) -> bool:
    if b"Mock" not in module.source:
        return False
    from goalgate.source.testcode.mocks import makes_mock

    made = {dotted(target) for node in nodes for target, value in assigned(node) if makes_mock(module, value)}
    mocks = {name for name in made if name.isidentifier()}
    calls = [node for node in nodes if isinstance(node, ast.Call) and not makes_mock(module, node)]
    asserted = {node.id for each in test.assertions for node in walk(each) if isinstance(node, ast.Name)} - {"self"}
    # A mock may be given real code to call, or to stand in front of.
    has_real_code = any(getattr(node, "arg", last_name(node)) in ("wraps", "side_effect") for node in nodes)
    is_all_mock = all(dotted(call.func).partition(".")[0] in mocks or is_unittest_assertion(call) for call in calls)
    calls_a_mock = any(dotted(call.func).partition(".")[0] in mocks for call in calls)
    answers = {dotted(target) for node in nodes for target, value in assigned(node) if _is_call_of(value, mocks)}
    # What the mock was told to answer is no result of the project's either.
    told = [value for node in nodes for target, value in assigned(node) if last_name(target) == "return_value"]
    answers |= {node.id for value in told for node in walk(value) if isinstance(node, ast.Name)}
    return calls_a_mock and is_all_mock and not has_real_code and asserted <= mocks | answers


def _only_asks_a_mock_fixture(test: Test, nodes: list[ast.AST]) -> bool:
    """Its one fixture is a mock, which it hands to nothing, and each assertion is about that or what it answered."""
    match [argument for argument in test.node.args.args if argument.arg != "self"]:
        case [ast.arg(arg=mock, annotation=annotation)] if last_name(annotation).endswith("Mock") or "mock" in words(
            mock
        ):
            holders = {node.value for node in nodes if isinstance(node, ast.Attribute)}
        case _:
            return False
    is_handed_over = any(dotted(node) == mock and node not in holders for node in nodes)
    answers = {dotted(target) for node in nodes for target, value in assigned(node) if _is_call_of(value, {mock})}
    # A fixture may have put real code behind any other method.
    called = [dotted(node.func) for node in nodes if isinstance(node, ast.Call) and _is_call_of(node, {mock})]
    told = {dotted(target) for node in nodes for target, _ in assigned(node)}
    is_all_told = all(f"{method}.return_value" in told or ".assert_" in method for method in called)
    if is_handed_over or not answers or not is_all_told:
        return False
    return all(not {mock, *answers}.isdisjoint(map(dotted, walk(each))) for each in test.assertions)


def _is_call_of(value: ast.expr, mocks: set[str]) -> bool:
    call = value.value if isinstance(value, ast.Await) else value
    return isinstance(call, ast.Call) and dotted(call.func).partition(".")[0] in mocks


def _helper_in_place_of_code(module: Module, test: Test, nodes: list[ast.AST]) -> str:
    """The one function that a test calls, if that is the module's own, and computes a result from literals alone."""
    names = {node.id for node in nodes if isinstance(node, ast.Name)} - {"self"} - _own_names(test.node)
    if len(names) != 1:
        return ""
    helper = next((each for each in methods_of(module.tree) if each.name in names and not each.decorator_list), None)
    # A test may rightly be of a helper, and then says so in its name.
    if helper is None or helper.name.strip("_") in test.name or not helper.args.args:
        return ""
    results = [node.value for node in walk(helper) if isinstance(node, ast.Return) and node.value]
    return helper.name if any(_is_worked_out_here(result, helper) for result in results) else ""


def _uses_only_literals(module: Module, test: Test, nodes: list[ast.AST]) -> bool:
    """Whether it works on values that it writes out itself, with nothing but Python's own functions."""
    if any(isinstance(node, ast.Import | ast.ImportFrom | ast.Global | ast.Raise) for node in nodes):
        return False
    names = {node.id for node in nodes if isinstance(node, ast.Name)}
    if any(name.startswith("__") or name in _REACHING_OUT or name in module.definitions for name in names):
        return False
    return names - {"self"} <= _own_names(test.node)


def _own_names(function: FunctionNode) -> set[str]:
    stored = {node.id for node in walk(function) if isinstance(node, ast.Name) and isinstance(node.ctx, ast.Store)}
    return stored | set(dir(builtins))


def _is_worked_out_here(result: ast.expr, helper: FunctionNode) -> bool:
    nodes = walk(result)
    names = {node.id for node in nodes if isinstance(node, ast.Name)} - set(dir(builtins))
    is_from_arguments = names <= {argument.arg for argument in helper.args.args}
    return is_from_arguments and any(isinstance(node, ast.BinOp) for node in nodes)
