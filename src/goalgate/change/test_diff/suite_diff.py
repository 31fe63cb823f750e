"""The tests that a change touches, as the base has them and as they are now."""

import ast
import re
from collections.abc import Mapping
from functools import cached_property

from goalgate.change.change import Change
from goalgate.change.diff.normal_form import normalised_text
from goalgate.change.diff.pairing import pairing_of
from goalgate.change.test_diff.inventory import WrittenTest, touched_paths, written_in
from goalgate.change.test_diff.vocabulary import declared_in, renamed_words, words_in
from goalgate.change.test_runs.red_run import JudgedTest, Status, judge_changed_tests
from goalgate.runners.tools.pytest_run import Result
from goalgate.source.syntax.nodes import last_name, walk

# How a test fails on code that has other names or signatures than it expects.
_OF_ANOTHER_SHAPE = frozenset(("AttributeError", "ImportError", "NameError", "TypeError", "NotImplementedError"))


class SuiteDiff:
    """Runs tests only when a question needs it."""

    def __init__(self, change: Change) -> None:
        self._change = change
        paths = touched_paths(change)
        self.before = {test.key: test for test in written_in(change, change.base, paths)}
        self.now = {test.key: test for test in written_in(change, change.tree, paths)}
        self.added = [test for key, test in self.now.items() if key not in self.before]
        # Of two tests with the same shape, the added one is likelier to be a moved one.
        self.now_by_shape = {test.shape: test for test in (*self.now.values(), *self.added)}
        # The base's tests that were edited or removed, and not merely renamed or moved.
        self.altered = [old for old in self.before.values() if old.shape not in self.now_by_shape]

    def fails_on_base(self, test: WrittenTest) -> bool:
        """Whether a changed test fails on the base's source, for a right reason."""
        return test.key in self._on_base and self._on_base[test.key].status is Status.FAILS

    def contradicts_base(self, test: WrittenTest) -> bool:
        """Whether it fails there by an assertion or an error of the project's, and not for want of a new name."""
        if not self.fails_on_base(test):
            return False
        result = self._on_base[test.key].result
        return result is not None and self.is_about_behaviour(result)

    def is_about_behaviour(self, case: Result) -> bool:
        """Whether a case fails by an assertion, or by an error that the project's code raises."""
        if is_assertion_failure(case):
            return True
        if case.failure is None or not case.failure.frames or not _OF_ANOTHER_SHAPE.isdisjoint(case.failure.kinds):
            return False
        path, _ = case.failure.frames[-1]
        return self._change.project.layout.is_production(path)

    @cached_property
    def _on_base(self) -> dict[str, JudgedTest]:
        return {judged.test.key: judged for judged in judge_changed_tests(self._change, self._change.base)}

    def only_follows_renames(self, test: WrittenTest) -> bool:
        """Whether it is a test of the base, with the new names of what the change renames or moves."""
        if any(unit.leaf in words_in(test.code) for unit in pairing_of(self._change).added):
            return False
        renames = renamed_words(self._change)
        now = _text_of(test, {})
        return any(now in (_text_of(old, renames), _text_of(old, {})) for old in self.altered)

    def subjects(self, test: WrittenTest) -> set[str]:
        """The project's own functions and classes that a test calls, by the names that they have now."""
        nodes = [node for root in test.own_code for node in walk(root)]
        called = {last_name(node) for node in nodes if isinstance(node, ast.Call)}
        return self.in_source_now(called & words_in(test.own_code))

    def in_source_now(self, old_words: set[str]) -> set[str]:
        """Those that the source still declares, by the names that they have now."""
        renames = renamed_words(self._change)
        return {renames.get(word, word) for word in old_words} & self._declared

    @cached_property
    def _declared(self) -> set[str]:
        modules = [module for module in self._change.project.modules() if not module.is_test]
        return {word for module in modules for word in declared_in(module)}


def is_assertion_failure(case: Result) -> bool:
    return case.failure is not None and not {"AssertionError", "Failed"}.isdisjoint(case.failure.kinds)


def with_renames(text: str, renames: Mapping[str, str]) -> str:
    return re.sub(r"\w+", lambda word: renames.get(word.group(), word.group()), text)


def _text_of(test: WrittenTest, renames: Mapping[str, str]) -> list[str]:
    # Imports appear as constants with no place in the file, and a move alters them.
    written = [node for node in test.code if hasattr(node, "lineno") or not test.function]
    return sorted(with_renames(normalised_text(node), renames) for node in written)
