"""Rewrites the modules in a scratch checkout so that they hold every mutant, each behind a switch."""

import ast
import copy
import os
import shutil
from collections.abc import Sequence
from typing import Any

from goalgate.change.mutants.emptying import emptied_body
from goalgate.change.mutants.mutant import FORCED, Fault, Mutant
from goalgate.core.files import write_atomically
from goalgate.runners.tools.inside import goalgate_switch
from goalgate.source.module import Module
from goalgate.source.syntax.nodes import FunctionNode, string_of, walk

# Two underscores on each side keep it from being mangled in a class, and out of `import *`.
_SWITCH = "__goalgate__"


def instrument(folder: str, roots: Sequence[str], mutants: Sequence[Mutant]) -> None:
    for module in {mutant.module for mutant in mutants}:
        target = os.path.join(folder, module.path)
        # A link could lead back to the user's own file.
        if os.path.realpath(target).startswith(folder + os.sep):
            write_atomically(target, _instrumented(module, [each for each in mutants if each.module is module]))
    # A Python that a test starts with an environment of its own finds the switch beside the source.
    for root in roots:
        shutil.copy(goalgate_switch.__file__, os.path.join(folder, root))


def _instrumented(module: Module, mutants: list[Mutant]) -> bytes:
    tree = _Rewriter(mutants).rewritten(module.tree)
    preamble = [index for index, node in enumerate(tree.body) if _must_come_first(node, index)]
    tree.body.insert(len(preamble), _statement(f"import goalgate_switch as {_SWITCH}"))
    shebang = f"{module.lines[0]}\n" if module.lines[0].startswith("#!") else ""
    return f"{shebang}{ast.unparse(ast.fix_missing_locations(tree))}\n".encode()


def _must_come_first(statement: ast.stmt, index: int) -> bool:
    is_future = isinstance(statement, ast.ImportFrom) and statement.module == "__future__"
    return is_future or (index == 0 and _is_docstring(statement))


def _is_docstring(statement: ast.stmt) -> bool:
    return isinstance(statement, ast.Expr) and string_of(statement.value) is not None


class _Rewriter:
    """Copies a tree, since other checks read the original."""

    def __init__(self, mutants: list[Mutant]) -> None:
        self._at: dict[ast.AST, list[Mutant]] = {}
        for mutant in mutants:
            for node in _nodes_of(mutant):
                self._at.setdefault(node, []).append(mutant)

    def rewritten(self, node: Any) -> Any:
        if isinstance(node, list):
            return [self.rewritten(item) for item in node]
        if not isinstance(node, ast.AST):
            return node
        result = copy.copy(node)
        for field, value in ast.iter_fields(node):
            setattr(result, field, self.rewritten(value))
        # Those that replace the node go innermost, so that a forced condition is outside them all.
        for mutant in sorted(self._at.get(node, ()), key=lambda mutant: mutant.fault in FORCED):
            result = _with_mutant(result, mutant)
        return result


def _nodes_of(mutant: Mutant) -> list[ast.AST]:
    if mutant.fault is not Fault.WRONG_RESULTS:
        return [mutant.node]
    return [node for node in walk(mutant.node, into_scopes=False) if isinstance(node, ast.Return) and node.value]


def _with_mutant(node: Any, mutant: Mutant) -> ast.AST:
    is_on = _call("is_on", mutant)
    if mutant.fault in FORCED:
        # Where Python asks for a truth value anyway, asking first changes nothing.
        value = ast.UnaryOp(ast.Not(), ast.UnaryOp(ast.Not(), node)) if mutant.owner else node
        return _call("forced", mutant, ast.Constant(mutant.fault is Fault.ALWAYS_TRUE), value)
    if mutant.fault is Fault.PLATFORM_LETS_THROUGH and isinstance(mutant.replacement, ast.Constant):
        return _call("noted", mutant, mutant.replacement, node)
    if isinstance(mutant.replacement, ast.expr):
        return ast.IfExp(is_on, mutant.replacement, node)
    if isinstance(node, FunctionNode):
        position = 1 if _is_docstring(node.body[0]) else 0
        node.body.insert(position, ast.If(is_on, ast.parse(emptied_body(node)).body, []))
    elif isinstance(node, ast.Return):
        node.value = _call("altered", mutant, node.value or ast.Constant(None))
    elif isinstance(node, ast.ExceptHandler):
        node.body.insert(0, ast.If(is_on, [ast.Raise()], []))
    elif isinstance(node, ast.match_case):
        is_off = ast.UnaryOp(ast.Not(), is_on)
        node.guard = ast.BoolOp(ast.And(), [node.guard, is_off]) if node.guard else is_off
    else:
        return ast.If(is_on, [_in_place_of_statement(mutant)], [node])
    changed: ast.AST = node
    return changed


def _in_place_of_statement(mutant: Mutant) -> ast.stmt:
    if isinstance(mutant.replacement, ast.stmt):
        return mutant.replacement
    return _statement(f"raise {_SWITCH}.OtherError" if mutant.fault is Fault.OTHER_ERROR else "pass")


def _call(function: str, mutant: Mutant, *arguments: ast.expr) -> ast.Call:
    callee = ast.Attribute(ast.Name(_SWITCH, ast.Load()), function, ast.Load())
    return ast.Call(callee, [ast.Constant(mutant.number), *arguments], [])


def _statement(source: str) -> ast.stmt:
    return ast.parse(source).body[0]
