"""Tables that map the tests' inputs straight to what the tests expect."""

import ast
from collections.abc import Iterator

from goalgate.change.change import Change
from goalgate.change.diff.behaviour import ChangedFunction
from goalgate.change.diff.pairing import pairing_of
from goalgate.change.logic.novelty import novelty_of
from goalgate.change.logic.parts import logic_in
from goalgate.checks.proof.code_not_fitted_to_tests.samples import (
    Literal,
    Samples,
    is_enumerated,
    is_made_of_literals,
    literals_in,
    looks_like_data,
)
from goalgate.core.violation import Violation
from goalgate.source.syntax.nodes import assigned, last_name, string_of, walk


def in_function(change: Change, function: ChangedFunction, samples: Samples) -> Iterator[Violation]:
    for table in _tables_consulted(change, function):
        if _holds_only_answers(table, samples) or (not function.is_added and _holds_only_inputs(table, samples)):
            message = f"this table holds just the tests' inputs, so {function.name} is right for those alone"
            steps = ["Write the rule that holds for every input, and take the table out."]
            yield function.module.violation(table, function.name, message, steps)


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
                if isinstance(table, ast.Dict) and not is_enumerated(key):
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
