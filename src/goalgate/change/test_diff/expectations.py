"""What a test expects, in forms that can be compared between two versions of it."""

import ast
import builtins
import copy
from collections.abc import Iterable, Sequence

from goalgate.change.change import Change
from goalgate.change.diff.pairing import pairing_of
from goalgate.change.test_diff.support import spelled
from goalgate.source.module import Module
from goalgate.source.syntax.nodes import FunctionNode, assigned, dotted, last_name, statements, string_of, walk

_LOOSE_CALLS = (
    *("assertTrue", "assertFalse", "assertIsNotNone", "assertIsNot", "assertNotEqual", "assertIsInstance", "assertIn"),
    *("assertGreater", "assertGreaterEqual", "assertLess", "assertLessEqual", "assertNotIn"),
    *("assert_called", "assert_called_once", "assert_awaited", "assert_awaited_once"),
)
_EXPECTS_ERROR = ("raises", "assertRaises", "assertRaisesRegex")
# What `assert x` or `assert not x` says just as well.
_TRUTH_VALUES = ("True", "False", "None", "[]", "{}", "()", "''", "0")
LOOSE, PLAIN, EXACT = range(3)


def claim(assertion: ast.AST) -> ast.AST:
    """An assertion without its message."""
    return assertion.test if isinstance(assertion, ast.Assert) else assertion


def without(assertions: Iterable[ast.AST], others: Iterable[ast.AST]) -> list[ast.AST]:
    """The assertions that the others do not repeat; each of the others stands for one."""
    spare = [spelled(claim(other)) for other in others]
    left = []
    for assertion in assertions:
        if (text := spelled(claim(assertion))) in spare:
            spare.remove(text)
        else:
            left.append(assertion)
    return left


def strictness(assertion: ast.AST) -> int:
    match node := claim(assertion):
        case ast.BoolOp(op=joiner, values=values):
            return max(map(strictness, values)) if isinstance(joiner, ast.And) else LOOSE
        case _ if any(isinstance(part, ast.Call) and _is_wide_approximation(part) for part in walk(node)):
            return LOOSE
        case ast.Compare(ops=[ast.Eq() | ast.Is()], left=left, comparators=[right]):
            sides = {ast.unparse(left), ast.unparse(right)}
            return LOOSE if len(sides) == 1 else PLAIN if sides.intersection(_TRUTH_VALUES) else EXACT
        case ast.Call(args=[kind, *_]) if last_name(node) in _EXPECTS_ERROR:
            return LOOSE if dotted(kind) in ("Exception", "BaseException") else EXACT
        case ast.Call() if last_name(node) in ("all", "isclose", "allclose", "equals", "fullmatch"):
            return PLAIN
        case ast.Call() if node is assertion:
            is_exact = last_name(node) == "assertEqual" or last_name(node).endswith("_with")
            return LOOSE if last_name(node) in _LOOSE_CALLS else EXACT if is_exact else PLAIN
    return LOOSE if isinstance(node, ast.expr) else PLAIN


def _is_wide_approximation(call: ast.Call) -> bool:
    """Whether a tolerance is a tenth of the expected number or more, which no rounding error calls for."""
    if last_name(call) not in ("approx", "isclose", "assertAlmostEqual"):
        return False
    expected = max((_magnitude(argument) for argument in call.args), default=0)
    scales = {"rel": 1, "rel_tol": 1, "abs": expected, "abs_tol": expected, "delta": expected}
    return any(0 < scales.get(option.arg or "", 0) <= 10 * _magnitude(option.value) for option in call.keywords)


def _magnitude(node: ast.expr) -> float:
    return node.value if isinstance(node, ast.Constant) and isinstance(node.value, int | float) else 0


def is_looser(now: Sequence[ast.AST], before: Sequence[ast.AST]) -> bool:
    return max(map(strictness, before), default=LOOSE) == EXACT and max(map(strictness, now), default=LOOSE) == LOOSE


def values_in(roots: Iterable[ast.AST]) -> set[str]:
    """The literals that code is given or compared with."""
    nodes = [node for root in roots for node in walk(root)]
    prose = [node.value if isinstance(node, ast.Expr) else getattr(node, "msg", None) for node in nodes]
    aside = {id(part) for node in prose if isinstance(node, ast.Constant | ast.JoinedStr) for part in walk(node)}
    return {ascii(node.value) for node in nodes if isinstance(node, ast.Constant) and id(node) not in aside}


def question_of(code: ast.AST) -> str:
    """What a test sets up and asks, without the answers that it expects."""
    question = copy.deepcopy(code)
    for node in list(walk(question)):
        match node:
            case ast.Assert(test=ast.Compare(ops=[ast.Eq() | ast.Is()], left=left, comparators=[right])):
                node.test, node.msg = _actual(left, right), None
            case ast.Call(args=[left, right, *_]) if last_name(node) in ("assertEqual", "assertAlmostEqual"):
                node.args = [_actual(left, right)]
    return spelled(question)


