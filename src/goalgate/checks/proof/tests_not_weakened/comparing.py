"""What a test expects, in forms that can be compared between two versions of it."""

import ast
import copy
from collections.abc import Iterable, Sequence

from goalgate.change.change import Change
from goalgate.change.diff.normal_form import normalised_text
from goalgate.change.test_diff.vocabulary import deleted_words, nodes_in, words_in
from goalgate.source.syntax.nodes import FunctionNode, last_name, string_of, walk
from goalgate.source.testcode.assertion_kinds import Exactness, asserts_equality, claim, exactness


def without(assertions: Iterable[ast.AST], others: Iterable[ast.AST]) -> list[ast.AST]:
    """The assertions that the others do not repeat; each of the others stands for one."""
    unmatched = [normalised_text(claim(other)) for other in others]
    left = []
    for assertion in assertions:
        text = normalised_text(claim(assertion))
        if text in unmatched:
            unmatched.remove(text)
        else:
            left.append(assertion)
    return left


def still_meaningful(change: Change, assertions: Iterable[ast.AST]) -> list[ast.AST]:
    """Not those about something that the change deletes."""
    return [each for each in assertions if words_in([claim(each)]).isdisjoint(deleted_words(change))]


def is_looser(now: Sequence[ast.AST], before: Sequence[ast.AST]) -> bool:
    was_exact = any(exactness(assertion) is Exactness.EXACT for assertion in before)
    return was_exact and all(exactness(assertion) is Exactness.LOOSE for assertion in now)


def values_in(roots: Iterable[ast.AST]) -> set[str]:
    """The literals that code is given or compared with, each as its repr. Docstrings and messages are left out."""
    nodes = nodes_in(roots)
    prose: set[ast.AST] = set()
    for node in nodes:
        text = node.value if isinstance(node, ast.Expr) else getattr(node, "msg", None)
        if isinstance(text, ast.Constant | ast.JoinedStr):
            prose.update(walk(text))
    return {ascii(node.value) for node in nodes if isinstance(node, ast.Constant) and node not in prose}


def keeps_values(now: Iterable[ast.AST], before: Iterable[ast.AST]) -> bool:
    """Whether every literal is still there, if only as part of a longer text."""
    kept = values_in(now)
    for value in values_in(before) - kept:
        is_string = value.startswith("'")
        if not is_string or not any(value[1:-1] in text for text in kept):
            return False
    return True


def without_expected_values(code: ast.AST) -> str:
    """What a test sets up and asks, without the answers that it expects."""
    copied = copy.deepcopy(code)
    for node in walk(copied):
        match node:
            case ast.Assert(test=ast.Compare(ops=[ast.Eq() | ast.Is()], left=left, comparators=[right])):
                node.test, node.msg = _actual(left, right), None
            case ast.Call(args=[left, right, *_]) if asserts_equality(node):
                node.args = [_actual(left, right)]
    return normalised_text(copied)


def _actual(left: ast.expr, right: ast.expr) -> ast.expr:
    return left if any(isinstance(part, ast.Name) for part in walk(left)) else right


def count_bypasses(function: FunctionNode) -> int:
    """How many ways there are round the assertions. A decorator of the project's own may be one."""
    kinds = ast.If | ast.IfExp | ast.ExceptHandler | ast.Return | ast.Continue
    wrappers = sum(isinstance(used, ast.Name) for used in function.decorator_list)
    return wrappers + sum(isinstance(node, kinds) for node in walk(function, into_scopes=False))


def conditional(function: FunctionNode, assertions: Iterable[ast.AST]) -> list[ast.AST]:
    """The assertions that stand under an `if` with no `else`, or after one that returns."""
    inside: set[ast.AST] = set()
    return_lines: list[int] = []
    for node in walk(function, into_scopes=False):
        if isinstance(node, ast.If) and not node.orelse:
            inside.update(walk(node))
            return_lines += [part.lineno for part in walk(node, into_scopes=False) if isinstance(part, ast.Return)]

    def follows_a_return(assertion: ast.AST) -> bool:
        return any(line < getattr(assertion, "lineno", 0) for line in return_lines)

    return [assertion for assertion in assertions if assertion in inside or follows_a_return(assertion)]


def patched_in(roots: Iterable[ast.AST]) -> set[str]:
    """The names that code replaces with `patch` or `setattr`."""
    names = set()
    for node in nodes_in(roots):
        if isinstance(node, ast.Call) and last_name(node) in ("patch", "object", "setattr"):
            # The name is the first argument, or follows the object that holds it.
            for argument in node.args[:2]:
                if text := string_of(argument):
                    names.add(text.rpartition(".")[2])
    return names
