"""Whether one assertion is another with part of what it asked for taken away."""

import ast

from goalgate.source.syntax.nodes import last_name, string_of
from goalgate.source.testcode.assertion_kinds import claim, condition_of, expects_error

# Calls that keep only some of what a value holds.
_LOSSY = ("len", "bool", "type")


def is_relaxed(now: ast.AST, before: ast.AST) -> bool:
    new, old = _plain(now), _plain(before)
    if isinstance(new, ast.Call) and isinstance(old, ast.Call) and expects_error(new) and expects_error(old):
        return _expects_more_errors(new, old)
    if isinstance(old, ast.BoolOp) and isinstance(old.op, ast.And):
        kept = new.values if isinstance(new, ast.BoolOp) else [new]
        return set(map(ast.dump, kept)) < set(map(ast.dump, old.values))
    if not isinstance(old, ast.Compare):
        return False
    if isinstance(new, ast.BoolOp) and isinstance(new.op, ast.Or):
        return ast.dump(old) in map(ast.dump, new.values)
    if isinstance(new, ast.Compare):
        return _compares_less(new, old)
    return isinstance(old.ops[0], ast.In) and ast.dump(new) == ast.dump(old.comparators[0])


def _plain(assertion: ast.AST) -> ast.AST:
    node = claim(assertion)
    return (condition_of(node) if isinstance(node, ast.Call) else None) or node


def _expects_more_errors(new: ast.Call, old: ast.Call) -> bool:
    new_kinds, old_kinds = _expected_kinds(new), _expected_kinds(old)
    return old_kinds < new_kinds or (old_kinds == new_kinds and _has_message(old) and not _has_message(new))


def _expected_kinds(call: ast.Call) -> set[str]:
    return {last_name(kind) for given in call.args[:1] for kind in getattr(given, "elts", [given])}


def _has_message(call: ast.Call) -> bool:
    patterns = [keyword.value for keyword in call.keywords if keyword.arg == "match"]
    if last_name(call).endswith("Regex"):
        patterns += call.args[1:2]
    return any(string_of(pattern) not in ("", ".", ".*", ".+") for pattern in patterns)


def _compares_less(new: ast.Compare, old: ast.Compare) -> bool:
    match new.left:
        case ast.Call(args=[inner]) if last_name(new.left) in _LOSSY and ast.dump(inner) == ast.dump(old.left):
            return isinstance(old.ops[0], ast.Eq) and bool(getattr(old.comparators[0], "elts", True))
    match new, old:
        case (
            ast.Compare(ops=[operator], comparators=[ast.Constant(value=int(limit) | float(limit))]),
            ast.Compare(ops=[old_operator], comparators=[ast.Constant(value=int(was) | float(was))]),
        ) if operator is old_operator and ast.dump(new.left) == ast.dump(old.left):
            return isinstance(operator, ast.Gt | ast.GtE) and limit < was
    return False
