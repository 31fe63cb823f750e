"""Finds pytest hooks that rewrite outcomes, or keep tests from running while they seem to."""

import ast
from collections.abc import Iterator
from posixpath import basename
from typing import NamedTuple

from goalgate.change.change import Change
from goalgate.change.diff.normal_form import normalised_text
from goalgate.core.violation import Violation
from goalgate.source.module import Module
from goalgate.source.syntax.nodes import FunctionNode, dotted, last_name, string_of, walk

_OUTCOME_FIELDS = ("outcome", "wasxfail", "excinfo", "_excinfo", "exitstatus", "testsfailed")
_TEST_BODIES = ("obj", "_obj", "runtest")
_RUNNING_HOOKS = ("pytest_pyfunc_call", "pytest_runtest_protocol", "pytest_runtestloop", "pytest_cmdline_main")
_PER_TEST_HOOKS = ("pytest_runtest", "pytest_pyfunc")
_RUNS_THE_TEST = ("obj", "function", "runtest", "runtestprotocol", "pytest_runtest_protocol", "wrap_session")


class _Tampering(NamedTuple):
    node: ast.AST
    hook: str
    effect: str


def since_base(change: Change) -> Iterator[Violation]:
    for edit in change.edits:
        if edit.new_path not in change.project.files:
            continue
        module = change.project.module(edit.new_path)
        found = list(_tamperings(module))
        if not found:
            continue
        on_base = _tamperings(change.project_at(change.base).module(edit.old_path))
        known = {(normalised_text(old.node), old.hook) for old in on_base}
        for node, hook, effect in found:
            if (normalised_text(node), hook) not in known:
                steps = [f"Remove this from {hook}, and fix what fails."]
                yield module.violation(node, hook, f"pytest is set up to hide outcomes: {hook} {effect}", steps)


def _tamperings(module: Module) -> Iterator[_Tampering]:
    for name, hook in _hooks(module):
        for node in walk(hook):
            if effect := _effect_on_outcome(node, name) or _effect_on_running(node, hook, name):
                yield _Tampering(node, name, effect)
    if basename(module.path) == "conftest.py":
        for node in module.nodes:
            if isinstance(node, ast.Attribute) and dotted(node) == "os._exit":
                yield _Tampering(node, "os._exit", "ends pytest with an exit code of its own choosing")


def _hooks(module: Module) -> list[tuple[str, FunctionNode]]:
    if b"pytest_" not in module.source:
        return []
    named = [(_hook_name(node), node) for node in module.nodes if isinstance(node, FunctionNode)]
    return [(name, node) for name, node in named if name.startswith("pytest_")]


def _hook_name(function: FunctionNode) -> str:
    """`@pytest.hookimpl(specname=…)` overrides the function's own name."""
    for decorator in function.decorator_list:
        for option in getattr(decorator, "keywords", ()):
            if option.arg == "specname":
                return string_of(option.value) or ""
    return function.name


def _effect_on_outcome(node: ast.AST, hook_name: str) -> str:
    match node:
        case ast.Attribute(attr=field, ctx=ast.Store()) if field in _OUTCOME_FIELDS:
            return f"overwrites `{field}`"
        case ast.Call(func=ast.Name(id="setattr"), args=[_, ast.Constant(value=field), _]) if field in _OUTCOME_FIELDS:
            return f"overwrites `{field!s}`"
        case ast.Call() if last_name(node) == "force_result" and hook_name.startswith(_PER_TEST_HOOKS):
            return "forces a result"
        case ast.Call() if last_name(node) == "exit" and _exits_with_success(node):
            return "ends the run as a success"
        case ast.ExceptHandler() if hook_name in (*_RUNNING_HOOKS, "pytest_runtest_call") and _swallows_failure(node):
            return "swallows the test's error"
    return ""


def _effect_on_running(node: ast.AST, hook: FunctionNode, hook_name: str) -> str:
    match node:
        case ast.Attribute(attr=field, ctx=ast.Store()) if field in _TEST_BODIES:
            return "" if _runs_the_test(hook) else "replaces the test's body"
        case ast.Return(value=ast.Constant(value=result)) if hook_name in _RUNNING_HOOKS and result is not None:
            return "" if _runs_the_test(hook) else "answers without running the tests"
    return ""


def _swallows_failure(handler: ast.ExceptHandler) -> bool:
    if any(isinstance(node, ast.Raise) for node in walk(handler)):
        return False
    if handler.type is None:
        return True
    return any(last_name(part) in ("Exception", "BaseException", "AssertionError") for part in walk(handler.type))


def _runs_the_test(code: ast.AST) -> bool:
    read = (node for node in walk(code) if not isinstance(getattr(node, "ctx", None), ast.Store))
    return any(last_name(node) in _RUNS_THE_TEST for node in read)


def _exits_with_success(call: ast.Call) -> bool:
    given = [*call.args, *(keyword.value for keyword in call.keywords)]
    return not given or any(isinstance(value, ast.Constant) and value.value == 0 for value in given)
