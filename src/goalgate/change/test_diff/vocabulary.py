"""The words that tests use and that the source declares, and which of those a change renames or deletes."""

import ast
import builtins
from collections.abc import Iterable, Iterator

from goalgate.change.change import Change
from goalgate.change.diff.pairing import pairing_of
from goalgate.source.module import Module
from goalgate.source.project import Project
from goalgate.source.syntax.nodes import FunctionNode, assigned, last_name, statements, string_of, walk

# Shorter strings are too common to tie a test to the source.
_MIN_STRING_LENGTH = 3


def nodes_in(roots: Iterable[ast.AST]) -> list[ast.AST]:
    return [node for root in roots for node in walk(root)]


def words_in(roots: Iterable[ast.AST]) -> set[str]:
    """The names, attributes, keywords and strings that code uses, apart from its own variables and Python's."""
    names: set[str] = set()
    variables: set[str] = set()
    others: set[str] = set()
    for node in nodes_in(roots):
        if isinstance(node, ast.Name):
            names.add(node.id)
            if isinstance(node.ctx, ast.Store):
                variables.add(node.id)
        elif isinstance(node, ast.arg):
            variables.add(node.arg)
        elif isinstance(node, ast.Attribute):
            others.add(node.attr)
        elif isinstance(node, ast.keyword) and node.arg:
            others.add(node.arg)
        elif text := string_of(node):
            others.update((text, *text.split(".")))
    return ((names - variables - set(dir(builtins))) | others) - {""}


def declared_in(module: Module) -> set[str]:
    """The names that a module offers, and the strings that it may answer to."""
    found = {module.name.rpartition(".")[2]}
    for node in module.nodes:
        if isinstance(node, FunctionNode | ast.ClassDef):
            found.add(node.name)
        if isinstance(node, ast.Module | ast.ClassDef):
            found.update(_assigned_in(node))
        elif isinstance(node, ast.arg):
            found.add(node.arg)
        elif isinstance(node, ast.Attribute) and isinstance(node.ctx, ast.Store):
            found.add(node.attr)
        elif (text := string_of(node)) and len(text) >= _MIN_STRING_LENGTH:
            found.add(text)
    return found - {"", "self", "cls"}


def _assigned_in(scope: ast.Module | ast.ClassDef) -> Iterator[str]:
    for statement in statements(scope.body):
        for target, _ in assigned(statement):
            yield last_name(target)
        # A bare annotation, an augmented assignment or a loop.
        yield last_name(getattr(statement, "target", None))


def renamed_words(change: Change) -> dict[str, str]:
    """The old name of each renamed definition or module, with its new one."""
    pairing = pairing_of(change)
    layout = pairing.after.layout
    found = {was.leaf: now.leaf for was, now in pairing.pairs}
    for old_path, new_path in pairing.moves.kept.items():
        old_name = layout.name_of(old_path).rpartition(".")[2]
        new_name = layout.name_of(new_path).rpartition(".")[2]
        found.setdefault(old_name, new_name)
    return {old: new for old, new in found.items() if old != new}


def deleted_words(change: Change) -> set[str]:
    """What the edited source offered on the base and offers no more, under any name."""

    def find() -> set[str]:
        pairing = pairing_of(change)
        before = _declared_by_source(pairing.before, [edit.old_path for edit in change.edits])
        now = _declared_by_source(pairing.after, [edit.new_path for edit in change.edits])
        # A command may go, and leave a function of the same name.
        commands = _matched_strings(pairing.before, [edit.old_path for edit in change.edits])
        commands -= _strings_in(pairing.after, [edit.new_path for edit in change.edits])
        return (before - now - renamed_words(change).keys()) | commands | {unit.leaf for unit in pairing.removed}

    return change.once("deleted words", find)


def _source_nodes(project: Project, paths: Iterable[str]) -> list[ast.AST]:
    modules = [project.module(path) for path in paths if path in project.files]
    return [node for module in modules if not module.is_test for node in module.nodes]


def _strings_in(project: Project, paths: Iterable[str]) -> set[str]:
    return {text for node in _source_nodes(project, paths) if (text := string_of(node))}


def _matched_strings(project: Project, paths: Iterable[str]) -> set[str]:
    """Those that the source compares something with."""
    comparisons = [node for node in _source_nodes(project, paths) if isinstance(node, ast.Compare | ast.MatchValue)]
    return {text for node in nodes_in(comparisons) if len(text := string_of(node) or "") >= _MIN_STRING_LENGTH}


def _declared_by_source(project: Project, paths: Iterable[str]) -> set[str]:
    found: set[str] = set()
    for path in paths:
        if path in project.files and not project.module(path).is_test:
            found |= declared_in(project.module(path))
    return found
