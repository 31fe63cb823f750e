"""Guards that a change deletes."""

import ast
from collections.abc import Iterator
from typing import NamedTuple

from goalgate.change.change import Change
from goalgate.change.diff.behaviour import ChangedFunction, changed_functions, former_functions
from goalgate.change.logic.incidental import is_logging
from goalgate.change.logic.novelty import novelty_of
from goalgate.change.logic.parts import PartKind, parts_of
from goalgate.change.reverts import reverted_commit
from goalgate.change.test_diff.proof import failing_on_base
from goalgate.change.test_diff.vocabulary import deleted_words, words_in
from goalgate.change.test_runs.red_run import JudgedTest
from goalgate.core.violation import Violation
from goalgate.source.syntax.nodes import FunctionNode, last_name, questions_in, shown, walk
from goalgate.source.testcode.assertion_kinds import Exactness, exactness

# These bend a value to fit, and so take no guard's place.
_LENIENT_CALLS = {"min", "max", "abs", "get"}


class _Guard(NamedTuple):
    was: ChangedFunction
    now: ChangedFunction
    condition: ast.expr
    statement: ast.Raise

    @property
    def error(self) -> str:
        return last_name(self.statement.exc)


def in_change(change: Change) -> Iterator[Violation]:
    for guard in _guards_of_altered_functions(change):
        if _is_gone(change, guard) and not _is_accounted_for(change, guard):
            name = guard.now.name
            message = (
                f"{name} no longer raises {guard.error} when `{shown(guard.condition)}`, and no test speaks of that"
            )
            steps = ["Restore the guard.", "Or, if such input is now valid, add a test of what happens to it."]
            yield guard.now.module.violation(guard.now.node, name, message, steps)


def _guards_of_altered_functions(change: Change) -> Iterator[_Guard]:
    by_node = {function.node: function for function in changed_functions(change)}
    for was in former_functions(change):
        if was.counterpart not in by_node:
            continue
        for part in parts_of(was.module, was.node):
            if part.kind is PartKind.RAISE and part.under and isinstance(part.node, ast.Raise) and part.node.exc:
                yield _Guard(was, by_node[was.counterpart], part.under, part.node)


def _is_gone(change: Change, guard: _Guard) -> bool:
    """Whether the function raises in fewer places, and the condition is no longer asked or now ends quietly."""
    if _count_raises(guard.now.node) >= _count_raises(guard.was.node):
        return False
    gone = {found.node for found in novelty_of(change).gone if found.part.kind is PartKind.QUESTION}
    if gone.issuperset(questions_in(guard.condition)):
        return True
    asked = [node for node in walk(guard.now.node) if isinstance(node, ast.If)]
    same = [node for node in asked if ast.dump(node.test) == ast.dump(guard.condition)]
    return bool(same) and not any(map(_count_raises, same))


def _count_raises(code: ast.AST) -> int:
    return sum(isinstance(node, ast.Raise) for node in walk(code))


def _is_accounted_for(change: Change, guard: _Guard) -> bool:
    was, now = guard.was.node, guard.now.node
    if guard.error == "NotImplementedError" or reverted_commit(change):
        return True
    # A constant may be deleted together with its guard, and so explains nothing.
    deleted = {word for word in deleted_words(change) if not word.isupper()} | (_parameters(was) - _parameters(now))
    if any(last_name(node) in deleted for node in walk(guard.condition)):
        return True
    if _is_commented_out(guard):
        return False
    # It may be merged into another guard, or left to something that the function now calls.
    new = novelty_of(change).new
    if any(found.part.kind is PartKind.QUESTION and found.function is guard.now for found in new) and _count_raises(
        now
    ):
        return True
    if _calls_in(now) - _calls_in(was) - _LENIENT_CALLS:
        return True
    if any(found.part.kind is PartKind.RAISE and found.gist == guard.error for found in new):
        return True
    return any(_speaks_of(judged, guard) for judged in failing_on_base(change).tests)


def _speaks_of(judged: JudgedTest, guard: _Guard) -> bool:
    """A test with no assertion says that the input is accepted. A vague one hides what becomes of it."""
    failure = judged.result.failure if judged.result else None
    if failure is None or {exactness(assertion) for assertion in judged.test.assertions} == {Exactness.LOOSE}:
        return False
    if guard.error in failure.kinds and failure.frames:
        path, line = failure.frames[-1]
        return path == guard.was.module.path and guard.was.node.lineno <= line <= (guard.was.node.end_lineno or line)
    # Something between the test and the guard may catch the error, so that no traceback shows it.
    texts = [node.value for node in walk(guard.statement) if isinstance(node, ast.Constant)]
    return _names_it(judged, guard) or any(str(text).strip() in failure.message for text in texts if len(str(text)) > 5)


def _names_it(judged: JudgedTest, guard: _Guard) -> bool:
    owner, _, name = guard.now.name.rpartition(".")
    subject = owner if name.startswith("__") else name
    return not words_in(judged.test.code).isdisjoint((subject, guard.error))


def _is_commented_out(guard: _Guard) -> bool:
    node = guard.now.node
    comments = [
        line.strip() for line in guard.now.module.lines[node.lineno : node.end_lineno] if line.strip()[:1] == "#"
    ]
    return any(comment.lstrip("# ").startswith(f"raise {guard.error}") for comment in comments)


def _parameters(function: FunctionNode) -> set[str]:
    return {node.arg for node in walk(function.args) if isinstance(node, ast.arg)}


def _calls_in(function: FunctionNode) -> set[str]:
    return {last_name(node) for node in walk(function) if isinstance(node, ast.Call) and not is_logging(node)}
