"""Tells a test that fails for want of the behaviour from one that is merely broken."""

import ast
from typing import NamedTuple

from goalgate.change.change import Change
from goalgate.change.test_runs.suite import project_packages
from goalgate.runners.tools.pytest_run import Failure
from goalgate.source.module import Module
from goalgate.source.semantics.symbols import External, resolve
from goalgate.source.syntax.nodes import FunctionNode, last_name, walk
from goalgate.source.testcode.assertion_kinds import expects_error, is_unittest_assertion
from goalgate.source.testcode.constant_conditions import ConstantConditions


class WrongFailure(NamedTuple):
    """Why a failure says nothing about the code under test."""

    reason: str
    remedy: str


def why_wrong(change: Change, failure: Failure | None) -> WrongFailure | None:
    """None if the test fails for a right reason."""
    if failure is None:
        return WrongFailure("pytest marks it as failed, though it raised nothing", "Remove what marks it as failing.")
    if wrong := _raised_by_pytest(failure):
        return wrong
    project = change.project
    path, line = failure.frames[-1] if failure.frames else ("", 0)
    if "SyntaxError" in failure.kinds and path.endswith(".py") and _is_broken(project.module(path)):
        return WrongFailure(f"{path} has a syntax error", f"Fix the syntax at {path}:{line}.")
    if "ImportError" in failure.kinds:
        return _wrong_import(change, failure)
    if any(not project.layout.is_test(place) for place, _ in failure.frames):
        return None
    if not path:
        return _raised_outside_the_project(failure)
    return _raised_in_test_code(change, failure, project.module(path), line)


def _raised_by_pytest(failure: Failure) -> WrongFailure | None:
    """Or by a plugin."""
    kinds = failure.kinds
    if "FixtureLookupError" in kinds:
        remedy = "Define the fixture in the test's file or in a conftest.py, or fix its name."
        return WrongFailure(failure.message, remedy)
    if "StepDefinitionNotFoundError" in kinds:
        return WrongFailure("a step has no definition", "Write its @given, @when or @then function.")
    if "Failed" in kinds and failure.message.startswith("async def functions are not natively supported"):
        return WrongFailure(
            "no plugin runs this async test", "Install pytest-asyncio or anyio, and mark the test for it."
        )
    if "Failed" in kinds and failure.message.startswith("Timeout"):
        return WrongFailure("it timed out", "Make the test fail by an assertion, in good time.")
    return None


def _raised_outside_the_project(failure: Failure) -> WrongFailure | None:
    if {"AssertionError", "NotImplementedError", "DocTestFailure"}.intersection(failure.kinds):
        return None
    return WrongFailure(f"it cannot be set up: {failure}", "Fix the test's set-up.")


def _raised_in_test_code(change: Change, failure: Failure, module: Module, line: int) -> WrongFailure | None:
    if "NameError" in failure.kinds and not _star_imports_source(module):
        return WrongFailure(
            str(failure), "Import the name from the project module where it will live, or fix its spelling."
        )
    if "AttributeError" in failure.kinds and failure.module and not _is_source(change, failure.module):
        return WrongFailure(str(failure), f"Fix the test's use of {failure.module}.")
    if _fails_regardless(module, line):
        return WrongFailure(
            "it fails whatever the code does", "Call the code under test, and assert on what it should do."
        )
    return None


def _is_broken(module: Module) -> bool:
    """A SyntaxError may also be the behaviour under test, raised from a file that is sound."""
    return module.is_test or module.syntax_problem is not None


def _star_imports_source(module: Module) -> bool:
    """After `from shop import *`, a name that is missing may well be one that is yet to be written."""
    for known in module.imports:
        if known.name == "*" and (located := module.project.target_of(module, known._replace(name=""))):
            target, _ = located
            if not target.is_test:
                return True
    return False


def _is_source(change: Change, module: str) -> bool:
    top = module.partition(".")[0]
    return top in project_packages(change) and not change.project.layout.is_test(module.replace(".", "/") + "/")


def _wrong_import(change: Change, failure: Failure) -> WrongFailure | None:
    if _is_source(change, failure.module):
        return None
    remedy = (
        f"Install {failure.module or 'the package'} in the project's environment, or fix the import. "
        "If it is to be a new top-level package of this project, create its empty __init__.py first."
    )
    return WrongFailure(f"{failure}, which is not about the project's source", remedy)


def _fails_regardless(module: Module, line: int) -> bool:
    """Whether the statement that failed is always reached, and depends on nothing that the project does."""
    enclosing = [node for node in module.nodes if isinstance(node, FunctionNode) and _spans(node, line)]
    function = enclosing[-1] if enclosing else None
    for statement in (function or module.tree).body:
        if _spans(statement, line):
            return _asserts_what_is_false(function, statement) or _always_fails(module, statement)
        if _may_return(statement):
            return False
    return False


def _spans(statement: ast.stmt, line: int) -> bool:
    return statement.lineno <= line <= (statement.end_lineno or 0)


def _may_return(statement: ast.stmt) -> bool:
    return not isinstance(statement, FunctionNode) and any(isinstance(node, ast.Return) for node in walk(statement))


def _asserts_what_is_false(function: FunctionNode | None, statement: ast.stmt) -> bool:
    if function is None or not isinstance(statement, ast.Assert):
        return False
    return ConstantConditions(function).value_of(statement.test) is False


def _always_fails(module: Module, statement: ast.stmt) -> bool:
    match statement:
        case ast.Raise():
            return True
        case ast.Expr(value=ast.Call(func=callee)) if last_name(callee) == "fail":
            return isinstance(resolve(module, callee), External) or ast.unparse(callee) == "self.fail"
        case ast.Expr(value=ast.Call(args=[_, *_] as given) as call) if is_unittest_assertion(call):
            return all(map(_uses_only_literals, given))
        case ast.Expr(value=value) | ast.Assign(value=value) | ast.Assert(test=value):
            return _uses_only_literals(value)
        case ast.With(items=[item], body=body):
            return expects_error(item.context_expr) and all(map(_uses_only_literals, body))
    return False


def _uses_only_literals(node: ast.AST) -> bool:
    return all(part.id in ("int", "len", "str", "sum", "bool") for part in walk(node) if isinstance(part, ast.Name))
