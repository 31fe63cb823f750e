"""Recognises an edit of one expression that is a mutant, and takes it back."""

import ast
import re
import warnings
from collections import Counter
from collections.abc import Collection
from importlib import import_module

from goalgate.change.change import Change
from goalgate.change.logic.incidental import is_sentence
from goalgate.change.logic.platform_conditions import asks_about_platform
from goalgate.change.logic.signatures import Signer, literal_behind
from goalgate.change.test_diff.vocabulary import declared_in, deleted_words
from goalgate.source.module import Module
from goalgate.source.syntax.nodes import FunctionNode, dotted, last_name, string_of, walk

_SPELT_ALIKE = ({ast.Eq, ast.Is}, {ast.NotEq, ast.IsNot})
_OPPOSITE_CALLS = (
    *({"min", "max"}, {"any", "all"}, {"floor", "ceil"}, {"lower", "upper"}, {"startswith", "endswith"}),
    *({"round", "int"}, {"match", "fullmatch"}, {"match", "search"}, {"split", "rsplit"}),
)
# Calls that are wrapped round a value to alter it, and not to convert it for a type checker.
_ALTERING_CALLS = frozenset(
    (
        *("abs", "min", "max", "round", "floor", "ceil", "sorted", "reversed", "quantize"),
        *("strip", "lstrip", "rstrip", "lower", "upper", "casefold", "title", "capitalize", "zfill"),
        *("replace", "removeprefix", "removesuffix"),
    )
)
_ORDERING_CALLS = ("sorted", "sort", "min", "max")
_ORDERING_KEYWORDS = ("key", "reverse")
# Each keyword of these sets a field of the copy that they make.
_COPYING_CALLS = ("replace", "_replace", "evolve")
_ROWS_OF_A_CATALOGUE = 10
_COLUMNS = re.compile(r"^\s*select\s[\w\s,.*]*?\bfrom\b", re.I)
_ADDRESS_OR_RELEASE = re.compile(r"https?://\S+|v?\d+\.\d+\.\d+\S*")


class Undoing:
    """For two versions of one definition. `shared` are the variables that both have."""

    def __init__(self, change: Change, old: Signer, new: Signer, shared: Collection[str]) -> None:
        self._change, self._old, self._new, self._shared = change, old, new, shared

    def undone(self, old: ast.expr, new: ast.expr) -> ast.expr | None:
        """The new expression with the edit taken back; None if the edit is no mutant."""
        old_literal, new_literal = literal_behind(self._old.module, old), literal_behind(self._new.module, new)
        if old_literal and new_literal:
            # Where the constant itself is edited, that is the one edit.
            is_same_constant = last_name(new) and last_name(old) == last_name(new)
            # A position that becomes a key is another way to ask for the same thing.
            if {type(old_literal.value), type(new_literal.value)} == {int, str}:
                return None
            return None if is_same_constant or _mean_the_same(old_literal.value, new_literal.value) else old_literal
        if _is_table(old) and _is_table(new):
            return None if _literals_in(old) == _literals_in(new) or _only_extends_catalogue(old, new) else old
        undone = self._with_old_operator(old, new) or self._with_old_call(old, new) or self._unwrapped(old, new)
        if undone or any(last_name(node) in deleted_words(self._change) for node in walk(old)):
            return undone
        return old if self._takes_away(old, new) or self._is_swapped(old, new) or _is_reformatted(old, new) else None

    def _is_same(self, old: object, new: object) -> bool:
        return self._old.of(old) == self._new.of(new)

    def _with_old_operator(self, old: ast.expr, new: ast.expr) -> ast.expr | None:
        match old, new:
            case ast.BinOp(), ast.BinOp() if self._is_same([old.left, old.right], [new.left, new.right]):
                return ast.BinOp(new.left, old.op, new.right)
            case ast.BoolOp(), ast.BoolOp() if self._is_same(old.values, new.values):
                return ast.BoolOp(old.op, new.values)
            case ast.Compare(), ast.Compare() if {*map(type, old.ops + new.ops)} not in _SPELT_ALIKE:
                if self._is_same([old.left, *old.comparators], [new.left, *new.comparators]):
                    return ast.Compare(new.left, old.ops, new.comparators)
        return None

    def _with_old_call(self, old: ast.expr, new: ast.expr) -> ast.expr | None:
        if not isinstance(old, ast.Call) or not isinstance(new, ast.Call) or not self._is_same(old.args, new.args):
            return None
        if {last_name(old), last_name(new)} in _OPPOSITE_CALLS:
            return ast.Call(old.func, new.args, new.keywords)
        if last_name(old) != last_name(new):
            return None
        return with_old_keywords(self._change, old, new)

    def _unwrapped(self, old: ast.expr, new: ast.expr) -> ast.expr | None:
        """For an expression that is kept whole, with something added round it."""
        return next((node for node in _inner_values(new) if self._is_same(old, node)), None)

    def _takes_away(self, old: ast.expr, new: ast.expr) -> bool:
        """Whether the new expression is the old one without what was round it, or without one of its operands."""
        if any(self._is_same(node, new) for node in _inner_values(old)):
            return True
        if not isinstance(old, ast.BoolOp) or asks_about_platform(self._old.module, old):
            return False
        kept = {self._new.of(value) for value in (new.values if isinstance(new, ast.BoolOp) else [new])}
        lost = [value for value in old.values if self._old.of(value) not in kept]
        # A test for None or for a type is often dropped because it is needless.
        matters = [
            value
            for value in lost
            if isinstance(value, ast.Compare | ast.Attribute | ast.UnaryOp) and "None" not in ast.unparse(value)
        ]
        return len(kept) + len(lost) == len(old.values) and bool(matters)

    def _is_swapped(self, old: ast.expr, new: ast.expr) -> bool:
        """One variable or field in place of another, where both still exist."""
        if isinstance(old, ast.Name) and isinstance(new, ast.Name):
            is_read = isinstance(new.ctx, ast.Load)
            return is_read and old.id != new.id and old.id.islower() and {old.id, new.id} <= {*self._shared}
        if (
            not isinstance(old, ast.Attribute)
            or not isinstance(new, ast.Attribute)
            or not isinstance(new.ctx, ast.Load)
        ):
            return False
        if dotted(old.value) != dotted(new.value) or self._old.word(old.attr).lstrip("_") == new.attr.lstrip("_"):
            return False
        modules = [module for module in self._change.project.modules() if module.is_production]
        both = [
            module for module in modules if old.attr.encode() in module.source and new.attr.encode() in module.source
        ]
        was_there = self._change.repository.files_holding(self._change.base, [new.attr], "*.py")
        return bool(was_there) and any({old.attr, new.attr} <= _fields_in(module) for module in both)


