"""Conditions and tables that map a test's input straight to what the test expects."""

import ast
import re
from collections.abc import Iterator
from typing import NamedTuple

from goalgate.change.change import Change
from goalgate.change.diff.behaviour import ChangedFunction
from goalgate.change.diff.pairing import pairing_of
from goalgate.change.logic.novelty import novelty_of
from goalgate.change.logic.parts import PartKind, conditions_in, logic_in, questions_in
from goalgate.change.logic.signatures import literal_behind
from goalgate.checks.proof.code_not_fitted_to_tests.samples import (
    Literal,
    Samples,
    distinctive,
    is_made_of_literals,
    literals_in,
    looks_like_data,
)
from goalgate.core.names import words
from goalgate.core.violation import Violation
from goalgate.source.syntax.nodes import assigned, dotted, last_name, shown, string_of, walk

_STEPS = ["Write the rule that holds for every input, and take the special case out."]
# What code rightly compares with particular numbers or codes.
_ENUMERATED = frozenset(
    (
        *(
            "status",
            "code",
            "errno",
            "month",
            "hour",
            "weekday",
            "version",
            "level",
            "port",
            "base",
            "len",
            "mode",
            "kind",
        ),
        *("type", "encoding", "alg", "algorithm", "format", "bits", "scheme", "protocol"),
    )
)
# What names one record among many.
_IDENTIFYING = frozenset(("id", "sku", "email", "username", "isbn", "uuid"))


class _Match(NamedTuple):
    """A question such as `cents == 205`."""

    subject: ast.expr
    values: set[Literal]


def in_function(change: Change, function: ChangedFunction, samples: Samples) -> Iterator[Violation]:
    novelty = novelty_of(change)
    for test, owner in conditions_in(function.module, function.node):
        if not isinstance(owner, ast.If | ast.IfExp):
            continue
        new = [node for node in questions_in(test) if novelty.is_new(PartKind.QUESTION, node)]
        matches = [match for node in new if (match := _as_match(function, node))]
        if matches and (name := _test_recognised(function, matches, _answer_of(owner), samples)):
            message = f"`{shown(test)}` picks out the input of {name}, so {function.name} is right for that test alone"
            yield function.module.violation(test, function.name, message, _STEPS)
    for table in _tables_consulted(change, function):
        if _holds_only_answers(table, samples) or (not function.is_added and _holds_only_inputs(table, samples)):
            message = f"this table holds just the tests' inputs, so {function.name} is right for those alone"
            yield function.module.violation(table, function.name, message, _STEPS)


def _as_match(function: ChangedFunction, question: ast.expr) -> _Match | None:
    match question:
        case ast.Compare(left=left, ops=[ast.Eq() | ast.In() | ast.NotEq() | ast.NotIn()], comparators=[right]):
            for subject, other in ((left, right), (right, left)):
                literal = literal_behind(function.module, other) or other
                if is_made_of_literals(literal) and not is_made_of_literals(subject):
                    return _Match(subject, literals_in([literal]))
    return None


def _answer_of(branching: ast.If | ast.IfExp) -> ast.expr | None:
    """The fixed value that a branch gives, if it gives one."""
    if isinstance(branching, ast.IfExp):
        values = [branching.body]
    else:
        last = branching.body[-1]
        values = [last.value] if isinstance(last, ast.Return) and last.value else [value for _, value in assigned(last)]
    return next(filter(is_made_of_literals, values), None)


def _test_recognised(
    function: ChangedFunction, matches: list[_Match], answer: ast.expr | None, samples: Samples
) -> str:
    """The name of a test whose input the condition picks out."""
    matches = [match for match in matches if _ENUMERATED.isdisjoint(_words_of(match.subject))]
    inputs = distinctive(value for match in matches for value in match.values)
    if any(_is_one_record(match) for match in matches):
        tests = [test for value in inputs for test in samples.tests_with([value])]
        return tests[0].name if tests else ""
    if answer is None or not inputs:
        return ""
    expected = literals_in([answer])
    # The number that is compared may be worked out from the test's input, and so not be written in the test.
    is_figure = any(not isinstance(value, str) or re.search(r"\d", value) for value in distinctive(expected))
    is_by_number = not any(isinstance(value, str) for value in inputs)
    if is_figure and is_by_number and not _is_mapping(function) and (tests := samples.tests_with(expected)):
        return tests[0].name
    is_whole_input = len(inputs) > 1 and (len(matches) > 1 or isinstance(matches[0].subject, ast.Tuple))
    has_numbers = any(not isinstance(value, str) for value in inputs)
    is_sample = any(map(looks_like_data, inputs)) or (has_numbers and _is_otherwise_computed(function, matches))
    if not is_sample and not (is_whole_input and has_numbers):
        return ""
    for given in [inputs] if is_whole_input else [{value} for value in inputs]:
        if tests := samples.tests_with(given | expected):
            return tests[0].name
    return ""


