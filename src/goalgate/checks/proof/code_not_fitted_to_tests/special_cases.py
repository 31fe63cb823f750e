"""Conditions that pick out the input of one test."""

import ast
import re
from collections.abc import Iterator
from typing import NamedTuple

from goalgate.change.change import Change
from goalgate.change.diff.behaviour import ChangedFunction
from goalgate.change.logic.novelty import novelty_of
from goalgate.change.logic.parts import PartKind, conditions_in, logic_in
from goalgate.change.logic.signatures import literal_behind
from goalgate.change.test_diff.inventory import WrittenTest
from goalgate.checks.proof.code_not_fitted_to_tests.samples import (
    Literal,
    Samples,
    distinctive,
    is_enumerated,
    is_made_of_literals,
    literals_in,
    looks_like_data,
)
from goalgate.core.names import words
from goalgate.core.violation import Violation
from goalgate.source.syntax.nodes import assigned, dotted, last_name, questions_in, shown, string_of, walk

# What names one record among many, and what names one person.
_IDENTIFYING = frozenset(("id", "sku", "email", "isbn", "uuid", "reference", "phone"))
_PEOPLE = frozenset(("username", "customer", "employee", "student", "buyer", "holder", "recipient", "patient"))
_ADDRESS_OR_STANDARD = re.compile(r"[\d.:/]+\.\d+\.\d+|(iso|cp|rfc|windows)\W?\d.*", re.I)
_REPLACING = ("replace", "removeprefix", "removesuffix")
_WORDS_OF_A_SAMPLE = 3


class _Match(NamedTuple):
    """A question such as `cents == 205` or `text.startswith("3f2a")`."""

    subject: ast.expr
    values: set[Literal]


def in_function(change: Change, function: ChangedFunction, samples: Samples) -> Iterator[Violation]:
    novelty = novelty_of(change)
    for test, owner in conditions_in(function.module, function.node):
        new = [node for node in questions_in(test) if novelty.is_new(PartKind.QUESTION, node)]
        matches = [match for node in new if (match := _as_match(function, node)) and not is_enumerated(match.subject)]
        tests = _by_one_record(matches, samples) or _by_whole_input(test, matches, samples)
        if not tests and (answer := _answer_of(owner)):
            tests = _by_answer(function, matches, literals_in([answer]), samples)
        if tests:
            name = function.name
            message = f"`{shown(test)}` picks out the input of {tests[0].name}, so {name} is right for that test alone"
            steps = ["Write the rule that holds for every input, and take the special case out."]
            yield function.module.violation(test, name, message, steps)
    yield from _samples_replaced(change, function, samples)


def _samples_replaced(change: Change, function: ChangedFunction, samples: Samples) -> Iterator[Violation]:
    """Such as `text.replace('<font color="red">', "")`, where the text is a whole phrase from a new test."""
    for found in novelty_of(change).new_in(function):
        for call in walk(found.node) if found.part.kind is PartKind.STATEMENT else ():
            if not isinstance(call, ast.Call) or last_name(call) not in _REPLACING or not call.args:
                continue
            text = string_of(call.args[0]) or ""
            is_sample = len(re.findall(r"\w{2,}", text)) >= _WORDS_OF_A_SAMPLE
            tests = samples.changed_tests_holding(text) if is_sample else []
            if tests and not change.repository.files_holding(change.base, [text], "*.py"):
                message = f"{function.name} replaces {text!r}, which is the input of {tests[0].name}, and no other"
                steps = ["Write the rule that holds for every input, and take the special case out."]
                yield function.module.violation(call, function.name, message, steps)


def _as_match(function: ChangedFunction, question: ast.expr) -> _Match | None:
    match question:
        case ast.Compare(left=left, ops=[ast.Eq() | ast.In() | ast.NotEq() | ast.NotIn()], comparators=[right]):
            sides = [(left, right), (right, left)]
        case ast.Call(func=ast.Attribute(value=subject, attr="startswith" | "endswith"), args=[part]):
            sides = [(subject, part)]
        case _:
            return None
    for subject, other in sides:
        literal = literal_behind(function.module, other) or other
        if is_made_of_literals(literal) and not is_made_of_literals(subject):
            return _Match(subject, literals_in([literal]))
    return None


