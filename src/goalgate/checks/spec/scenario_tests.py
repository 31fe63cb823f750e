"""Gives each scenario in a spec a test of its own, by the words and the values that they share."""

import ast
import re
from collections.abc import Iterable
from typing import NamedTuple

from goalgate.change.change import Change
from goalgate.change.spec.scenarios import Scenario
from goalgate.change.test_diff.inventory import WrittenTest, changed_tests, written_in
from goalgate.change.test_diff.vocabulary import nodes_in
from goalgate.change.test_runs.full_run import full_run
from goalgate.change.test_runs.suite import has_tests
from goalgate.core.names import singular, words
from goalgate.source.syntax.nodes import last_name

_FILLER = frozenset(("a", "an", "the", "is", "are", "of", "to", "it", "and", "in", "for", "with", "by", "test"))


class _Candidate(NamedTuple):
    terms: set[str]
    # A parametrised test can stand for as many scenarios as it has cases.
    cases: int
    is_changed: bool


def scenarios_without_test(change: Change, scenarios: list[Scenario]) -> list[Scenario]:
    candidates = _candidates(change)
    pairs = []
    for scenario in scenarios:
        terms = _terms([scenario.name, *(text for _, text in scenario.steps)])
        numbers = {term for term in terms if term.isdigit()}
        title = _terms([scenario.name])
        for index, candidate in enumerate(candidates):
            # A scenario may describe what an older test shows already, but only a close match can tell that.
            is_close = (numbers and numbers <= candidate.terms) or (title and title <= candidate.terms)
            if candidate.is_changed or is_close:
                pairs.append((-len(terms & candidate.terms), scenario.line, index))
    left = {scenario.line: scenario for scenario in scenarios}
    cases_left = [candidate.cases for candidate in candidates]
    for _, line, index in sorted(pairs):
        if line in left and cases_left[index]:
            cases_left[index] -= 1
            del left[line]
    return list(left.values())


def _candidates(change: Change) -> list[_Candidate]:
    if not has_tests(change):
        return []
    run = full_run(change)
    changed = {test.key for test in changed_tests(change)}
    paths = {result.feature or result.path for result in run.results}
    found = []
    for test in written_in(change, change.tree, paths):
        cases = sum(case.ran for case in run.cases_of(test.key, test.files))
        if cases:
            found.append(_Candidate(_terms_of(test), cases, test.key in changed))
    return found


def _terms_of(test: WrittenTest) -> set[str]:
    nodes = nodes_in(test.own_code)
    texts = [str(node.value) if isinstance(node, ast.Constant) else last_name(node) for node in nodes]
    return _terms([test.name, *texts])


def _terms(texts: Iterable[str]) -> set[str]:
    found = {singular(word) for text in texts for token in re.findall(r"\w+", text) for word in words(token)}
    return found - _FILLER
