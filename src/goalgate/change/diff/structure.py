"""Tells structure, which may be written before a failing test, from behaviour, which may not."""

import ast
from collections.abc import Iterator

from goalgate.change.diff.normal_form import body_text
from goalgate.config.layers import Role
from goalgate.source.architecture.roles import is_container_module
from goalgate.source.module import Module
from goalgate.source.syntax.nodes import FunctionNode, definitions_in, is_stub, last_name, real_body, walk
from goalgate.source.syntax.parsing import parse

_LOGIC = (ast.BinOp, ast.Compare, ast.If, ast.IfExp, ast.For, ast.While, ast.comprehension, ast.Raise, ast.Try)
_BUILDING_CALLS = ("super", "__init__", "list", "dict", "set")


def new_behaviour(module: Module, old_source: bytes) -> Iterator[tuple[str, FunctionNode]]:
    """The functions whose bodies are new, and are more than a skeleton or wiring."""
    if module.role == Role.COMPOSITION or is_container_module(module):
        return
    old = parse(old_source)
    old_bodies = {body_text(node) for _, node in _functions(old)} if isinstance(old, ast.Module) else set()
    for name, node in _functions(module.tree):
        if not is_stub(node) and body_text(node) not in old_bodies and not _only_connects(node, module):
            yield name, node


def _functions(tree: ast.Module) -> list[tuple[str, FunctionNode]]:
    return [(name, node) for name, node in definitions_in(tree.body) if isinstance(node, FunctionNode)]


def _only_connects(function: FunctionNode, module: Module) -> bool:
    """A constructor that stores what it is given, or an outer layer's function that only builds objects."""
    nodes = [node for statement in real_body(function) for node in walk(statement)]
    if any(isinstance(node, _LOGIC) for node in nodes):
        return False
    calls = [last_name(node) for node in nodes if isinstance(node, ast.Call)]
    if not all(name[:1].isupper() or name in _BUILDING_CALLS for name in calls):
        return False
    return function.name == "__init__" or (bool(calls) and not module.is_inner)
