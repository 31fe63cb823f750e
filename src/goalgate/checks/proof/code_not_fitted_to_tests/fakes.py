"""Behaviour that a change gives to a fake in the tests, and to no real class."""

import ast
from collections.abc import Iterator

from goalgate.change.change import Change
from goalgate.change.diff.before import project_before
from goalgate.change.test_diff.inventory import edited_paths
from goalgate.core.violation import Violation
from goalgate.source.architecture.roles import is_interface
from goalgate.source.module import Module
from goalgate.source.semantics.symbols import Class, classes_of, resolve
from goalgate.source.syntax.nodes import FunctionNode, definitions_in, dotted, last_name, parameters_of, walk


def in_change(change: Change) -> Iterator[Violation]:
    project, before = change.project, project_before(change)
    for path in sorted(edited_paths(change) & project.files.keys() & before.files.keys()):
        module = project.module(path)
        if not module.is_test:
            continue
        old = dict(definitions_in(before.module(path).tree.body))
        for name, method in definitions_in(module.tree.body):
            if isinstance(method, FunctionNode) and "." in name and name in old:
                yield from _new_refusals(change, module, name, method, old[name])


def _new_refusals(change: Change, module: Module, name: str, method: FunctionNode, was: ast.AST) -> Iterator[Violation]:
    raised_before = {last_name(node.exc) for node in walk(was) if isinstance(node, ast.Raise)}
    for statement in _refusals_of_input(method):
        error = resolve(module, getattr(statement.exc, "func", statement.exc))
        if not isinstance(error, Class) or not error.module.is_production or error.name in raised_before:
            continue
        real = _real_classes_with(change, method.name)
        if real and not any(error.name.encode() in each.module.source for each in real):
            message = f"the fake {name} now raises {error.name}, and the real {real[0].name}.{method.name} never does"
            steps = [f"Put that rule in the code that ships, such as {real[0].qualified} or its caller, and test that."]
            yield module.violation(statement, name, message, steps)


def _refusals_of_input(method: FunctionNode) -> list[ast.Raise]:
    """Those that depend on what it is given and keeps. One that a test switches on only stands for an outage."""
    given = {argument.arg for argument, _ in parameters_of(method)} - {"self"}
    written = {dotted(node.value) for node in walk(method) if isinstance(node, ast.Subscript)}
    written |= {dotted(node.func).rpartition(".")[0] for node in walk(method) if isinstance(node, ast.Call)}
    found = []
    for branch in walk(method):
        if isinstance(branch, ast.If) and isinstance(branch.body[-1], ast.Raise):
            asked = {dotted(node) for node in walk(branch.test)}
            switches = {name for name in asked if name.startswith("self.")} - written
            if not given.isdisjoint(asked) and not switches:
                found.append(branch.body[-1])
    return found


def _real_classes_with(change: Change, method: str) -> list[Class]:
    modules = [each for each in change.project.modules() if each.is_production and method.encode() in each.source]
    classes = [subject for module in modules for subject in classes_of(module) if method in subject.facts.methods]
    return [subject for subject in classes if not is_interface(subject) and not subject.module.is_inner]
