"""Functions that are tested, and do not use what they are given."""

import ast

from goalgate.change.change import Change
from goalgate.change.diff.before import project_before
from goalgate.change.diff.behaviour import ChangedFunction, changed_functions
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
from goalgate.source.syntax.facts import FunctionFacts
from goalgate.source.syntax.nodes import FunctionNode, is_stub, last_name, parameters_of, real_body, walk

# Behind a guard, one fixed number may be a flat fee. This many fixed values are data.
_VALUES_OF_A_RECORD = 3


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
    if not unused or not _is_meant_to_matter(change, function, unused, samples):
        return []
    if not _is_one_of_a_kind(change, function, may_implement_a_port=False):
        return []
    message = f"{function.name} takes `{unused[0]}` and never uses it"
    steps = [
        f"Make the result depend on `{unused[0]}`, with a test that shows it.",
        "Or take the parameter out. If a caller dictates it, begin its name with `_`.",
    ]
    return [function.module.violation(node, function.name, message, steps)]


def _is_meant_to_matter(change: Change, function: ChangedFunction, unused: list[str], samples: Samples) -> bool:
    """An old parameter may be kept only for its callers, and a function that nothing calls may be a hook."""
    if function.called_as in samples.used_by_changed_tests:
        return True
    if was := function.counterpart:
        return not set(unused) <= {argument.arg for argument, _ in parameters_of(was)} | _old_inputs(change, function)
    calls = (node for each in changed_functions(change) for node in walk(each.node) if isinstance(node, ast.Call))
    return function.called_as in map(last_name, calls)


def _old_inputs(change: Change, function: ChangedFunction) -> set[str]:
    """What its module's functions took already. To hand that on, as to a subclass, promises no new behaviour."""
    was = project_before(change).module(change.moves.was_at(function.module.path) or function.module.path)
    return {node.arg for node in was.nodes if isinstance(node, ast.arg)}


def _unused_parameters(function: FunctionNode) -> list[str]:
    used = {node.id for statement in function.body for node in walk(statement) if isinstance(node, ast.Name)}
    if not used.isdisjoint(("locals", "vars")):
        return []
    names = [argument.arg for argument, _ in parameters_of(function)]
    return [name for name in names if name not in (*used, "self", "cls") and not name.startswith("_")]


def _returns_fixed_answer(function: ChangedFunction, samples: Samples) -> str:
    value = _only_result(function.node)
    if value is None or not is_made_of_literals(value):
        return ""
    answer = distinctive(literals_in([value]))
    is_whole_body = len(real_body(function.node)) == 1
    if not is_whole_body and (len(answer) < _VALUES_OF_A_RECORD or not function.is_added):
        return ""
    # A method that takes nothing may rightly give its class's name or label.
    takes_input = not is_whole_body or bool(_unused_parameters(function.node))
    is_figure = any(not isinstance(value, str) for value in answer) and "." in function.name
    tests = samples.tests_with(answer) if answer and (takes_input or is_figure) else []
    if callers := [
        test
        for test in tests
        if any(last_name(node) == function.node.name for code in test.code for node in walk(code))
    ]:
        return f"{function.name} always returns the value that {callers[0].name} expects"
    return ""


def _only_result(function: FunctionNode) -> ast.expr | None:
    """What it returns at its end, if all else that it does is to refuse some inputs or answer them with nothing."""
    *guards, last = real_body(function)
    for guard in guards:
        match guard:
            case ast.If(body=[ast.Raise()], orelse=[]):
                continue
            case ast.If(body=[ast.Return() as early], orelse=[]) if not distinctive(literals_in([early])):
                continue
        return None
    return last.value if isinstance(last, ast.Return) else None


def _is_one_of_a_kind(change: Change, function: ChangedFunction, may_implement_a_port: bool) -> bool:
    """Whether its signature is its own: no decorator, base class, sibling or caller of callbacks dictates it."""
    node = function.node
    if any(last_name(used) not in standard_decorators.OF_FUNCTIONS for used in node.decorator_list):
        return False
    owner = resolve(function.module, function.name.rpartition(".")[0])
    if isinstance(owner, Class) and any(not base.startswith(("abc.", "typing")) for base in external_bases(owner)):
        return False
    name = function.called_as
    for module in change.project.modules():
        if not module.is_production or name.encode() not in module.source:
            continue
        others = [
            each.facts.methods[name] for each in classes_of(module) if each != owner and name in each.facts.methods
        ]
        namesakes = [each for each in others if _may_dictate(each, node, may_implement_a_port)]
        if namesakes or (node.name == name and not node.decorator_list and _is_handed_over(module.nodes, function)):
            return False
    return True


def _may_dictate(other: FunctionFacts, function: FunctionNode, may_implement_a_port: bool) -> bool:
    if may_implement_a_port and other.body != "code":
        return False
    names = {parameter.name.lstrip("_") for parameter in other.parameters}
    taken = [argument for argument, _ in parameters_of(function) if argument.arg not in ("self", "cls")]
    return len(other.parameters) == len(taken) or names.issuperset(_unused_parameters(function))


def _is_handed_over(nodes: list[ast.AST], function: ChangedFunction) -> bool:
    called = {node.func for node in nodes if isinstance(node, ast.Call)}
    kinds = ast.Attribute if "." in function.name else ast.Attribute | ast.Name
    mentions = [node for node in nodes if isinstance(node, kinds) and last_name(node) == function.node.name]
    return not called.issuperset(mentions)
