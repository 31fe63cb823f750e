"""Edits that are themselves mutants: a constant, a boundary or an operator changed in code that is otherwise the same.

No refactor makes such an edit, so each needs a test that fails without it.
"""

import ast
from collections import Counter
from collections.abc import Iterator
from typing import NamedTuple

from goalgate.change.change import Change
from goalgate.change.diff.behaviour import changed_functions
from goalgate.change.diff.non_behavioural import is_non_behavioural
from goalgate.change.diff.normal_form import fields_that_matter
from goalgate.change.diff.pairing import pairing_of
from goalgate.change.diff.units import Unit
from goalgate.change.logic.incidental import incidental_nodes
from goalgate.change.logic.library_code import is_library_call
from goalgate.change.logic.novelty import FoundPart, novelty_of, shared_names
from goalgate.change.logic.parts import PartKind
from goalgate.change.logic.signatures import Signer, number_behind
from goalgate.change.logic.undoing import Undoing, is_wording, with_old_keywords
from goalgate.change.test_diff.vocabulary import renamed_words
from goalgate.core.names import words
from goalgate.source.module import Module
from goalgate.source.semantics.symbols import External, resolve
from goalgate.source.syntax import standard_decorators
from goalgate.source.syntax.nodes import FunctionNode, contrasted, last_name, shown, walk

_OTHER_SIDE_OF_BOUNDARY = {ast.Lt: ast.LtE, ast.LtE: ast.Lt, ast.Gt: ast.GtE, ast.GtE: ast.Gt}
_NO_DECORATOR = ast.parse("lambda function: function", mode="eval").body
_RELEASE_WORDS = frozenset(("version", "release", "copyright", "revision"))


class ValueEdit(NamedTuple):
    module: Module
    # Of the function, class or variable that it is in.
    name: str
    node: ast.expr
    # What stood in its place, in the names of the code as it is now.
    undone: ast.expr

    @property
    def description(self) -> str:
        if self.undone is _NO_DECORATOR:
            return f"{self.name} gains `@{shown(self.node)}`"
        old, new = contrasted(self.undone, self.node)
        return f"`{old}` became `{new}` in {self.name}"


class _Difference(NamedTuple):
    old: object
    new: object


def value_edits(change: Change) -> list[ValueEdit]:
    def find() -> list[ValueEdit]:
        found = []
        for was, now in pairing_of(change).altered:
            if not _is_about_the_release(now):
                found += _UnitComparison(change, was, now).value_edits()
        known = {node for edit in found for node in walk(edit.node)}
        found += [*_added_decorators(change), *_fields_no_longer_compared(change)]
        in_rewrites = [*_moved_limits(change), *_altered_keywords(change)]
        return found + [edit for edit in in_rewrites if known.isdisjoint(walk(edit.node))]

    return change.once("value edits", find)


def with_other_boundary(comparison: ast.Compare) -> ast.Compare | None:
    """`a <= b` for `a < b`, and so on."""
    other = _OTHER_SIDE_OF_BOUNDARY.get(type(comparison.ops[0]))
    return ast.Compare(comparison.left, [other(), *comparison.ops[1:]], comparison.comparators) if other else None


def _is_about_the_release(unit: Unit) -> bool:
    is_variable = isinstance(unit.node, ast.Assign | ast.AnnAssign)
    return is_variable and (unit.leaf.startswith("__") or not _RELEASE_WORDS.isdisjoint(words(unit.leaf)))


class _UnitComparison:
    def __init__(self, change: Change, was: Unit, now: Unit) -> None:
        self._change, self._was, self._now = change, was, now
        shared = shared_names(was.node, now.node)
        self._old = Signer(was.module, renamed_words(change), shared)
        self._new = Signer(now.module, {}, shared)
        self._undoing = Undoing(change, self._old, self._new, shared)

    def value_edits(self) -> list[ValueEdit]:
        edits = []
        for old, new in self._differences(self._was.nodes, self._now.nodes):
            if not isinstance(old, ast.expr) or not isinstance(new, ast.expr):
                return []
            if is_wording(old) and is_wording(new):
                continue
            undone = self._undoing.undone(old, new)
            if undone is None:
                return []
            edits.append(ValueEdit(self._now.module, self._now.name, new, undone))
        settings = self._library_settings()
        return [edit for edit in edits if edit.node not in settings]

    def _library_settings(self) -> set[ast.AST]:
        """A literal that is handed straight to a library, such as a time-out, often shows only with the real thing."""
        found: set[ast.AST] = set()
        for node in (node for root in self._now.nodes for node in walk(root)):
            if isinstance(node, ast.Call) and is_library_call(self._change, self._now.module, node):
                found.update(keyword.value for keyword in node.keywords if keyword.arg != "default")
        return found

    def _differences(self, old: object, new: object) -> Iterator[_Difference]:
        """The smallest pieces in which two versions differ."""
        if isinstance(old, list) and isinstance(new, list):
            old, new = _that_matter(self._was.module, old), _that_matter(self._now.module, new)
            if len(old) != len(new):
                yield _Difference(old, new)
                return
            for old_item, new_item in zip(old, new, strict=True):
                yield from self._differences(old_item, new_item)
        elif not isinstance(old, ast.AST) or not isinstance(new, ast.AST):
            # Names that are declared here, such as a parameter's, may be changed freely.
            if type(old) is not type(new):
                yield _Difference(old, new)
        elif self._old.of(old) != self._new.of(new):
            yield from self._differences_in_node(old, new)

    def _differences_in_node(self, old: ast.AST, new: ast.AST) -> Iterator[_Difference]:
        is_leaf = isinstance(new, ast.Constant | ast.Name | ast.Attribute | ast.JoinedStr)
        is_edit = isinstance(old, ast.expr) and isinstance(new, ast.expr) and self._undoing.undone(old, new)
        if is_edit or is_leaf or type(old) is not type(new):
            yield _Difference(old, new)
            return
        for (field, old_value), (_, new_value) in zip(fields_that_matter(old), fields_that_matter(new), strict=True):
            if field != "body" or not isinstance(new, ast.ClassDef):
                yield from self._differences(old_value, new_value)
            elif isinstance(old, ast.ClassDef):
                yield from self._differences(_fields_of(old), _fields_of(new))


