"""Chooses the mutants of a change: a few kinds, and only in logic that is new. A revert has none."""

import ast
from collections.abc import Iterator
from typing import NamedTuple

from goalgate.change.change import Change
from goalgate.change.diff.behaviour import ChangedFunction, behaviour_changed, changed_functions
from goalgate.change.logic.incidental import is_sentence
from goalgate.change.logic.novelty import Novelty, novelty_of
from goalgate.change.logic.parts import Condition, PartKind, conditions_in, logic_in
from goalgate.change.logic.platform_conditions import asks_only_about_platform
from goalgate.change.logic.signatures import number_behind
from goalgate.change.logic.value_edits import value_edits, with_other_boundary
from goalgate.change.mutants.emptying import has_behaviour
from goalgate.change.mutants.mutant import Fault, Mutant
from goalgate.change.reverts import reverted_commit
from goalgate.source.syntax.nodes import is_stub, operands_in, questions_in, string_of, walk

# Each is far from the original for most inputs, 0 and 1 among them.
_SWAPPED_OPERATORS = {
    ast.Add: ast.Sub,
    ast.Sub: ast.Add,
    ast.Mult: ast.Add,
    ast.Div: ast.Mult,
    ast.FloorDiv: ast.Mult,
    ast.Mod: ast.FloorDiv,
}


class _Site(NamedTuple):
    fault: Fault
    node: ast.AST
    replacement: ast.expr | ast.stmt | None = None
    owner: ast.AST | None = None


def mutants_of(change: Change) -> list[Mutant]:
    def choose() -> list[Mutant]:
        found: list[Mutant] = []
        if not behaviour_changed(change) or reverted_commit(change):
            return found
        novelty = novelty_of(change)
        functions = changed_functions(change)
        for function in functions:
            for fault, node, replacement, owner in dict.fromkeys(_sites_in(function, novelty)):
                mutant = Mutant(len(found), fault, function.module, function.name, node, function, replacement, owner)
                found.append(mutant)
        for edit in value_edits(change):
            around = next((each for each in functions if edit.node in logic_in(each.module, each.node)), None)
            found.append(Mutant(len(found), Fault.EDIT_UNDONE, edit.module, edit.name, edit.node, around, edit.undone))
        return found

    return change.once("mutants", choose)


def _sites_in(function: ChangedFunction, novelty: Novelty) -> Iterator[_Site]:
    new_parts = [] if is_stub(function.node) else novelty.new_in(function)
    if has_behaviour(function.module, function.node) and (new_parts or function.is_added):
        yield _Site(Fault.EMPTIED, function.node)
        if any(isinstance(found.node, ast.Return) for found in new_parts):
            yield _Site(Fault.WRONG_RESULTS, function.node)
    for condition in conditions_in(function.module, function.node):
        new_questions = [node for node in questions_in(condition.test) if novelty.is_new(PartKind.QUESTION, node)]
        if new_questions:
            yield from _of_condition(function, condition, new_questions)
        if new_parts:
            yield from _of_platform_operands(function, condition)
    for found in new_parts:
        yield from _of_part(function, found.part.kind, found.node)


def _of_condition(function: ChangedFunction, condition: Condition, new_questions: list[ast.expr]) -> Iterator[_Site]:
    test, owner = condition
    if len(new_questions) == len(questions_in(test)):
        yield _Site(Fault.ALWAYS_FALSE, test, owner=owner)
        # A loop that is made endless shows only that the tests wait for it.
        if not isinstance(owner, ast.While):
            yield _Site(Fault.ALWAYS_TRUE, test, owner=owner)
    for node in walk(test):
        if isinstance(node, ast.BoolOp):
            # An operand is as good as gone when it has the value that never decides.
            fault = Fault.ALWAYS_TRUE if isinstance(node.op, ast.And) else Fault.ALWAYS_FALSE
            operands = [value for value in node.values if set(new_questions).issuperset(questions_in(value))]
            operands = [value for value in operands if not asks_only_about_platform(function.module, value)]
            yield from (_Site(fault, operand, owner=owner) for operand in operands)
    for question in new_questions:
        is_nudgeable = not asks_only_about_platform(function.module, question)
        if is_nudgeable and isinstance(question, ast.Compare) and (nudged := with_other_boundary(question)):
            yield _Site(Fault.NUDGED, question, nudged)
    if isinstance(owner, ast.If):
        for branch in (owner.body, owner.orelse):
            if branch and isinstance(branch[-1], ast.Return) and branch[-1].value:
                yield _Site(Fault.OTHER_RESULT, branch[-1])
            elif branch and isinstance(branch[-1], ast.Raise):
                yield _Site(Fault.OTHER_ERROR, branch[-1])


def _of_platform_operands(function: ChangedFunction, condition: Condition) -> Iterator[_Site]:
    for node in operands_in(condition.test):
        if not isinstance(node, ast.BoolOp):
            continue
        deciding = ast.Constant(isinstance(node.op, ast.Or))
        for value in node.values:
            if asks_only_about_platform(function.module, value):
                yield _Site(Fault.PLATFORM_LETS_THROUGH, value, deciding, condition.owner or condition.test)


def _of_part(function: ChangedFunction, kind: PartKind, node: ast.AST) -> Iterator[_Site]:
    if kind is PartKind.CASE:
        yield _Site(Fault.CASE_SKIPPED, node)
    elif kind is PartKind.HANDLER:
        yield _Site(Fault.HANDLER_DROPPED, node)
    elif isinstance(node, ast.Return) and node.value and not function.is_added:
        yield _Site(Fault.OTHER_RESULT, node)
    elif kind is PartKind.RAISE:
        yield _Site(Fault.RAISE_DROPPED, node)
        yield _Site(Fault.OTHER_ERROR, node)
    elif kind is PartKind.EFFECT and not _only_stores_in_constructor(function, node):
        yield _Site(Fault.EFFECT_DROPPED, node)
    elif kind is PartKind.OPERATOR and isinstance(node, ast.BinOp | ast.AugAssign):
        yield from _of_operator(function, node)


def _only_stores_in_constructor(function: ChangedFunction, statement: ast.AST) -> bool:
    return function.node.name == "__init__" and isinstance(statement, ast.Assign)


def _of_operator(function: ChangedFunction, node: ast.BinOp | ast.AugAssign) -> Iterator[_Site]:
    swapped = _SWAPPED_OPERATORS[type(node.op)]()
    if isinstance(node, ast.AugAssign):
        if not _is_text(node.value):
            yield _Site(Fault.OPERATOR_SWAPPED, node, ast.AugAssign(node.target, swapped, node.value))
        return
    if _is_text(node.left) or _is_text(node.right):
        return
    yield _Site(Fault.OPERATOR_SWAPPED, node, ast.BinOp(node.left, swapped, node.right))
    number = number_behind(function.module, node.right)
    if number is not None:
        yield _Site(Fault.NUDGED, node, ast.BinOp(node.left, node.op, ast.Constant(number + 1)))


def _is_text(node: ast.expr) -> bool:
    """Another operator on a string only crashes, which says nothing of the tests."""
    if isinstance(node, ast.BinOp):
        return _is_text(node.left) or _is_text(node.right)
    return string_of(node) is not None or isinstance(node, ast.JoinedStr) or is_sentence(node)
