"""The part of `tests-not-weakened` that compares what a test asserts with what it used to."""

import ast
from collections.abc import Iterable, Iterator, Sequence

from goalgate.change.change import Change
from goalgate.change.test_diff.expectations import (
    avoidable,
    claim,
    deleted_words,
    escapes,
    is_looser,
    keeps_values,
    patched_in,
    without,
    words_in,
)
from goalgate.change.test_diff.inventory import Written, changed_tests, written_in
from goalgate.change.test_diff.lost_tests import Succession, assertions_of
from goalgate.change.test_diff.support import spelled
from goalgate.change.test_runs.red_run import RedRun
from goalgate.checks.proof.run_findings import at_test
from goalgate.core.violation import Severity, Violation
from goalgate.source.module import Module
from goalgate.source.semantics.symbols import Function, resolve
from goalgate.source.syntax.nodes import FunctionNode, definitions_in, dotted, last_name
from goalgate.source.testcode.assertions import Assertions, sounds_like_assertion
from goalgate.source.testcode.tests import tests_in

_DELIBERATE = (
    "If the behaviour is meant to change, expect the new behaviour exactly, so that the test fails on the base."
)


def since_base(change: Change, succession: Succession) -> Iterator[Violation]:
    for old in succession.altered:
        test = succession.heir(old)
        if not (test and test.function and old.function):
            continue
        before, now = assertions_of(old), assertions_of(test)
        gained = without(now, before)
        moved = without(succession.gained, gained)
        lost = _still_meaningful(change, without(before, now + moved)) if now else before
        loss = _loss(test, lost, gained) or _detachment(succession, old, test) or _evasion(old, test)
        if change.intent.is_refactor and succession.is_refuted(old) and not succession.went_with_its_code(old):
            message = f"what {test.name} expected on the base no longer holds, so this change is no refactor"
            steps = ["Restore the test, and fix the code.", "If behaviour is meant to change, use the `tdd` workflow."]
            yield at_test(change, test, message, steps)
        elif loss and not _is_deliberate(succession, old, test, gained):
            yield _violation(change, test, loss, lost, "the base")
        elif succession.is_refuted(old) and not succession.is_red_on_base(test):
            yield from _bent(change, succession, test, old.function.node, test.function.node, bool(lost))


def _still_meaningful(change: Change, assertions: Iterable[ast.AST]) -> list[ast.AST]:
    """Not those about something that the change deletes."""
    return [each for each in assertions if words_in([claim(each)]).isdisjoint(deleted_words(change))]


def _is_deliberate(succession: Succession, old: Written, test: Written, gained: Sequence[ast.AST]) -> bool:
    """The behaviour changed, and the test with it. Failing for want of a new name excuses no dropped assertion."""
    is_red = succession.is_red_on_base(test) if gained else succession.refutes_base(test)
    return is_red and bool(succession.fails_now(old))


def _bent(
    change: Change, succession: Succession, test: Written, was: FunctionNode, now: FunctionNode, has_lost: bool
) -> Iterator[Violation]:
    """Where another test shows that behaviour is meant to change, new inputs may keep this one on what stays."""
    is_evasive = escapes(now) > escapes(was) or (has_lost and spelled(was, False) != spelled(now, False))
    is_honest = not is_evasive and any(map(succession.refutes_base, changed_tests(change)))
    if not is_honest or spelled(was) != spelled(now):
        message = f"{test.name} failed on the new code, and was rewritten to pass on both the old and the new"
        steps = ["Restore the test and its fixtures, and fix the code.", _DELIBERATE]
        yield at_test(change, test, message, steps, Severity.WARNING if is_honest else Severity.ERROR)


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
            if loss := _loss(test, lost, without(assertions_of(test), assertions_of(old))) or _evasion(old, test):
                yield _violation(change, test, loss, lost, "the red run")


def _loss(test: Written, lost: Sequence[ast.AST], gained: Sequence[ast.AST]) -> str:
    if not lost:
        return ""
    # Several assertions may be merged into one, or moved into a helper, that expects the same values.
    if not gained or (len(gained) < len(lost) and not keeps_values(test.code, map(claim, lost))):
        return "has been stripped of assertions"
    return "asserts less exactly" if is_looser(gained, lost) else ""


def _evasion(old: Written, test: Written) -> str:
    if not (old.function and test.function):
        return ""
    before, now = assertions_of(old), assertions_of(test)
    doubtful = avoidable(test.function.node, now)
    unrepeated = without(without(before, avoidable(old.function.node, before)), without(now, doubtful))
    return "asserts only on a condition" if without(unrepeated, doubtful) != unrepeated else ""


def _detachment(succession: Succession, old: Written, test: Written) -> str:
    if (subjects := succession.subjects(old)) and subjects <= patched_in(test.code) - patched_in(old.code):
        return f"replaces {min(subjects)}, which it is there to test"
    return "no longer runs any of the project's code" if words_in(old.code) and not words_in(test.code) else ""


def _violation(change: Change, test: Written, loss: str, lost: Sequence[ast.AST], since: str) -> Violation:
    steps = [f"Restore `{ast.unparse(assertion).splitlines()[0][:160]}`, and make it hold." for assertion in lost[:3]]
    steps = steps or [f"Put {test.name} back as it was, and make it pass."]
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
                if name in before and (lost := _lost_by_helper(change, module, before[name], node)):
                    steps = [f"Restore `{ast.unparse(lost[0])[:160]}`, and make it hold."]
                    message = f"since the base, {name} asserts less for the tests that use it"
                    yield module.violation(node, name, message, steps)


def _lost_by_helper(change: Change, module: Module, was: FunctionNode, now: FunctionNode) -> list[ast.AST]:
    old, new = Assertions(was), Assertions(now)
    lost = _still_meaningful(change, without([a for a in old.effective if isinstance(a, ast.Assert)], new.effective))
    if gained := without(new.effective, old.effective):
        return lost if is_looser(gained, lost) else []
    for call in without([call for call, futile in new.calls if not futile], [call for call, _ in old.calls]):
        callee = resolve(module, dotted(getattr(call, "func", None)))
        if sounds_like_assertion(last_name(call)) or (isinstance(callee, Function) and callee.module.is_test):
            return []
    return lost


def _helpers(module: Module) -> dict[str, FunctionNode]:
    tests = {test.name for test in tests_in(module)}
    # Step functions are often all named `_`, and told apart by their decorators.
    return {
        " ".join([name, *map(ast.unparse, node.decorator_list[: name == "_"])]): node
        for name, node in definitions_in(module.tree.body)
        if isinstance(node, FunctionNode) and name not in tests
    }
