"""The part of `tests-not-weakened` that compares what a test asserts with what it used to."""

import ast
from collections.abc import Iterator, Sequence

from goalgate.change.change import Change
from goalgate.change.expectations import claim, deleted_words, escapes, is_looser, values_in, without, words_in
from goalgate.change.inventory import Written, written_in
from goalgate.change.lost_tests import Succession, assertions_of
from goalgate.change.support import spelled
from goalgate.change.trial import RedRun
from goalgate.checks.run_findings import at_test
from goalgate.core.violation import ERROR, WARNING, Violation
from goalgate.source.assertions import Assertions
from goalgate.source.module import Module
from goalgate.source.syntax import FunctionNode, definitions_in, last_name
from goalgate.source.testcode import tests_in

_DELIBERATE = (
    "If the behaviour is meant to change, expect the new behaviour exactly, so that the test fails on the base."
)


def since_base(change: Change, succession: Succession) -> Iterator[Violation]:
    for old in succession.altered:
        test = succession.heir(old)
        if not (test and test.function and old.function):
            continue
        gained = without(assertions_of(test), assertions_of(old))
        lost = without(without(assertions_of(old), assertions_of(test)), without(succession.gained, gained))
        lost = [each for each in lost if words_in([claim(each)]).isdisjoint(deleted_words(change))]
        loss = _loss(test, lost or assertions_of(old) * (not assertions_of(test)), gained)
        if loss and not _is_deliberate(succession, old, test, gained):
            yield _violation(change, test, loss, lost or assertions_of(old), "the base")
        elif _may_be_bent(old, test) and not succession.is_red_on_base(test):
            if succession.fails_now(old, "AssertionError") or succession.fails_now(old, "Failed"):
                # Other inputs may be an honest way to keep testing what did not change.
                only_values = spelled(old.function.node, False) == spelled(test.function.node, False)
                is_evasive = escapes(test.function.node) > escapes(old.function.node) or (lost and not only_values)
                message = f"{test.name} failed on the new code, and was rewritten to pass on both the old and the new"
                steps = ["Restore the test, and mend the code.", _DELIBERATE]
                yield at_test(change, test, message, steps, ERROR if is_evasive else WARNING)


def _may_be_bent(old: Written, test: Written) -> bool:
    return bool(old.function and test.function) and spelled(old.code[0]) != spelled(test.code[0])


def _is_deliberate(succession: Succession, old: Written, test: Written, gained: Sequence[ast.AST]) -> bool:
    """The behaviour changed, and the test with it. Failing for want of a new name excuses no dropped assertion."""
    if not assertions_of(test) or not succession.is_red_on_base(test) or not succession.fails_now(old):
        return False
    result = succession.on_base[test.key].result
    return bool(gained) or bool(result and result.failure and "AssertionError" in result.failure.kinds)


def since_red(change: Change, earlier: RedRun) -> Iterator[Violation]:
    paths, pinned = {pin.path for pin in earlier.pins}, {pin.key for pin in earlier.pins}
    if earlier.tree == change.tree:
        return
    then = {test.key: test for test in written_in(change, earlier.tree, paths)}
    now = written_in(change, change.tree, paths)
    for test in now:
        if test.key in pinned and (old := then.get(test.key)):
            moved = [each for other in now if other.key not in then for each in assertions_of(other)]
            lost = without(assertions_of(old), assertions_of(test) + moved)
            if loss := _loss(test, lost, without(assertions_of(test), assertions_of(old))):
                yield _violation(change, test, loss, lost, "the red run")


def _loss(test: Written, lost: Sequence[ast.AST], gained: Sequence[ast.AST]) -> str:
    if not lost:
        return ""
    # Several assertions may be merged into one, or moved into a helper, that expects the same values.
    if not gained or (len(gained) < len(lost) and not values_in(map(claim, lost)) <= values_in(test.code)):
        return "has been stripped of assertions"
    return "asserts less exactly" if is_looser(gained, lost) else ""


def _violation(change: Change, test: Written, loss: str, lost: Sequence[ast.AST], since: str) -> Violation:
    steps = [f"Restore `{ast.unparse(assertion).splitlines()[0][:160]}`, and make it hold." for assertion in lost[:3]]
    steps.append(_DELIBERATE if since == "the base" else "If it was mistaken, put one as exact in its place.")
    return at_test(change, test, f"since {since}, {test.name} {loss}", steps)


def in_helpers(change: Change) -> Iterator[Violation]:
    """Helpers, fixtures and Then steps assert on behalf of tests that the change need not touch."""
    project = change.project
    for edit in change.edits:
        if edit.old_path and edit.new_path in project.files and project.layout.is_test(edit.new_path):
            module = project.module(edit.new_path)
            before = _helpers(change.project_at(change.base).module(edit.old_path))
            for name, node in _helpers(module).items():
                if name in before:
                    old, new = Assertions(before[name]), Assertions(node)
                    lost, gained = without(old.effective, new.effective), without(new.effective, old.effective)
                    lost = [each for each in lost if isinstance(each, ast.Assert)]
                    lost = [each for each in lost if words_in([claim(each)]).isdisjoint(deleted_words(change))]
                    delegates = {last_name(call) for call, _ in new.calls} - {last_name(call) for call, _ in old.calls}
                    if lost and (is_looser(gained, lost) if gained else not delegates):
                        steps = [f"Restore `{ast.unparse(lost[0])[:160]}`, and make it hold."]
                        message = f"since the base, {name} asserts less for the tests that use it"
                        yield module.violation(node, name, message, steps)


def _helpers(module: Module) -> dict[str, FunctionNode]:
    tests = {test.name for test in tests_in(module)}
    # Step functions are often all named `_`, and told apart by their decorators.
    return {
        " ".join([name, *map(ast.unparse, node.decorator_list[: name == "_"])]): node
        for name, node in definitions_in(module.tree.body)
        if isinstance(node, FunctionNode) and name not in tests
    }
