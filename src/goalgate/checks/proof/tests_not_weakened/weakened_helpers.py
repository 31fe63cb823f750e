"""Compares what helpers, fixtures and Then steps assert, as they do so for tests that the change need not touch."""

import ast
from collections.abc import Iterator

from goalgate.change.change import Change
from goalgate.checks.proof.tests_not_weakened.comparing import is_looser, still_meaningful, without
from goalgate.core.violation import Violation
from goalgate.source.module import Module
from goalgate.source.semantics.symbols import Function, resolve
from goalgate.source.syntax.nodes import FunctionNode, definitions_in, dotted, last_name
from goalgate.source.testcode.assertion_kinds import sounds_like_assertion
from goalgate.source.testcode.assertions import Assertions
from goalgate.source.testcode.discovery import tests_in


def since_base(change: Change) -> Iterator[Violation]:
    project = change.project
    for edit in change.edits:
        if not (edit.old_path and edit.new_path in project.files and project.layout.is_test(edit.new_path)):
            continue
        module = project.module(edit.new_path)
        before = _helpers(change.project_at(change.base).module(edit.old_path))
        for name, node in _helpers(module).items():
            if name in before and (lost := _lost_assertions(change, module, before[name], node)):
                steps = [f"Restore `{ast.unparse(lost[0])[:160]}`, and make it hold."]
                message = f"since the base, {name} asserts less for the tests that use it"
                yield module.violation(node, name, message, steps)


def _helpers(module: Module) -> dict[str, FunctionNode]:
    tests = {test.name for test in tests_in(module)}
    helpers = {}
    for name, node in definitions_in(module.tree.body):
        if not isinstance(node, FunctionNode) or name in tests:
            continue
        # Step functions are often all named `_`, and told apart by their decorators.
        if name == "_" and node.decorator_list:
            helpers[f"_ {ast.unparse(node.decorator_list[0])}"] = node
        else:
            helpers[name] = node
    return helpers


def _lost_assertions(change: Change, module: Module, was: FunctionNode, now: FunctionNode) -> list[ast.AST]:
    old, new = Assertions(was), Assertions(now)
    old_asserts = [node for node in old.effective if isinstance(node, ast.Assert)]
    lost = still_meaningful(change, without(old_asserts, new.effective))
    if gained := without(new.effective, old.effective):
        return lost if is_looser(gained, lost) else []
    calls_now = [call for call, why_ignored in new.calls if not why_ignored]
    new_calls = without(calls_now, [call for call, _ in old.calls])
    return [] if any(_may_assert(module, call) for call in new_calls) else lost


def _may_assert(module: Module, call: ast.AST) -> bool:
    callee = resolve(module, dotted(getattr(call, "func", None)))
    return sounds_like_assertion(last_name(call)) or (isinstance(callee, Function) and callee.module.is_test)