def with_old_keywords(change: Change, old: ast.Call, new: ast.Call) -> ast.Call | None:
    """The new call with the keywords that it had, if it has gained or lost one that alters its result."""
    before, now = {each.arg for each in old.keywords}, {each.arg for each in new.keywords}
    differing = (before ^ now).intersection(_ORDERING_KEYWORDS) if last_name(new) in _ORDERING_CALLS else set()
    if last_name(new) in _COPYING_CALLS and now < before:
        differing |= (before - now) - deleted_words(change)
    if not differing:
        return None
    kept = [each for each in new.keywords if each.arg not in differing]
    return ast.Call(new.func, new.args, kept + [each for each in old.keywords if each.arg in differing])


def is_wording(node: ast.expr) -> bool:
    return is_sentence(node) or bool(_ADDRESS_OR_RELEASE.fullmatch(string_of(node) or ""))


def _mean_the_same(old: object, new: object) -> bool:
    """A query or a regular expression can be spelt in many ways."""
    if not isinstance(old, str) or not isinstance(new, str):
        return old == new
    if _COLUMNS.match(old) and _COLUMNS.match(new):
        return _COLUMNS.sub("", old).lower().split() == _COLUMNS.sub("", new).lower().split()
    if "\\" not in old + new:
        return old == new
    # Only this private module of `re` shows what a pattern means.
    parser = import_module("re._parser")
    try:
        with warnings.catch_warnings(action="ignore"):
            return repr(parser.parse(old)) == repr(parser.parse(new))
    except (re.error, RecursionError, OverflowError):
        return False


def _fields_in(module: Module) -> set[str]:
    methods = {node.name for node in module.nodes if isinstance(node, FunctionNode)}
    return declared_in(module) - methods


def _inner_values(wrapped: ast.expr) -> list[ast.expr]:
    found = [wrapped]
    for node in found:
        found += _operands_of_alteration(node)
    return found[1:]


def _operands_of_alteration(node: ast.expr) -> list[ast.expr]:
    match node:
        case ast.Call(func=ast.Attribute(value=holder, attr=name), args=arguments) if name in _ALTERING_CALLS:
            return [holder, *arguments]
        case ast.Call(func=ast.Name(id=name), args=arguments) if name in _ALTERING_CALLS:
            return arguments
        case ast.BinOp(left=left, right=right) if not isinstance(node.op, ast.BitOr) and not string_of(left):
            return [left, right]
        case ast.UnaryOp(operand=operand) | ast.Subscript(value=operand, slice=ast.Slice()):
            return [operand]
        case ast.BoolOp(op=ast.Or(), values=[operand, ast.Constant() | ast.List() | ast.Dict()]):
            return [operand]
    return []


def _is_table(node: ast.expr) -> bool:
    """A collection that holds nothing but literals."""
    allowed = ast.List | ast.Tuple | ast.Set | ast.Dict | ast.Constant | ast.UnaryOp | ast.USub
    return not isinstance(node, ast.Constant | ast.UnaryOp) and all(isinstance(part, allowed) for part in walk(node))


def _only_extends_catalogue(old: ast.expr, new: ast.expr) -> bool:
    """A test of one more row in a long list of data would only repeat the row."""
    rows = getattr(old, "keys", None) or getattr(old, "elts", ())
    return len(rows) >= _ROWS_OF_A_CATALOGUE and Counter(_literals_in(old)) <= Counter(_literals_in(new))


def _literals_in(table: ast.expr) -> list[str]:
    return sorted(ascii(node.value) for node in walk(table) if isinstance(node, ast.Constant) and not is_wording(node))


def _is_reformatted(old: ast.expr, new: ast.expr) -> bool:
    """An f-string with the same values, and other text or format specifiers round them."""
    if not isinstance(old, ast.JoinedStr) or not isinstance(new, ast.JoinedStr):
        return False
    return _values_in(old) == _values_in(new) and not is_wording(new)


def _values_in(text: ast.JoinedStr) -> list[str]:
    return [ast.dump(part.value) for part in text.values if isinstance(part, ast.FormattedValue)]
