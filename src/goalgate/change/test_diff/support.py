"""The test code that a test relies on: its helpers, fixtures, constants and base classes, wherever they are written."""

import ast
from collections.abc import Iterable
from functools import cached_property, lru_cache
from posixpath import dirname, join
from typing import NamedTuple

from goalgate.source.module import Module
from goalgate.source.syntax.facts import Import
from goalgate.source.syntax.nodes import FunctionNode, last_name, statements, string_of, walk

# pytest applies these to every test of a module, unasked.
_IMPLICIT = ("pytestmark", "pytest_", "setup_function", "setup_module", "setUpModule")
# Takes the place of a name for the statements that act on every test.
_EVERY_TEST = ""
_MAX_IMPORT_DEPTH = 10


class _Code(NamedTuple):
    written_in: "Support"
    node: ast.AST


class Support:
    """The supporting code in one module. `known` holds that of the other modules, by path."""

    def __init__(self, module: Module, known: dict[str, "Support"]) -> None:
        self.module = module
        self._known = known

    def of(self, module: Module) -> "Support":
        return self._known.setdefault(module.path, Support(module, self._known))

    @cached_property
    def _statements_by_name(self) -> dict[str, list[ast.AST]]:
        found: dict[str, list[ast.AST]] = {}
        for statement in statements(self.module.tree.body):
            for name in _names_defined_by(statement):
                key = _EVERY_TEST if name.startswith(_IMPLICIT) else name
                found.setdefault(key, []).append(statement)
        return found

    @cached_property
    def _conftests(self) -> list["Support"]:
        project = self.module.project
        folders = [dirname(self.module.path)]
        while folders[-1]:
            folders.append(dirname(folders[-1]))
        paths = [join(folder, "conftest.py") for folder in folders]
        return [self.of(project.module(path)) for path in paths if path in project.files]

    def code_used_by(self, roots: Iterable[ast.AST]) -> list[ast.AST]:
        """The roots and all that they use. An import of anything but test code appears as a constant."""
        fixture_sources = [self, *self._conftests]
        found = [_Code(self, root) for root in roots]
        for source in fixture_sources:
            found += source._defined_here(_EVERY_TEST)
        seen = {id(code.node) for code in found}
        looked_up: set[tuple[str, str, bool]] = set()
        # The list grows as it is read, until nothing new is used.
        for code in found:
            for name, may_be_fixture in _names_in(code.node):
                lookup = code.written_in.module.path, name, may_be_fixture
                if lookup in looked_up:
                    continue
                looked_up.add(lookup)
                sources = fixture_sources if may_be_fixture else [code.written_in]
                for source in sources:
                    unseen = [used for used in source._code_behind(name) if id(used.node) not in seen]
                    seen.update(id(used.node) for used in unseen)
                    found += unseen
        return [code.node for code in found]

    def _defined_here(self, name: str) -> list[_Code]:
        return [_Code(self, node) for node in self._statements_by_name.get(name, ())]

    def _code_behind(self, name: str, depth: int = 0) -> list[_Code]:
        """The statements that define a name, following imports into other test code."""
        known = self.module.definition(name)
        if not isinstance(known, Import):
            return self._defined_here(name)
        target, member = self.module.project.target_of(self.module, known) or (None, "")
        if target is None or not target.is_test or depth > _MAX_IMPORT_DEPTH:
            return [_Code(self, ast.Constant(f"{known.module}.{known.name}"))]
        other = self.of(target)
        if member:
            return other._code_behind(member, depth + 1)
        return [_Code(other, node) for node in target.tree.body]


def _names_defined_by(statement: ast.stmt) -> list[str]:
    if isinstance(statement, FunctionNode | ast.ClassDef):
        return _names_of_definition(statement)
    if isinstance(statement, ast.Assign | ast.AnnAssign | ast.AugAssign):
        targets = [node for node in walk(statement) if isinstance(getattr(node, "ctx", None), ast.Store)]
        # Setting an attribute or an item changes something that any test may see.
        return [target.id if isinstance(target, ast.Name) else _EVERY_TEST for target in targets]
    if isinstance(statement, ast.Expr) and isinstance(statement.value, ast.Call):
        return [_EVERY_TEST]
    return []


def _names_of_definition(definition: FunctionNode | ast.ClassDef) -> list[str]:
    """A fixture may be given a second name, or be applied to every test."""
    options = {}
    for decorator in definition.decorator_list:
        if isinstance(decorator, ast.Call):
            options.update({keyword.arg: keyword.value for keyword in decorator.keywords})
    names = [definition.name]
    if fixture_name := string_of(options.get("name")):
        names.append(fixture_name)
    if "autouse" in options:
        names.append(_EVERY_TEST)
    return names


@lru_cache(4096)
def _names_in(root: ast.AST) -> list[tuple[str, bool]]:
    """Each name used, and whether it may be a fixture's."""
    found = []
    for node in walk(root):
        if isinstance(node, ast.Name):
            found.append((node.id, False))
        elif isinstance(node, ast.arg):
            found.append((node.arg, True))
        elif isinstance(node, ast.Call) and last_name(node) in ("usefixtures", "getfixturevalue"):
            found += [(name, True) for name in map(string_of, node.args) if name]
    return found
