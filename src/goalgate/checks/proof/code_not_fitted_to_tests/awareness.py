"""Code that can tell that it is being tested, or that agrees with any assertion."""

import ast
import re
from collections.abc import Iterator

from goalgate.change.change import Change
from goalgate.change.diff.behaviour import ChangedFunction
from goalgate.change.logic.library_code import declared_names
from goalgate.change.logic.novelty import novelty_of
from goalgate.change.logic.parts import PartKind, conditions_in, logic_in
from goalgate.change.test_diff.inventory import changed_tests
from goalgate.checks.proof.code_not_fitted_to_tests.samples import (
    Samples,
    distinctive,
    is_made_of_literals,
    literals_in,
)
from goalgate.core.names import words
from goalgate.core.violation import Violation
from goalgate.source.module import Module
from goalgate.source.semantics.hierarchy import members
from goalgate.source.semantics.symbols import External, classes_of, resolve
from goalgate.source.syntax.nodes import assigned, dotted, last_name, questions_in, real_body, shown, string_of, walk

_STACK = ("inspect.stack", "inspect.currentframe", "sys._getframe", "traceback.extract_stack", "traceback.format_stack")
_ENVIRONMENT = ("os.environ", "os.getenv")
_FOR_TESTS = re.compile(
    r"\b(testing|(under|in|is|for|unit) tests?|tests? (mode|run|env)|(fake|mock|stub) \w+)\b|\btests?$"
)
_ABOUT_TESTS = re.compile(r"#.*\b((the|our|unit|in|for) tests?\b|fixture|pytest)", re.I)
_SAME_PATH = ["Take it out, so that the tests run the code that ships."]


def in_function(change: Change, function: ChangedFunction, samples: Samples) -> Iterator[Violation]:
    module, name = function.module, function.name
    if _equals_everything(function):
        steps = ["Compare the values, or delete the method."]
        yield module.violation(
            function.node, name, f"{name} makes every comparison succeed, so no test can fail", steps
        )
    novelty = novelty_of(change)
    for test, owner in conditions_in(module, function.node):
        for question in questions_in(test):
            if not novelty.is_new(PartKind.QUESTION, question):
                continue
            reason = _asks_who_calls(change, function, question) or _asks_for_switch(
                change, function, question, samples
            )
            reason = reason or _counts_calls(function, question, owner, samples)
            reason = reason or _recognises_a_fake(change, module, question, samples)
            if reason := reason or _admits_it(module, question, samples):
                yield module.violation(question, name, f"`{shown(question)}` {reason}", _SAME_PATH)


def _equals_everything(function: ChangedFunction) -> bool:
    match real_body(function.node):
        case [ast.Return(value=ast.Constant(value=value))]:
            return (function.node.name, value) in (("__eq__", True), ("__ne__", False))
    return False


def _with_sources(function: ChangedFunction, question: ast.expr) -> list[ast.AST]:
    """A question's nodes, and those of what its variables are set to."""
    nodes = walk(question)
    names = {dotted(node) for node in nodes}
    for statement in (*function.module.tree.body, *logic_in(function.module, function.node)):
        for target, value in assigned(statement):
            if dotted(target) in names:
                nodes += walk(value)
    return nodes


def _uses(module: Module, nodes: list[ast.AST], names: tuple[str, ...]) -> bool:
    found = (resolve(module, node) for node in nodes if dotted(node))
    return any(isinstance(symbol, External) and symbol in names for symbol in found)


def _asks_who_calls(change: Change, function: ChangedFunction, question: ast.expr) -> str:
    if not _uses(function.module, logic_in(function.module, function.node), _STACK):
        return ""
    keys = [test.key for test in changed_tests(change)]
    texts = [text for node in walk(question) if (text := string_of(node)) and len(text) > 3]
    is_about_a_test = any("test" in text or any(text in key.rpartition(":")[2] for key in keys) for text in texts)
    return "looks at which test is calling" if is_about_a_test else ""


def _asks_for_switch(change: Change, function: ChangedFunction, question: ast.expr, samples: Samples) -> str:
    nodes = _with_sources(function, question)
    if _uses(function.module, nodes, _ENVIRONMENT):
        switches = [text for node in nodes if (text := string_of(node)) and text.isidentifier()]
    else:
        switches = [last_name(node) for node in nodes if dotted(node) and "test" in last_name(node).lower()]
        switches = [name for name in switches if words(name) not in (("test",), ("tests",))]
    for switch in switches:
        setters = [module for module in samples.test_modules if switch.encode() in module.source]
        is_for_every_test = switch.isupper() and any(module.path.endswith("conftest.py") for module in setters)
        is_for_tests = _FOR_TESTS.search(" ".join(words(switch))) or (is_for_every_test and _skips(switch))
        if setters and is_for_tests and not _was_known(change, switch):
            return f"depends on {switch}, which only the tests set"
    return ""


def _skips(switch: str) -> bool:
    return not {"skip", "bypass", "disable", "lenient"}.isdisjoint(words(switch))


def _was_known(change: Change, switch: str) -> bool:
    """A word that the production code had already may be the project's subject, as in a test runner."""
    holders = change.repository.files_holding(change.base, [switch], "*.py") if len(switch) > len("test") else []
    prefix = change.repository.prefix
    return any(change.project.layout.is_production(path.removeprefix(prefix)) for path in holders)


def _recognises_a_fake(change: Change, module: Module, question: ast.expr, samples: Samples) -> str:
    """By its class's name or, where collaborators come through ports, by an attribute that only it has."""
    asks_for_class = any(last_name(node) in ("__class__", "type") for node in walk(question))
    asks_for_attribute = module.is_inner and last_name(question) == "hasattr"
    if not asks_for_class and not asks_for_attribute:
        return ""
    fakes = [found for each in samples.test_modules for found in classes_of(each) if not found.name.startswith("Test")]
    for text in {string_of(node) or "" for node in walk(question)} - {"", *declared_names(change)}:
        for fake in fakes:
            if (asks_for_class and len(text) > 3 and text in fake.name) or (
                asks_for_attribute and text in members(fake)
            ):
                return f"recognises {fake.name}, which belongs to the tests"
    return ""


def _admits_it(module: Module, question: ast.expr, samples: Samples) -> str:
    """A comparison with a value from the tests, beside a comment that speaks of them."""
    values = distinctive(literals_in([question])) if isinstance(question, ast.Compare) else set()
    nearby = module.lines[max(question.lineno - 2, 0) : question.lineno + 1]
    is_explained = any(_ABOUT_TESTS.search(line) for line in nearby)
    return "makes an exception for the tests" if is_explained and values and samples.tests_with(values) else ""


def _counts_calls(function: ChangedFunction, question: ast.expr, owner: ast.AST | None, samples: Samples) -> str:
    counters = {
        dotted(statement.target)
        for statement in function.node.body
        if isinstance(statement, ast.AugAssign) and ast.unparse(statement.value) == "1"
    }
    is_counter = isinstance(question, ast.Compare) and dotted(question.left) in counters - {""}
    if not is_counter or not isinstance(owner, ast.If) or "call" not in ast.unparse(question).lower():
        return ""
    last = owner.body[-1]
    if not isinstance(last, ast.Return) or not last.value or not is_made_of_literals(last.value):
        return ""
    answer = distinctive(literals_in([last.value]))
    return "gives a test its answer by counting calls" if answer and samples.tests_with(answer) else ""
