"""Finds pytest hooks that restate outcomes, or keep tests from running while they seem to."""

import ast
from collections.abc import Iterator

from goalgate.source.module import Module
from goalgate.source.syntax.nodes import FunctionNode, dotted, last_name, string_of, walk

_VERDICTS = ("outcome", "wasxfail", "excinfo", "_excinfo", "exitstatus", "testsfailed")
_TEST_BODIES = ("obj", "_obj", "runtest")
_RUNNING_HOOKS = ("pytest_pyfunc_call", "pytest_runtest_protocol", "pytest_runtestloop", "pytest_cmdline_main")
_RUNS_THE_TEST = ("obj", "function", "runtest", "runtestprotocol", "pytest_runtest_protocol", "wrap_session")


def tamperings(module: Module) -> Iterator[tuple[ast.AST, str, str]]:
    """Each offending node, the hook that holds it, and what it does."""
    for hook in module.nodes if b"pytest_" in module.source else ():
        if isinstance(hook, FunctionNode) and (name := _hook_name(hook)):
            yield from ((node, name, does) for node in walk(hook) if (does := _does(node, hook, name)))
    for node in module.nodes if module.path.rpartition("/")[2] == "conftest.py" else ():
        if isinstance(node, ast.Attribute) and dotted(node) == "os._exit":
            yield node, "os._exit", "ends pytest with an exit code of its own choosing"


def _hook_name(function: FunctionNode) -> str:
    options = [keyword for used in function.decorator_list for keyword in getattr(used, "keywords", ())]
    name = next((string_of(option.value) or "" for option in options if option.arg == "specname"), function.name)
    return name if name.startswith("pytest_") else ""


def _does(node: ast.AST, hook: FunctionNode, name: str) -> str:
    match node:
        case ast.Attribute(attr=field, ctx=ast.Store()) if field in _VERDICTS:
            return f"overwrites `{field}`"
        case ast.Call(func=ast.Name(id="setattr"), args=[_, ast.Constant(value=field), _]) if field in _VERDICTS:
            return f"overwrites `{field!s}`"
        case ast.Attribute(attr=field, ctx=ast.Store()) if field in _TEST_BODIES:
            return "" if _runs_the_test(hook) else "replaces the test's body"
        case ast.Call() if last_name(node) == "force_result" and name.startswith(("pytest_runtest", "pytest_pyfunc")):
            return "forces a result"
        case ast.Call() if last_name(node) == "exit" and _exits_with_success(node):
            return "ends the run as a success"
        case ast.Return(value=ast.Constant(value=result)) if name in _RUNNING_HOOKS and result is not None:
            return "" if _runs_the_test(hook) else "answers without running the tests"
        case ast.ExceptHandler(type=kind) if name in (*_RUNNING_HOOKS, "pytest_runtest_call"):
            is_broad = kind is None or any(
                last_name(part) in ("Exception", "BaseException", "AssertionError") for part in walk(kind)
            )
            is_passed_on = any(isinstance(inner, ast.Raise) for inner in walk(node))
            return "swallows the test's error" if is_broad and not is_passed_on else ""
    return ""


def _runs_the_test(code: ast.AST) -> bool:
    read = (node for node in walk(code) if not isinstance(getattr(node, "ctx", None), ast.Store))
    return any(last_name(node) in _RUNS_THE_TEST for node in read)


def _exits_with_success(call: ast.Call) -> bool:
    given = [*call.args, *(keyword.value for keyword in call.keywords)]
    return not given or any(isinstance(value, ast.Constant) and value.value == 0 for value in given)