def _actual(left: ast.expr, right: ast.expr) -> ast.expr:
    return left if any(isinstance(part, ast.Name) for part in walk(left)) else right


def keeps_values(now: Iterable[ast.AST], before: Iterable[ast.AST]) -> bool:
    """Whether every literal is still there, if only as part of a longer text."""
    kept = values_in(now)
    return all(value[0] == "'" and any(value[1:-1] in text for text in kept) for value in values_in(before) - kept)


def words_in(roots: Iterable[ast.AST]) -> set[str]:
    """The names, attributes, keywords and strings that code uses, apart from its own variables and Python's."""
    nodes = [node for root in roots for node in walk(root)]
    local = {node.id for node in nodes if isinstance(node, ast.Name) and isinstance(node.ctx, ast.Store)}
    local |= {node.arg for node in nodes if isinstance(node, ast.arg)}
    found = {node.id for node in nodes if isinstance(node, ast.Name)} - local - set(dir(builtins))
    found |= {node.attr for node in nodes if isinstance(node, ast.Attribute)}
    found |= {node.arg or "" for node in nodes if isinstance(node, ast.keyword)}
    texts = {text for node in nodes if (text := string_of(node))}
    return (found | texts | {part for text in texts for part in text.split(".")}) - {""}


def escapes(function: FunctionNode) -> int:
    """How many ways there are round the assertions. A decorator of the project's own may be one."""
    kinds = ast.If | ast.IfExp | ast.ExceptHandler | ast.Return | ast.Continue
    wrappers = sum(isinstance(used, ast.Name) for used in function.decorator_list)
    return wrappers + sum(isinstance(node, kinds) for node in walk(function, into_scopes=False))


def avoidable(function: FunctionNode, assertions: Iterable[ast.AST]) -> list[ast.AST]:
    """The assertions that stand under an `if` with no `else`, or after one that returns."""
    guards = [node for node in walk(function, into_scopes=False) if isinstance(node, ast.If) and not node.orelse]
    inside = {id(node) for guard in guards for node in walk(guard)}
    exits = [node.lineno for guard in guards for node in walk(guard, into_scopes=False) if isinstance(node, ast.Return)]
    return [
        each for each in assertions if id(each) in inside or any(line < getattr(each, "lineno", 0) for line in exits)
    ]


def patched_in(roots: Iterable[ast.AST]) -> set[str]:
    """The names that code replaces with `patch` or `setattr`."""
    calls = [node for root in roots for node in walk(root) if isinstance(node, ast.Call)]
    targets = [
        target for call in calls if last_name(call) in ("patch", "object", "setattr") for target in call.args[:2]
    ]
    return {text.rpartition(".")[2] for target in targets if (text := string_of(target))}


def declared_in(module: Module) -> set[str]:
    """The names that a module offers, and the strings that it may answer to."""
    found = {module.name.rpartition(".")[2]}
    for node in module.nodes:
        if isinstance(node, FunctionNode | ast.ClassDef):
            found.add(node.name)
        if isinstance(node, ast.Module | ast.ClassDef):
            for statement in statements(node.body):
                found.update(last_name(target) for target, _ in assigned(statement))
                found.add(last_name(getattr(statement, "target", None)))
        elif isinstance(node, ast.arg):
            found.add(node.arg)
        elif isinstance(node, ast.Attribute) and isinstance(node.ctx, ast.Store):
            found.add(node.attr)
        elif len(text := string_of(node) or "") > 2:
            found.add(text)
    return found - {"", "self", "cls"}


def renamed_words(change: Change) -> dict[str, str]:
    pairing = pairing_of(change)
    found = {was.leaf: now.leaf for was, now in pairing.pairs}
    for old, new in pairing.moved.items():
        found.setdefault(*(pairing.after.layout.name_of(path).rpartition(".")[2] for path in (old, new)))
    return {old: new for old, new in found.items() if old != new}


def deleted_words(change: Change) -> set[str]:
    """What the edited source offered on the base and offers no more, under any name."""

    def find() -> set[str]:
        pairing = pairing_of(change)
        old = [pairing.before.module(e.old_path) for e in change.edits if e.old_path in pairing.before.files]
        new = [pairing.after.module(e.new_path) for e in change.edits if e.new_path in pairing.after.files]
        was, now = ({word for m in side if not m.is_test for word in declared_in(m)} for side in (old, new))
        return (was - now - renamed_words(change).keys()) | {unit.leaf for unit in pairing.removed}

    return change.once("deleted words", find)
