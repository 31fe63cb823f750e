"""Tells new behaviour, which needs a failing test first, from structure and from what may be a refactor."""

import ast
from collections.abc import Callable, Iterator

from goalgate.change.diff.normal_form import normalised_text
from goalgate.source.architecture.roles import is_wiring
from goalgate.source.module import Module
from goalgate.source.syntax.nodes import FunctionNode, definitions_in, is_stub, last_name, real_body, walk
from goalgate.source.syntax.parsing import parse

_LOGIC = (ast.BinOp, ast.Compare, ast.If, ast.IfExp, ast.For, ast.While, ast.comprehension, ast.Raise, ast.Try)
_BUILDING_CALLS = ("super", "__init__", "list", "dict", "set")
# A shorter line may stand anywhere.
_DISTINCTIVE_LENGTH = 12


def new_behaviour(
    module: Module, old_source: bytes, was_anywhere: Callable[[list[str]], bool]
) -> Iterator[tuple[str, FunctionNode]]:
    """Skeletons filled in, numbers or operators edited, and new public functions that are not extracted or moved.

    `was_anywhere` says whether the production code held any of some texts before.
    """
    if is_wiring(module):
        return
    old_tree = parse(old_source)
    old = dict(_functions(old_tree)) if isinstance(old_tree, ast.Module) else {}
    now = _functions(module.tree)
    old_bodies = {_body_text(node) for node in old.values()}
    used = {last_name(part) for name, node in now if name in old and not is_stub(old[name]) for part in walk(node)}
    for name, node in now:
        if is_stub(node) or _body_text(node) in old_bodies or _only_connects(node, module):
            continue
        if name in old:
            if is_stub(old[name]) or _differs_only_in_values(old[name], node):
                yield name, node
            continue
        parts = name.split(".")
        is_helper = any(part.startswith("_") and not part.endswith("__") for part in parts) or used.intersection(parts)
        if not is_helper and not was_anywhere(_distinctive_lines(module, node)):
            yield name, node


def _functions(tree: ast.Module) -> list[tuple[str, FunctionNode]]:
    return [(name, node) for name, node in definitions_in(tree.body) if isinstance(node, FunctionNode)]


def _body_text(function: FunctionNode) -> tuple[str, ...]:
    return tuple(map(normalised_text, real_body(function)))


def _differs_only_in_values(was: FunctionNode, now: FunctionNode) -> bool:
    """Whether one is a mutant of the other. This is quicker than what `advance` asks, and sure of less."""
    old, new = ([node for statement in real_body(each) for node in walk(statement)] for each in (was, now))
    if len(old) != len(new):
        return False
    differing = [(one, other) for one, other in zip(old, new, strict=True) if _label(one) != _label(other)]
    return bool(differing) and all(_is_value(one) and _is_value(other) for one, other in differing)


def _label(node: ast.AST) -> object:
    return ascii(node.value) if isinstance(node, ast.Constant) else (type(node), last_name(node))


def _is_value(node: ast.AST) -> bool:
    if isinstance(node, ast.Constant):
        return isinstance(node.value, int | float)
    # `== None` may rightly become `is None`.
    return isinstance(node, ast.operator | ast.boolop | ast.cmpop) and not isinstance(node, ast.Is | ast.IsNot)


def _distinctive_lines(module: Module, function: FunctionNode) -> list[str]:
    """Those that compute something, without what they do with the result."""
    lines = module.lines[real_body(function)[0].lineno - 1 : function.end_lineno]
    texts = [line.strip().removeprefix("return ").rpartition(" = ")[2] for line in lines]
    return [text for text in texts if len(text) >= _DISTINCTIVE_LENGTH and "NotImplemented" not in text]


def _only_connects(function: FunctionNode, module: Module) -> bool:
    """A constructor that stores what it is given, or an outer layer's function that only builds objects."""
    nodes = [node for statement in real_body(function) for node in walk(statement)]
    if any(isinstance(node, _LOGIC) for node in nodes):
        return False
    calls = [last_name(node) for node in nodes if isinstance(node, ast.Call)]
    if not all(name[:1].isupper() or name in _BUILDING_CALLS for name in calls):
        return False
    return function.name == "__init__" or (bool(calls) and not module.is_inner)
