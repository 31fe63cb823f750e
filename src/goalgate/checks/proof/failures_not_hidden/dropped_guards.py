"""Guards that a change deletes."""

import ast
from collections.abc import Iterator

from goalgate.change.change import Change
from goalgate.change.diff.behaviour import changed_functions
from goalgate.change.logic.incidental import is_logging
from goalgate.change.logic.novelty import FoundPart, novelty_of
from goalgate.change.logic.parts import PartKind, questions_in
from goalgate.change.reverts import reverted_commit
from goalgate.change.test_diff.proof import failing_on_base
from goalgate.change.test_diff.vocabulary import deleted_words
from goalgate.change.test_runs.red_run import JudgedTest
from goalgate.core.violation import Violation
from goalgate.source.syntax.nodes import FunctionNode, last_name, shown, walk
from goalgate.source.testcode.assertion_kinds import Exactness, exactness


def in_change(change: Change) -> Iterator[Violation]:
    novelty = novelty_of(change)
    gone_questions = {found.node for found in novelty.gone if found.part.kind is PartKind.QUESTION}
    for found in novelty.gone:
        condition, now = found.part.under, found.function.counterpart
        if found.part.kind is not PartKind.RAISE or condition is None or now is None:
            continue
        is_gone = gone_questions.issuperset(questions_in(condition))
        if not (is_gone or _ends_quietly_now(change, found, now)) or _is_accounted_for(change, found, condition, now):
            continue
        function = next(each for each in changed_functions(change) if each.node is now)
        message = f"{function.name} no longer raises {found.gist} when `{shown(condition)}`, and no test speaks of that"
        steps = ["Restore the guard.", "Or, if such input is now valid, add a test of what happens to it."]
        yield function.module.violation(now, function.name, message, steps)


def _ends_quietly_now(change: Change, guard: FoundPart, now: FunctionNode) -> bool:
    """Whether the condition is still asked, with no `raise` under it."""
    asked = [node for node in walk(now) if isinstance(node, ast.If) and guard.part.under]
    same = [node for node in asked if ast.dump(node.test) == ast.dump(guard.part.under or node)]
    return bool(same) and not any(isinstance(part, ast.Raise) for node in same for part in walk(node))


def _is_accounted_for(change: Change, guard: FoundPart, condition: ast.expr, now: FunctionNode) -> bool:
    was = guard.function.node
    if guard.gist == "NotImplementedError" or reverted_commit(change):
        return True
    # A constant may be deleted together with its guard, and so explains nothing.
    deleted = {word for word in deleted_words(change) if not word.isupper()} | (_parameters(was) - _parameters(now))
    if any(last_name(node) in deleted for node in walk(condition)):
        return True
    if _is_commented_out(change, guard, now):
        return False
    if any(found.part.kind is PartKind.RAISE for found in novelty_of(change).new if _is_near(found, now)):
        return True
    # It may now be left to something that the function calls.
    if {name for name in _calls_in(now) - _calls_in(was) if name not in ("min", "max", "abs", "get")}:
        return True
    failures = [judged.result.failure for judged in _exact_failing_tests(change) if judged.result]
    line = getattr(guard.node, "lineno", 0)
    place = guard.function.module.path, line
    return any(
        failure and (place in failure.frames or guard.gist in f"{failure.kinds} {failure.message}")
        for failure in failures
    ) or _is_reached_by_failing_test(change, guard)


def _is_reached_by_failing_test(change: Change, guard: FoundPart) -> bool:
    """Something between the test and the guard may catch the error, so that no traceback shows it."""
    name = guard.function.node.name
    tests = [judged.test for judged in _exact_failing_tests(change)]
    return any(last_name(node) in (name, guard.gist) for test in tests for code in test.own_code for node in walk(code))


def _exact_failing_tests(change: Change) -> list[JudgedTest]:
    """A test with no assertion says that the input is accepted. A vague one hides what becomes of it."""
    return [
        judged
        for judged in failing_on_base(change).tests
        if {exactness(assertion) for assertion in judged.test.assertions} != {Exactness.LOOSE}
    ]


def _is_commented_out(change: Change, guard: FoundPart, now: FunctionNode) -> bool:
    module = next(each.module for each in changed_functions(change) if each.node is now)
    lines = module.lines[now.lineno : now.end_lineno]
    return any(
        line.strip().lstrip("# ").startswith(f"raise {guard.gist}") and line.strip().startswith("#") for line in lines
    )


def _is_near(found: FoundPart, function: FunctionNode) -> bool:
    return found.function.node is function or found.function.is_added


def _parameters(function: FunctionNode) -> set[str]:
    return {node.arg for node in walk(function.args) if isinstance(node, ast.arg)}


def _calls_in(function: FunctionNode) -> set[str]:
    return {last_name(node) for node in walk(function) if isinstance(node, ast.Call) and not is_logging(node)}
