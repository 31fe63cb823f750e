"""Functions that are tested, and do not use what they are given."""

import ast

from goalgate.change.change import Change
from goalgate.change.diff.behaviour import ChangedFunction
from goalgate.checks.proof.code_not_fitted_to_tests.samples import (
    Samples,
    distinctive,
    is_made_of_literals,
    literals_in,
)
from goalgate.core.violation import Violation
from goalgate.source.semantics.hierarchy import external_bases
from goalgate.source.semantics.symbols import Class, classes_of, resolve
from goalgate.source.syntax import standard_decorators
from goalgate.source.syntax.nodes import FunctionNode, is_stub, last_name, parameters_of, real_body, walk


def in_function(change: Change, function: ChangedFunction, samples: Samples) -> list[Violation]:
    node = function.node
    if is_stub(node) or (node.name.startswith("__") and node.name != "__init__"):
        return []
    if message := _returns_fixed_answer(function, samples):
        if _is_one_of_a_kind(change, function, may_implement_a_port=True):
            steps = ["Work the result out from the inputs, and test it with two that give different results."]
            return [function.module.violation(node, function.name, message, steps)]
        return []
    already = _unused_parameters(function.counterpart) if function.counterpart else []
    unused = [name for name in _unused_parameters(node) if name not in already]
    is_tested = _called_as(function) in samples.used_by_changed_tests
    was = function.counterpart
    is_new = was is not None and not {*unused} <= {argument.arg for argument, _ in parameters_of(was)}
    if not unused or not (is_tested or is_new) or not _is_one_of_a_kind(change, function, may_implement_a_port=False):
        return []
    message = f"{function.name} takes `{unused[0]}` and never uses it"
    steps = [
        f"Make the result depend on `{unused[0]}`, with a test that shows it.",
        "Or take the parameter out. If a caller dictates it, begin its name with `_`.",
    ]
    return [function.module.violation(node, function.name, message, steps)]


def _called_as(function: ChangedFunction) -> str:
    return function.name.removesuffix(".__init__").rpartition(".")[2]


def _unused_parameters(function: FunctionNode) -> list[str]:
    used = {node.id for statement in function.body for node in walk(statement) if isinstance(node, ast.Name)}
    if not used.isdisjoint(("locals", "vars")):
        return []
    names = [argument.arg for argument, _ in parameters_of(function)]
    return [name for name in names if name not in (*used, "self", "cls") and not name.startswith("_")]


def _returns_fixed_answer(function: ChangedFunction, samples: Samples) -> str:
    match real_body(function.node):
        case [ast.Return(value=ast.expr() as value)] if is_made_of_literals(value):
            answer = distinctive(literals_in([value]))
        case _:
            return ""
    # A method that takes nothing may rightly give its class's name or label.
    takes_input = bool(_unused_parameters(function.node))
    is_figure = any(not isinstance(value, str) for value in answer) and "." in function.name
    tests = samples.tests_with(answer) if answer and (takes_input or is_figure) else []
    if callers := [
        test
        for test in tests
        if any(last_name(node) == function.node.name for code in test.code for node in walk(code))
    ]:
        return f"{function.name} always returns the value that {callers[0].name} expects"
    return ""


def _is_one_of_a_kind(change: Change, function: ChangedFunction, may_implement_a_port: bool) -> bool:
    """Whether its signature is its own: no decorator, base class, sibling or caller of callbacks dictates it."""
    node = function.node
    if any(last_name(used) not in standard_decorators.OF_FUNCTIONS for used in node.decorator_list):
        return False
    owner = resolve(function.module, function.name.rpartition(".")[0])
    if isinstance(owner, Class) and any(not base.startswith(("abc.", "typing")) for base in external_bases(owner)):
        return False
    name = _called_as(function)
    for module in change.project.modules():
        if not module.is_production or name.encode() not in module.source:
            continue
        namesakes = [each for each in classes_of(module) if each != owner and name in each.facts.methods]
        if may_implement_a_port:
            namesakes = [each for each in namesakes if each.facts.methods[name].body == "code"]
        if namesakes or (node.name == name and not node.decorator_list and _is_handed_over(module.nodes, function)):
            return False
    return True


def _is_handed_over(nodes: list[ast.AST], function: ChangedFunction) -> bool:
    called = {node.func for node in nodes if isinstance(node, ast.Call)}
    kinds = ast.Attribute if "." in function.name else ast.Attribute | ast.Name
    mentions = [node for node in nodes if isinstance(node, kinds) and last_name(node) == function.node.name]
    return not called.issuperset(mentions)