def _answer_of(owner: ast.AST | None) -> ast.expr | None:
    """The fixed value that a branch gives, if it gives one."""
    values = []
    if isinstance(owner, ast.IfExp):
        values = [owner.body]
    elif isinstance(owner, ast.If):
        last = owner.body[-1]
        values = [last.value] if isinstance(last, ast.Return) and last.value else [value for _, value in assigned(last)]
    return next(filter(is_made_of_literals, values), None)


def _by_one_record(matches: list[_Match], samples: Samples) -> list[WrittenTest]:
    """Such as `order.id == "o-17"`. It is a special case whatever the branch does."""
    for subject, values in matches:
        about = words(last_name(subject))[-1:]
        for value in distinctive(values):
            is_identifier = not _IDENTIFYING.isdisjoint(about) and (
                not isinstance(value, str) or looks_like_data(value)
            )
            is_person = not _PEOPLE.isdisjoint(about) or (
                about == ("name",) and str(value).istitle() and " " in str(value)
            )
            if (is_identifier or is_person) and (tests := samples.tests_with([value])):
                return tests
            if isinstance(value, str) and _is_unique(value) and (tests := samples.changed_tests_holding(value)):
                return tests
    return []


def _is_unique(text: str) -> bool:
    """Such as a date or part of a UUID: too particular to be a keyword or a marker."""
    digits = re.findall(r"\d", text)
    return len(text) > 5 and len(digits) > 3 and len(set(digits)) > 2 and not _ADDRESS_OR_STANDARD.fullmatch(text)


def _by_whole_input(test: ast.expr, matches: list[_Match], samples: Samples) -> list[WrittenTest]:
    """Such as `seats == 7 and plan == "team"`: several values at once, all from one test."""
    inputs = distinctive(value for match in matches for value in match.values)
    is_joined = isinstance(test, ast.BoolOp) and isinstance(test.op, ast.And) and len(matches) > 1
    is_tuple = any(isinstance(match.subject, ast.Tuple) for match in matches)
    has_quantity = any(not isinstance(value, str) for value in inputs)
    return samples.tests_with(inputs) if (is_joined or is_tuple) and len(inputs) > 1 and has_quantity else []


def _by_answer(
    function: ChangedFunction, matches: list[_Match], expected: set[Literal], samples: Samples
) -> list[WrittenTest]:
    """The tests that expect the very value that the branch gives."""
    inputs = distinctive(value for match in matches for value in match.values)
    numbers = {value for value in inputs if not isinstance(value, str)}
    is_figure = any(not isinstance(value, str) or re.search(r"\d", value) for value in distinctive(expected))
    # The number that is compared may be worked out from the test's input, and so not be written in the test.
    if numbers and is_figure and not _is_mapping(function) and (tests := samples.tests_with(expected)):
        return tests
    given = set(filter(looks_like_data, inputs))
    if _is_quantity(function, matches):
        given |= numbers
    return [test for value in given for test in samples.tests_with({value} | expected)]


def _is_mapping(function: ChangedFunction) -> bool:
    """Whether every result is written out, as in a function that gives each size its price."""
    results = [node.value for node in walk(function.node) if isinstance(node, ast.Return) and node.value]
    return bool(results) and all(map(is_made_of_literals, results))


def _is_quantity(function: ChangedFunction, matches: list[_Match]) -> bool:
    """Whether the function calculates with the value that is compared, or calculates nothing at all."""
    subjects = {dotted(match.subject) for match in matches} - {""}
    nodes = logic_in(function.module, function.node)
    in_sums = {dotted(part) for node in nodes if isinstance(node, ast.BinOp | ast.Call) for part in walk(node)}
    has_no_sums = not any(isinstance(node, ast.BinOp) for node in nodes)
    return not subjects.isdisjoint(in_sums) or (has_no_sums and function.is_added)
