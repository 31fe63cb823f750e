"""The test code that a test stands on: its helpers, fixtures, constants and base classes, wherever they are written."""

import ast
from collections.abc import Iterable
from functools import cached_property, lru_cache
from posixpath import dirname, join

from goalgate.source.module import Module
from goalgate.source.syntax.facts import Import
from goalgate.source.syntax.nodes import FunctionNode, last_name, statements, string_of, walk

# pytest applies these to every test of a module, unasked.
_IMPLICIT = ("pytestmark", "pytest_", "setup_function", "setup_module", "setUpModule")
_NOT_BEHAVIOUR = ("annotation", "returns", "type_comment", "kind", "ctx")


@lru_cache(4096)
def spelled(node: ast.AST, constants: bool = True) -> str:
    """A tree as text, without what no outcome depends on: layout, docstrings and annotations."""
    parts = []
    waiting: list[object] = [node]
    while waiting:
        match current := waiting.pop():
            case ast.Expr(value=ast.Constant()):
                pass
            case ast.Constant() if not constants:
                parts.append("constant")
            case ast.AST():
                parts.append(type(current).__name__)
                skipped = (*_NOT_BEHAVIOUR, "name") if current is node else _NOT_BEHAVIOUR
                fields = [getattr(current, field, None) for field in current._fields if field not in skipped]
                waiting += [")", *fields[::-1]]
            case list():
                waiting += ["]", *current[::-1]]
            case _:
                parts.append(ascii(current))
    return " ".join(parts)


class Support:
    """One module's share of it."""

    def __init__(self, module: Module, known: dict[str, "Support"]) -> None:
        self.module, self._known = module, known

    def of(self, module: Module) -> "Support":
        return self._known.setdefault(module.path, Support(module, self._known))

    @cached_property
    def _bound(self) -> dict[str, list[ast.AST]]:
        """The statements behind each name. Under "" are those that act on every test."""
        found: dict[str, list[ast.AST]] = {}
        for statement in statements(self.module.tree.body):
            if isinstance(statement, FunctionNode | ast.ClassDef):
                options = {k.arg: k.value for used in statement.decorator_list for k in getattr(used, "keywords", ())}
                names = [statement.name, *filter(None, [string_of(options.get("name"))])]
                names += [""] * ("autouse" in options)
            elif isinstance(statement, ast.Assign | ast.AnnAssign | ast.AugAssign):
                stored = [node for node in walk(statement) if isinstance(getattr(node, "ctx", None), ast.Store)]
                names = [node.id if isinstance(node, ast.Name) else "" for node in stored]
            else:
                names = [""] * (isinstance(statement, ast.Expr) and isinstance(statement.value, ast.Call))
            for name in names:
                found.setdefault("" if name.startswith(_IMPLICIT) else name, []).append(statement)
        return found

    @cached_property
    def _conftests(self) -> list["Support"]:
        project, folders = self.module.project, [dirname(self.module.path)]
        while folders[-1]:
            folders.append(dirname(folders[-1]))
        paths = [join(folder, "conftest.py") for folder in folders]
        return [self.of(project.module(path)) for path in paths if path in project.files]

    def beneath(self, roots: Iterable[ast.AST]) -> list[ast.AST]:
        """The roots and all that they use. An import of anything but test code appears as a constant."""
        found = [(self, root) for root in roots]
        found += [(place, node) for place in (self, *self._conftests) for node in place._bound.get("", ())]
        seen = {id(node) for _, node in found}
        asked: set[tuple[str, str, bool]] = set()
        for place, node in found:
            for name, is_fixture in _names_in(node):
                if (place.module.path, name, is_fixture) not in asked:
                    asked.add((place.module.path, name, is_fixture))
                    for holder in (self, *self._conftests) if is_fixture else (place,):
                        fresh = [entry for entry in holder._meaning(name, 0) if id(entry[1]) not in seen]
                        seen.update(id(entry[1]) for entry in fresh)
                        found += fresh
        return [node for _, node in found]

    def _meaning(self, name: str, depth: int) -> list[tuple["Support", ast.AST]]:
        known = self.module.definition(name)
        if not isinstance(known, Import):
            return [(self, node) for node in self._bound.get(name, ())]
        target, inner = self.module.project.target_of(self.module, known) or (None, "")
        if target is None or not target.is_test or depth > 10:
            return [(self, ast.Constant(f"{known.module}.{known.name}"))]
        other = self.of(target)
        return other._meaning(inner, depth + 1) if inner else [(other, node) for node in target.tree.body]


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
            found += [(name, True) for argument in node.args if (name := string_of(argument))]
    return found