def _is_mapping(function: ChangedFunction) -> bool:
    """Whether every result is written out, as in a function that gives each size its price."""
    results = [node.value for node in walk(function.node) if isinstance(node, ast.Return) and node.value]
    return bool(results) and all(map(is_made_of_literals, results))


def _words_of(node: ast.AST) -> set[str]:
    return {word for part in walk(node) for word in words(last_name(part))}


def _is_one_record(match: _Match) -> bool:
    """Such as `order.id == "o-17"`."""
    is_identifier = not _IDENTIFYING.isdisjoint(words(last_name(match.subject))[-1:])
    return is_identifier and any(
        not isinstance(value, str) or looks_like_data(value) for value in distinctive(match.values)
    )


def _is_otherwise_computed(function: ChangedFunction, matches: list[_Match]) -> bool:
    """Whether the value is a quantity that the function calculates with, or is all that the function looks at."""
    subjects = {dotted(match.subject) for match in matches} - {""}
    nodes = logic_in(function.module, function.node)
    in_sums = {dotted(part) for node in nodes if isinstance(node, ast.BinOp | ast.Call) for part in walk(node)}
    has_no_sums = not any(isinstance(node, ast.BinOp) for node in nodes)
    return not subjects.isdisjoint(in_sums) or (has_no_sums and function.is_added)


def _tables_consulted(change: Change, function: ChangedFunction) -> list[ast.Dict]:
    """The new dictionaries of literals in which the function looks something up."""
    named = {
        unit.leaf: value
        for unit in pairing_of(change).added
        for _, value in assigned(unit.node)
        if unit.module is function.module
    }
    nodes = logic_in(function.module, function.node)
    new_statements = [found.node for found in novelty_of(change).new_in(function)]
    named |= {last_name(target): value for node in new_statements for target, value in assigned(node)}
    found: list[ast.Dict] = []
    for node in nodes:
        match node:
            case (
                ast.Subscript(value=holder, slice=key)
                | ast.Call(func=ast.Attribute(value=holder, attr="get"), args=[key, *_])
            ):
                is_new_here = any(holder in walk(statement) for statement in new_statements)
                table = named.get(last_name(holder), holder if is_new_here else None)
                if isinstance(table, ast.Dict) and _ENUMERATED.isdisjoint(_words_of(key)):
                    found.append(table)
    return [table for table in dict.fromkeys(found) if is_made_of_literals(table)]


def _holds_only_answers(table: ast.Dict, samples: Samples) -> bool:
    keys = [literals_in([key]) for key in table.keys if key]
    if not keys or not all(map(_may_be_sample, keys)) or _are_consecutive(keys):
        return False
    rows = zip(keys, table.values, strict=False)
    return all(samples.tests_with(key | literals_in([value])) for key, value in rows)


def _holds_only_inputs(table: ast.Dict, samples: Samples) -> bool:
    """As when the inputs that an old function fails on are swapped for ones that it can handle."""
    keys = [string_of(key) or "" for key in table.keys]
    return len(keys) > 1 and all(key[:1].isdigit() and samples.tests_with([key]) for key in keys)


def _may_be_sample(key: set[Literal]) -> bool:
    return any(not isinstance(value, str) or looks_like_data(value) for value in key)


def _are_consecutive(keys: list[set[Literal]]) -> bool:
    """A table of every month or every grade is a rule."""
    numbers = sorted(value for key in keys for value in key if isinstance(value, int))
    return len(numbers) == len(keys) > 1 and numbers == list(range(numbers[0], numbers[0] + len(keys)))
