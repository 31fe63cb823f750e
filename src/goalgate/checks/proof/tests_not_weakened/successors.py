"""Follows each test of the base into the change, through renames, moves and rewrites."""

import ast
from difflib import SequenceMatcher
from functools import cached_property

from goalgate.change.diff.behaviour import behaviour_changed
from goalgate.change.diff.normal_form import normalised_text
from goalgate.change.reverts import reverted_commit
from goalgate.change.test_diff.inventory import WrittenTest, changed_tests
from goalgate.change.test_diff.suite_diff import SuiteDiff, is_assertion_failure
from goalgate.change.test_diff.vocabulary import deleted_words, nodes_in, words_in
from goalgate.change.test_runs.full_run import full_run
from goalgate.change.test_runs.red_run import run_written
from goalgate.checks.proof.tests_not_weakened.comparing import (
    is_looser,
    keeps_values,
    values_in,
    without,
    without_expected_values,
)
from goalgate.checks.proof.tests_not_weakened.removals import tests_of_removed_code
from goalgate.core.names import words
from goalgate.runners.tools.pytest_run import FAILED, Result
from goalgate.source.syntax.nodes import FunctionNode, last_name
from goalgate.source.testcode.assertion_kinds import claim

_SIMILAR_NAME_RATIO = 0.6


class Successors(SuiteDiff):
    def successor_of(self, old: WrittenTest) -> WrittenTest | None:
        """The test that this one has become, if it is recognisably the same."""
        if same := self.now.get(old.key) or self.now_by_shape.get(old.shape):
            return same
        body = list(map(normalised_text, old.own_code))
        for test in self.added:
            if list(map(normalised_text, test.own_code)) == body:
                return test
        for test in self.added:
            if test.short_name == old.short_name and self._has_subjects_of(test, old):
                return test
        form = [normalised_text(code, False) for code in old.own_code]
        for test in self.added:
            # Renamed for another input, while the code that it tests stays as it was.
            if _has_like_name(old, test) and [normalised_text(code, False) for code in test.own_code] == form:
                return None if behaviour_changed(self._change) else test
        return None

    def restatements(self, old: WrittenTest) -> list[WrittenTest]:
        """The changed tests that between them call the same code with the same values, and expect no less."""
        subjects = self.subjects(old)
        related = [test for test in changed_tests(self._change) if not subjects or subjects & words_in(test.code)]
        code = [node for test in related for node in test.code]
        if not keeps_values(code, old.own_code) or not subjects | self._asserted_attributes(old) <= words_in(code):
            return []
        assertions = [assertion for test in related for assertion in test.assertions]
        asserts_less = (old.assertions and not assertions) or is_looser(assertions, old.assertions)
        return [] if asserts_less else related

    def replacements(self, old: WrittenTest) -> list[WrittenTest]:
        """The tests that took over from one that has no successor: merged, parametrised, or for new behaviour."""
        found = self.restatements(old) or [test for test in self.added if self._expects_new_behaviour(test, old)]
        # Where the new source breaks what the old test expected, only a test that expects otherwise accounts for it.
        if found and self.is_contradicted(old):
            return [test for test in found if self.contradicts_base(test)]
        return found

    def _expects_new_behaviour(self, test: WrittenTest, old: WrittenTest) -> bool:
        """Whether it tests what the old test did, and expects what only the change provides."""
        if not (_is_similar(old, test) and self._has_subjects_of(test, old) and self.fails_on_base(test)):
            return False
        # Until the code is written, the old test would still pass and the new one still fails.
        return bool(self.broken_cases(old)) or self._still_fails(test)

    def went_with_its_code(self, old: WrittenTest) -> bool:
        # A fake or a plugin in the tests uses a hook by defining it.
        hooks = {node.name for node in nodes_in(old.code) if isinstance(node, FunctionNode)}
        uses_deleted_code = not deleted_words(self._change).isdisjoint(words_in(old.code) | hooks)
        if uses_deleted_code and self._failures_on_new_source(old):
            return True
        if reverted_commit(self._change):
            return True
        return bool(self.broken_cases(old)) and old.key in tests_of_removed_code(self._change, self.altered)

    def broken_cases(self, old: WrittenTest) -> list[Result]:
        """The cases that the new source breaks. One that fails on the base's source too shows nothing of the change."""
        failures = self._failures_on_new_source(old)
        if not failures:
            return []
        failed_already = {case.id for case in self._failures_on(self._change.base, old)}
        return [case for case in failures if case.id not in failed_already]

    def failed_already(self, old: WrittenTest) -> bool:
        """Whether it fails on the base as the base has it, and on the new source too."""
        return bool(self._failures_on_new_source(old)) and not self.broken_cases(old)

    def showed_a_fault(self, old: WrittenTest) -> bool:
        """Whether the new source fails it by an assertion or an error of its own, and not the test by being stale."""
        return any(map(self.is_about_behaviour, self._failures_on_new_source(old)))

    def passes_now(self, test: WrittenTest) -> bool:
        return not self._still_fails(test)

    def fails_an_assertion_now(self, old: WrittenTest) -> bool:
        """On the new source, whatever it did on the base's."""
        return any(map(is_assertion_failure, self._failures_on_new_source(old)))

    def is_contradicted(self, old: WrittenTest) -> bool:
        """Whether the new source breaks one of its assertions."""
        return any(map(is_assertion_failure, self.broken_cases(old)))

    @cached_property
    def gained_assertions(self) -> list[ast.AST]:
        """The assertions that are new to their tests; one that left another test may be among them."""
        gained = []
        for test in self.now.values():
            old = self.before.get(test.key)
            gained += without(test.assertions, old.assertions if old else [])
        return gained

    def _failures_on_new_source(self, old: WrittenTest) -> list[Result]:
        is_unaltered = old.shape in self.now_by_shape
        return [] if is_unaltered else self._failures_on(self._change.tree, old)

    def _failures_on(self, source: str, old: WrittenTest) -> list[Result]:
        """The cases that fail when the test, as the base had it, runs on the source of that tree."""
        run = run_written(self._change, self.altered, source, self._change.base)
        return [case for case in run.cases_of(old.key, old.files) if case.status == FAILED]

    def _still_fails(self, test: WrittenTest) -> bool:
        return any(case.status == FAILED for case in full_run(self._change).cases_of(test.key, test.files))

    def _has_subjects_of(self, test: WrittenTest, old: WrittenTest) -> bool:
        return self.subjects(old) <= words_in(test.code)

    def _asserted_attributes(self, old: WrittenTest) -> set[str]:
        nodes = nodes_in(map(claim, old.assertions))
        return self.in_source_now({node.attr for node in nodes if isinstance(node, ast.Attribute)})


def _is_similar(old: WrittenTest, new: WrittenTest) -> bool:
    """Named much alike, or given the same inputs."""
    if _has_like_name(old, new):
        return True
    if list(map(without_expected_values, old.own_code)) == list(map(without_expected_values, new.own_code)):
        return True
    inputs = _inputs(old)
    return bool(inputs) and inputs == _inputs(new)


def _has_like_name(old: WrittenTest, new: WrittenTest) -> bool:
    return SequenceMatcher(None, _name_words(old), _name_words(new)).ratio() >= _SIMILAR_NAME_RATIO


def _name_words(test: WrittenTest) -> list[str]:
    return [word for word in words(test.short_name) if word != "test"]


def _inputs(test: WrittenTest) -> set[str]:
    calls = [node for node in nodes_in(test.own_code) if isinstance(node, ast.Call)]
    return values_in(call for call in calls if last_name(call) not in ("raises", "warns", "approx"))
