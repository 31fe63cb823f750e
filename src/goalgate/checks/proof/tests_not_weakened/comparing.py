"""What a test expects, in forms that can be compared between two versions of it."""

import ast
import copy
from collections import Counter
from collections.abc import Iterable, Sequence

from goalgate.change.change import Change
from goalgate.change.diff.normal_form import normalised_text
from goalgate.change.test_diff.vocabulary import deleted_words, nodes_in, words_in
from goalgate.source.syntax.nodes import FunctionNode, last_name, string_of, walk
from goalgate.source.testcode.assertion_kinds import (
    Exactness,
    asserts_equality,
    claim,
    exactness,
    sounds_like_assertion,
)
from goalgate.source.testcode.relaxing import is_relaxed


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
    if was_exact and all(exactness(assertion) is Exactness.LOOSE for assertion in now):
        return True
    return bool(now) and all(any(is_relaxed(new, old) for old in before) for new in now)


def values_in(roots: Iterable[ast.AST]) -> set[str]:
    """The literals that code is given or compared with, each as its repr. Docstrings and messages are left out."""
    return set(counted_values_in(roots))


def counted_values_in(roots: Iterable[ast.AST]) -> Counter[str]:
    nodes = nodes_in(roots)
    prose = set(nodes_in(text for node in nodes if (text := _prose_of(node))))
    return Counter(ascii(node.value) for node in nodes if isinstance(node, ast.Constant) and node not in prose)


def _prose_of(node: ast.AST) -> ast.AST | None:
    """A docstring, a message, or the names of a test's cases or parameters."""
    match node:
        case ast.Expr(value=ast.Constant() | ast.JoinedStr() as text) | ast.Assert(msg=text):
            return text
        case ast.keyword(arg="ids" | "id" | "msg", value=text):
            return text
        case ast.Call(args=[names, *_]) if last_name(node) == "parametrize":
            return names
    return None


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
            case ast.Assert(test=ast.UnaryOp(op=ast.Not(), operand=operand)):
                node.test = operand
            case ast.Call(func=ast.Attribute(attr="assertFalse") as method):
                method.attr = "assertTrue"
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


def count_accepted_errors(function: FunctionNode) -> int:
    """How many places there are at which an error from the code ends without failing the test."""
    count = 0
    for node in walk(function, into_scopes=False):
        if isinstance(node, ast.ExceptHandler):
            parts = walk(node)
            fails = any(
                isinstance(part, ast.Raise | ast.Assert) or sounds_like_assertion(last_name(part)) for part in parts
            )
            count += not fails and {"ImportError", "ModuleNotFoundError"}.isdisjoint(map(last_name, parts))
        elif isinstance(node, ast.Call) and last_name(node) == "suppress":
            count += 1
    return count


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