def _that_matter(module: Module, items: list[object]) -> list[object]:
    incidental = incidental_nodes(module)
    kept = [item for item in items if item not in incidental]
    return [item for item in kept if not (isinstance(item, ast.stmt) and is_non_behavioural(item))]


def _fields_of(node: ast.ClassDef) -> list[ast.stmt]:
    fields = [statement for statement in node.body if isinstance(statement, ast.Assign | ast.AnnAssign)]
    return [field for field in fields if not any(last_name(part).startswith("__") for part in walk(field))]


def _added_decorators(change: Change) -> Iterator[ValueEdit]:
    """One that is put on an old function, and is more than a way to call it or a hint to a tool."""
    for function in changed_functions(change):
        was, now = function.counterpart, function.node
        if was is None or novelty_of(change).new_in(function) or len(was.decorator_list) >= len(now.decorator_list):
            continue
        known = {*map(last_name, was.decorator_list), *standard_decorators.PASSIVE}
        for decorator in now.decorator_list:
            origin = resolve(function.module, getattr(decorator, "func", decorator))
            is_passive = isinstance(origin, External) and origin.startswith(standard_decorators.PASSIVE_ORIGINS)
            if last_name(decorator) not in known and not is_passive:
                yield ValueEdit(function.module, function.name, decorator, _NO_DECORATOR)


def _fields_no_longer_compared(change: Change) -> Iterator[ValueEdit]:
    """`compare=False` on an old field of a data class makes every `==` in the tests ask less."""
    for was, now in pairing_of(change).altered:
        if not isinstance(was.node, ast.ClassDef) or not isinstance(now.node, ast.ClassDef):
            continue
        compared = {name for name, switch in _comparison_switches(was.node).items() if switch is None}
        for name, switch in _comparison_switches(now.node).items():
            if switch and name in compared:
                yield ValueEdit(now.module, f"{now.name}.{name}", switch, ast.Constant(True))


def _comparison_switches(subject: ast.ClassDef) -> dict[str, ast.expr | None]:
    """Each field, with the `False` that leaves it out of `==`, if any."""
    found: dict[str, ast.expr | None] = {}
    for field in subject.body:
        if isinstance(field, ast.AnnAssign):
            given = [each.value for each in getattr(field.value, "keywords", ()) if each.arg in ("compare", "eq")]
            found[last_name(field.target)] = next((each for each in given if ast.unparse(each) == "False"), None)
    return found


def _altered_keywords(change: Change) -> Iterator[ValueEdit]:
    """Calls that come out of a rewrite without a keyword that they had, or with one more."""
    for function in changed_functions(change):
        old_calls, new_calls = _only_calls(function.counterpart), _only_calls(function.node)
        for name in sorted(old_calls.keys() & new_calls.keys()):
            if undone := with_old_keywords(change, old_calls[name], new_calls[name]):
                yield ValueEdit(function.module, function.name, new_calls[name], undone)


def _only_calls(function: FunctionNode | None) -> dict[str, ast.Call]:
    """By name, the calls of what a function calls just once."""
    calls = [node for node in walk(function) if isinstance(node, ast.Call)] if function else []
    counts = Counter(map(last_name, calls))
    return {last_name(call): call for call in calls if counts[last_name(call)] == 1 and last_name(call) != "sorted"}


def _moved_limits(change: Change) -> Iterator[ValueEdit]:
    """Comparisons that come out of a rewrite or a move with another boundary, or another number."""
    novelty = novelty_of(change)
    gone = [found for found in novelty.gone if found.part.kind is PartKind.QUESTION]
    for new in novelty.new:
        if new.part.kind is not PartKind.QUESTION or not isinstance(new.node, ast.Compare):
            continue
        module = new.function.module
        for undone in _with_other_limits(module, new.node, gone):
            signature = Signer(module, {}).of_question(undone)
            if signature != new.renamed and any(old.renamed == signature for old in gone):
                yield ValueEdit(module, new.function.name, new.node, undone)
                break


def _with_other_limits(module: Module, comparison: ast.Compare, gone: list[FoundPart]) -> Iterator[ast.Compare]:
    other_boundary = with_other_boundary(comparison)
    if other_boundary is None:
        return
    yield other_boundary
    number = number_behind(module, comparison.comparators[0])
    for old in gone:
        if number is not None and isinstance(old.node, ast.Compare) and old.node.ops[0] is comparison.ops[0]:
            old_number = number_behind(old.function.module, old.node.comparators[0])
            # Where a constant is edited, that is the one edit.
            name = last_name(comparison.comparators[0])
            if old_number is not None and not (name and name == last_name(old.node.comparators[0])):
                yield ast.Compare(comparison.left, comparison.ops, [ast.Constant(old_number)])
