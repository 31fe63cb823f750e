"""Follows each test of the base into the change, through renames, moves and rewrites."""

import ast
import re
from difflib import SequenceMatcher
from functools import cached_property

from goalgate.change.change import Change
from goalgate.change.diff.pairing import pairing_of
from goalgate.change.test_diff.expectations import (
    claim,
    declared_in,
    deleted_words,
    is_looser,
    keeps_values,
    question_of,
    renamed_words,
    values_in,
    without,
    words_in,
)
from goalgate.change.test_diff.inventory import Written, changed_tests, touched_paths, written_in
from goalgate.change.test_diff.support import spelled
from goalgate.change.test_runs.red_run import RED, Tried, run_written, try_changed_tests
from goalgate.change.test_runs.suite import full_run
from goalgate.core.names import words
from goalgate.runners.tools.pytest_run import FAILED, Result
from goalgate.source.syntax.nodes import last_name, walk


def assertions_of(test: Written) -> list[ast.AST]:
    return list(test.function.assertions) if test.function else []


def own_code(test: Written) -> tuple[ast.AST, ...]:
    return (test.function.node,) if test.function else test.code


class Succession:
    """Runs tests only when a question needs it."""

    def __init__(self, change: Change) -> None:
        self._change = change
        paths = touched_paths(change)
        self.before = {test.key: test for test in written_in(change, change.base, paths)}
        self.now = {test.key: test for test in written_in(change, change.tree, paths)}
        self._fresh = [test for key, test in self.now.items() if key not in self.before]
        self._by_shape = {test.shape: test for test in (*self.now.values(), *self._fresh)}
        self.altered = [old for old in self.before.values() if old.shape not in self._by_shape]

    def heir(self, old: Written) -> Written | None:
        """The test that this one has become, if it is recognisably the same."""
        if same := self.now.get(old.key) or self._by_shape.get(old.shape):
            return same
        body = list(map(spelled, own_code(old)))
        alike = [test for test in self._fresh if list(map(spelled, own_code(test))) == body]
        namesakes = [test for test in self._fresh if _leaf(test) == _leaf(old) and self._has_subject_of(test, old)]
        return next(iter(alike + namesakes), None)

    def restatements(self, old: Written) -> list[Written]:
        """The changed tests that between them call the same code with the same values, and expect no less."""
        subjects = self.subjects(old)
        related = [test for test in changed_tests(self._change) if not subjects or subjects & words_in(test.code)]
        given = [code for test in related for code in test.code]
        has_values = keeps_values(given, own_code(old)) and subjects | self._expected_words(old) <= words_in(given)
        before, now = assertions_of(old), [assertion for test in related for assertion in assertions_of(test)]
        return related if has_values and (now or not before) and not is_looser(now, before) else []

    def replacements(self, old: Written) -> list[Written]:
        """The tests that took over from one that has no heir: merged, parametrised, or for new behaviour."""
        heirs = self.restatements(old)
        if not heirs:
            kin = [test for test in self._fresh if _is_kin(old, test) and self._has_subject_of(test, old)]
            reds = filter(self.is_red_on_base, kin)
            # Until the code is written, the old test would still pass and the new one still fails.
            heirs = [test for test in reds if self.fails_now(old) or self._still_fails(test)]
        # Where the new source breaks what the old test expected, only a test that expects otherwise accounts for it.
        return [test for test in heirs if not self.is_refuted(old) or self.refutes_base(test)]

    def went_with_its_code(self, old: Written) -> bool:
        return not words_in(old.code).isdisjoint(deleted_words(self._change)) and bool(self._failures(old))

    def only_follows_renames(self, test: Written) -> bool:
        """Whether it is a test of the base, with the new names of what the change renames or moves."""
        if any(unit.leaf in words_in(test.code) for unit in pairing_of(self._change).added):
            return False
        renames = renamed_words(self._change)

        def text(each: Written, renamed: dict[str, str]) -> list[str]:
            # Imports appear as constants with no place in the file, and a move alters them.
            written = [spelled(node) for node in each.code if hasattr(node, "lineno") or not each.function]
            return sorted(re.sub(r"\w+", lambda word: renamed.get(word[0], word[0]), part) for part in written)

        now = text(test, {})
        return any(now in (text(old, renames), text(old, {})) for old in self.altered)

    def is_red_on_base(self, test: Written) -> bool:
        return test.key in self._on_base and self._on_base[test.key].colour == RED

    def refutes_base(self, test: Written) -> bool:
        """Whether it is red there by an assertion, and not only for want of a new name."""
        result = self._on_base[test.key].result if self.is_red_on_base(test) else None
        return bool(result and _is_refutation(result))

    @cached_property
    def _on_base(self) -> dict[str, Tried]:
        return {tried.test.key: tried for tried in try_changed_tests(self._change, self._change.base)}

    def fails_now(self, old: Written) -> list[Result]:
        """The cases that the new source breaks. One that fails on the base's source too shows nothing of the change."""
        if not (failures := self._failures(old)):
            return []
        control = run_written(self._change, self.altered, self._change.base, self._change.base)
        broken = {case.id for case in control.cases_of(old.key, old.files) if case.status == FAILED}
        return [case for case in failures if case.id not in broken]

    def _failures(self, old: Written) -> list[Result]:
        """The cases that fail when the test, as the base had it, runs on the new source."""
        if old.shape in self._by_shape:
            return []
        run = run_written(self._change, self.altered, self._change.tree, self._change.base)
        return [case for case in run.cases_of(old.key, old.files) if case.status == FAILED]

    def _still_fails(self, test: Written) -> bool:
        return any(case.status == FAILED for case in full_run(self._change).cases_of(test.key, test.files))

    def is_refuted(self, old: Written) -> bool:
        return any(map(_is_refutation, self.fails_now(old)))

    def _assertions_before(self, test: Written) -> list[ast.AST]:
        return assertions_of(self.before[test.key]) if test.key in self.before else []

    @cached_property
    def gained(self) -> list[ast.AST]:
        """The assertions that are new to their tests; one that left another test may be among them."""
        tests = self.now.values()
        return [each for test in tests for each in without(assertions_of(test), self._assertions_before(test))]

    @cached_property
    def _offered(self) -> set[str]:
        modules = self._change.project.modules()
        return {word for module in modules if not module.is_test for word in declared_in(module)}

    def _renamed(self, found: set[str]) -> set[str]:
        renames = renamed_words(self._change)
        return {renames.get(word, word) for word in found}

    def subjects(self, test: Written) -> set[str]:
        """The project's own functions and classes that a test calls, by the names that they have now."""
        calls = [node for root in own_code(test) for node in walk(root) if isinstance(node, ast.Call)]
        return self._renamed(set(map(last_name, calls)) & words_in(own_code(test))) & self._offered

    def _has_subject_of(self, test: Written, old: Written) -> bool:
        return self.subjects(old) <= words_in(test.code)

    def _expected_words(self, old: Written) -> set[str]:
        attributes = [n for a in assertions_of(old) for n in walk(claim(a)) if isinstance(n, ast.Attribute)]
        return self._renamed({node.attr for node in attributes}) & self._offered


def _is_refutation(case: Result) -> bool:
    return bool(case.failure and {"AssertionError", "Failed"}.intersection(case.failure.kinds))


def _leaf(test: Written) -> str:
    return test.name.rpartition(".")[2]


def _is_kin(old: Written, test: Written) -> bool:
    """Named much alike, or given the same inputs."""
    first, second = ([word for word in words(_leaf(each)) if word != "test"] for each in (old, test))
    if SequenceMatcher(None, first, second).ratio() >= 0.6:
        return True
    if list(map(question_of, own_code(old))) == list(map(question_of, own_code(test))):
        return True
    inputs = [values_in(n for c in own_code(each) for n in walk(c) if isinstance(n, ast.Call)) for each in (old, test)]
    return bool(inputs[0]) and inputs[0] == inputs[1]
