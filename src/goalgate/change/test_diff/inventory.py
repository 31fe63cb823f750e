"""The tests that are written in a tree, and which of them a change adds or alters."""

import ast
from collections.abc import Iterable, Iterator
from contextlib import suppress
from posixpath import splitext
from typing import NamedTuple

from goalgate.change.change import Change
from goalgate.change.diff.normal_form import normalised_text
from goalgate.change.spec.scenarios import NotGherkin, parse_scenarios
from goalgate.change.test_diff.support import Support
from goalgate.core.digests import lasting_digest
from goalgate.core.files import read_text
from goalgate.source.module import Module
from goalgate.source.project import Project
from goalgate.source.semantics.hierarchy import lineage
from goalgate.source.semantics.symbols import class_nodes
from goalgate.source.syntax.nodes import FunctionNode, definitions_in, last_name, string_of, walk
from goalgate.source.testcode.discovery import Test, tests_in

_STEP_DECORATORS = ("given", "when", "then", "step")


class WrittenTest(NamedTuple):
    """A test function; a class that inherits tests; or a pytest-bdd scenario."""

    path: str
    name: str
    line: int
    # A hash that changes with the test or the test code that it uses, but not with its name, place or layout.
    shape: str
    # The files that pytest must collect to run it.
    files: tuple[str, ...]
    # The test, with the helpers, fixtures and constants that it uses.
    code: tuple[ast.AST, ...] = ()
    function: Test | None = None

    @property
    def key(self) -> str:
        return f"{self.path}::{self.name}"

    @property
    def short_name(self) -> str:
        """Without its class."""
        return self.name.rpartition(".")[2]

    @property
    def assertions(self) -> list[ast.AST]:
        return list(self.function.assertions) if self.function else []

    @property
    def own_code(self) -> tuple[ast.AST, ...]:
        return (self.function.node,) if self.function else self.code


def project_of(change: Change, tree: str) -> Project:
    return change.project if tree == change.tree else change.project_at(tree)


def written_in(change: Change, tree: str, paths: Iterable[str]) -> list[WrittenTest]:
    def read(path: str) -> list[WrittenTest]:
        return change.once(f"tests {tree} {path}", lambda: list(_read(change, project_of(change, tree), path)))

    return [test for path in sorted(set(paths)) for test in read(path)]


def edited_paths(change: Change) -> set[str]:
    """On either side of the change."""
    return ({edit.old_path for edit in change.edits} | {edit.new_path for edit in change.edits}) - {""}


def touched_paths(change: Change) -> list[str]:
    """The files whose tests may differ from the base's."""
    project = change.project
    layout = project.layout
    edited = edited_paths(change)
    paths = {path for path in edited if layout.holds_tests(path) or path.endswith(".feature")}
    if any(layout.is_test(path) for path in edited - paths):
        # Any test may use an edited helper, conftest.py or data file.
        paths.update(filter(layout.holds_tests, project.files))
    if paths and _bdd_modules(project):
        paths.update(path for path in change.repository.paths(change.tree) if path.endswith(".feature"))
    return sorted(paths)


def changed_tests(change: Change) -> list[WrittenTest]:
    """Those that are new or altered, or read test data that is. One that was only renamed or moved is neither."""

    def find() -> list[WrittenTest]:
        paths = touched_paths(change)
        old_shapes = {test.shape for test in written_in(change, change.base, paths)}
        data_names = _names_of_edited_data(change)
        now = written_in(change, change.tree, paths)
        return [test for test in now if test.shape not in old_shapes or _mentions(test, data_names)]

    return change.once("changed tests", find)


def _names_of_edited_data(change: Change) -> set[str]:
    """What a test may call an edited data file: its name, its stem, a glob, or a folder above it."""
    names: set[str] = set()
    for edit in change.edits:
        if change.project.layout.is_test(edit.path) and not edit.path.endswith(".py"):
            *folders, name = edit.path.split("/")
            stem, extension = splitext(name)
            # A top-level folder, such as `tests`, says nothing of which file is meant.
            names.update((name, stem, f"*{extension}", *folders[1:]))
    return names - {""}


def _mentions(test: WrittenTest, names: set[str]) -> bool:
    if not names:
        return False
    texts = (string_of(node) or "" for root in test.code for node in walk(root))
    return any(names.intersection(text.split("/")) for text in texts)


def _read(change: Change, project: Project, path: str) -> Iterator[WrittenTest]:
    if path.endswith(".feature"):
        yield from _scenarios(project, path)
    elif path in project.files and project.layout.holds_tests(path):
        module = project.module(path)
        known: dict[str, Support] = change.once(f"support {project.root}", dict)
        yield from _functions_and_classes(module, known.setdefault(path, Support(module, known)))


def _functions_and_classes(module: Module, support: Support) -> Iterator[WrittenTest]:
    tests = tests_in(module)
    classes = {found.name: (found, node) for found, node in class_nodes(module)}
    test_lines = {test.node.lineno for test in tests}

    def from_class(owner: str) -> list[ast.AST]:
        """What a class gives its tests."""
        if owner not in classes:
            return []
        node = classes[owner][1]
        members = [member for member in node.body if member.lineno not in test_lines]
        return [*node.decorator_list, *node.bases, *members, *from_class(owner.rpartition(".")[0])]

    def written(name: str, line: int, roots: list[ast.AST], function: Test | None) -> WrittenTest:
        code = support.code_used_by(roots)
        shape = lasting_digest(sorted(filter(None, map(normalised_text, code))))
        return WrittenTest(module.path, name, line, shape, (module.path,), tuple(code), function)

    for test in tests:
        yield written(test.name, test.node.lineno, [test.node, *from_class(test.name.rpartition(".")[0])], test)
    for name, (found, node) in classes.items():
        if any(ancestor.module.is_test for ancestor in lineage(found)[1:]):
            yield written(name, node.lineno, from_class(name), None)


def _bdd_modules(project: Project) -> list[Module]:
    return [module for module in project.modules() if module.is_test and b"pytest_bdd" in module.source]


def _scenarios(project: Project, path: str) -> Iterator[WrittenTest]:
    modules = _bdd_modules(project)
    files = tuple(module.path for module in modules if project.layout.holds_tests(module.path))
    if not files:
        return
    steps = [normalised_text(step) for module in modules for step in _step_functions(module)]
    steps_hash = lasting_digest(files, sorted(steps))
    # `scenarios-defined` reports a file that is not Gherkin.
    with suppress(NotGherkin):
        for scenario in parse_scenarios(read_text(project.root, path) or ""):
            code = tuple(ast.Constant(text) for _, text in scenario.steps)
            shape = lasting_digest(scenario.steps, scenario.examples, steps_hash)
            yield WrittenTest(path, scenario.name, scenario.line, shape, files, code)


def _step_functions(module: Module) -> Iterator[FunctionNode]:
    for _, node in definitions_in(module.tree.body):
        if isinstance(node, FunctionNode) and any(last_name(used) in _STEP_DECORATORS for used in node.decorator_list):
            yield node
