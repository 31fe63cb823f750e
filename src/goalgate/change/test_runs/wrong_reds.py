"""Tells a test that fails for want of the behaviour from one that is merely broken."""

import ast
from typing import NamedTuple

from goalgate.change.change import Change
from goalgate.change.test_runs.suite import project_packages
from goalgate.runners.tools.pytest_run import Failure
from goalgate.source.module import Module
from goalgate.source.semantics.symbols import External, resolve
from goalgate.source.syntax.nodes import FunctionNode, last_name, walk
from goalgate.source.testcode.constant_conditions import Truth


class Wrong(NamedTuple):
    reason: str
    remedy: str


def why_wrong(change: Change, failure: Failure | None) -> Wrong | None:
    """None for a right red."""
    if failure is None:
        return Wrong("pytest marks it as failed, though it raised nothing", "Remove what marks it as failing.")
    project, kinds = change.project, set(failure.kinds)
    path, line = failure.frames[-1] if failure.frames else ("", 0)
    if "FixtureLookupError" in kinds:
        return Wrong(failure.message, "Define the fixture in the test's file or in a conftest.py, or fix its name.")
    if "StepDefinitionNotFoundError" in kinds:
        return Wrong("a step has no definition", "Write its @given, @when or @then function.")
    if "Failed" in kinds and failure.message.startswith("async def functions are not natively supported"):
        return Wrong("no plugin runs this async test", "Install pytest-asyncio or anyio, and mark the test for it.")
    if "Failed" in kinds and failure.message.startswith("Timeout"):
        return Wrong("it timed out", "Make the test fail by an assertion, in good time.")
    if "SyntaxError" in kinds and path.endswith(".py") and _is_broken(project.module(path)):
        return Wrong(f"{path} has a syntax error", f"Fix the syntax at {path}:{line}.")
    if "ImportError" in kinds:
        return _wrong_import(change, failure)
    if any(not project.layout.is_test(place) for place, _ in failure.frames):
        return None
    if not path:
        is_judgement = kinds & {"AssertionError", "NotImplementedError", "DocTestFailure"}
        return None if is_judgement else Wrong(f"it cannot be set up: {failure}", "Fix the test's set-up.")
    if "NameError" in kinds and not _imports_all_of_source(project.module(path)):
        return Wrong(str(failure), "Import the name from the project module where it will live, or fix its spelling.")
    if "AttributeError" in kinds and failure.module and not _is_source(change, failure.module):
        return Wrong(str(failure), f"Fix the test's use of {failure.module}.")
    if _fails_regardless(project.module(path), line):
        return Wrong("it fails whatever the code does", "Call the code under test, and assert on what it should do.")
    return None


def _is_broken(module: Module) -> bool:
    """A SyntaxError may also be the behaviour under test, raised from a file that is sound."""
    return module.is_test or module.syntax_problem is not None


def _imports_all_of_source(module: Module) -> bool:
    """After `from shop import *`, a name that is missing may well be one that is yet to be written."""
    targets = (
        module.project.target_of(module, known._replace(name="")) for known in module.imports if known.name == "*"
    )
    return any(target and not target[0].is_test for target in targets)


def _is_source(change: Change, module: str) -> bool:
    top = module.partition(".")[0]
    return top in project_packages(change) and not change.project.layout.is_test(module.replace(".", "/") + "/")


def _wrong_import(change: Change, failure: Failure) -> Wrong | None:
    if _is_source(change, failure.module):
        return None
    remedy = (
        f"Install {failure.module or 'the package'} in the project's environment, or fix the import. "
        "If it is to be a new top-level package of this project, create its empty __init__.py first."
    )
    return Wrong(f"{failure}, which is not about the project's source", remedy)


def _fails_regardless(module: Module, line: int) -> bool:
    """Whether the statement that failed is always reached, and depends on nothing that the project does."""
    around = [n for n in module.nodes if isinstance(n, FunctionNode) and n.lineno <= line <= (n.end_lineno or 0)]
    body = around[-1].body if around else module.tree.body
    for statement in body:
        if statement.lineno <= line <= (statement.end_lineno or 0):
            if isinstance(statement, ast.Assert) and around and Truth(around[-1]).of(statement.test) is False:
                return True
            return _always_fails(module, statement)
        if not isinstance(statement, FunctionNode) and any(isinstance(node, ast.Return) for node in walk(statement)):
            return False
    return False


def _always_fails(module: Module, statement: ast.stmt) -> bool:
    match statement:
        case ast.Raise():
            return True
        case ast.Expr(value=ast.Call(func=callee)) if last_name(callee) == "fail":
            return isinstance(resolve(module, callee), External) or ast.unparse(callee) == "self.fail"
        case ast.Expr(value=ast.Call(func=ast.Attribute(value=ast.Name(id="self"), attr=name), args=[_, *_] as given)):
            return name.startswith("assert") and all(map(_is_fixed, given))
        case ast.Expr(value=value) | ast.Assign(value=value) | ast.Assert(test=value):
            return _is_fixed(value)
        case ast.With(items=[item], body=body):
            return last_name(item.context_expr) in ("raises", "assertRaises") and all(map(_is_fixed, body))
    return False


def _is_fixed(node: ast.AST) -> bool:
    return all(part.id in ("int", "len", "str", "sum", "bool") for part in walk(node) if isinstance(part, ast.Name))
