"""Pairs the definitions before a change with those after it, through renames and moves."""

import ast
from collections.abc import Callable, Hashable
from functools import cached_property

from goalgate.change.change import Change
from goalgate.change.diff.before import project_before
from goalgate.change.diff.shapes import NameKind
from goalgate.change.diff.units import MODULE_CODE, Unit, units_of
from goalgate.source.project import Project
from goalgate.source.semantics.symbols import Defined, resolve_qualified
from goalgate.source.syntax.nodes import FunctionNode

# Given a unit and its file's current path: a key that two units share if they are the same definition.
_MatchKey = Callable[[Unit, str], Hashable]
# From the surest to the loosest. Each is tried on the units that the earlier ones left unpaired.
_MATCH_KEYS: tuple[_MatchKey, ...] = (
    lambda unit, path: (path, unit.leaf),
    lambda unit, _: (unit.leaf, _shapes(unit)),
    lambda unit, path: (path, _shapes(unit), _names_used(unit)),
    lambda unit, _: (_shapes(unit), _names_used(unit)),
    lambda unit, path: (path, _shapes(unit)),
    lambda unit, _: _shapes(unit),
    lambda unit, _: unit if unit.name == MODULE_CODE else unit.leaf,
)
_MIN_LINES_KEPT, _MIN_SHARE_KEPT = 3, 0.6


class Pairing:
    """Covers the production modules that the change edits."""

    def __init__(self, change: Change) -> None:
        self.before = project_before(change)
        self.after = change.project
        self.moves = change.moves
        self.pairs: list[tuple[Unit, Unit]] = []
        # The members of an added or removed class are not listed apart from it.
        self.added: list[Unit] = []
        self.removed: list[Unit] = []
        old = _production_units(self.before, [edit.old_path for edit in change.edits])
        new = _production_units(self.after, [edit.new_path for edit in change.edits])
        self._pair(old, new)
        self._pair_copies(old, new)
        self._paired_keys = {(was.key, now.key) for was, now in self.pairs}
        self._renames: set[tuple[str, str]] = set()
        for was, now in self.pairs:
            self._renames |= _renames(was, now)

    def _pair(self, old: list[Unit], new: list[Unit]) -> None:
        for match_key in _MATCH_KEYS:
            old, new = self._pair_by(match_key, old, new)
        for was in list(old):
            if now := next((unit for unit in new if _is_renamed_and_altered(was, unit)), None):
                self.pairs.append((was, now))
                old.remove(was)
                new.remove(now)
        self.removed += old
        self.added += new

    def _pair_by(self, match_key: _MatchKey, old: list[Unit], new: list[Unit]) -> tuple[list[Unit], list[Unit]]:
        """Returns the old and the new units that are left unpaired."""
        # Members are only compared within a pair of classes, so their paths say nothing.
        candidates: dict[Hashable, list[Unit]] = {}
        for was in old:
            path = "" if was.owner else self.moves.now_at(was.module.path)
            candidates.setdefault(match_key(was, path), []).append(was)
        unpaired = []
        for now in new:
            path = "" if now.owner else now.module.path
            if matching := candidates.get(match_key(now, path)):
                was = matching.pop(0)
                self.pairs.append((was, now))
                self._pair(was.members, now.members)
            else:
                unpaired.append(now)
        return [was for matching in candidates.values() for was in matching], unpaired

    def _pair_copies(self, old: list[Unit], new: list[Unit]) -> None:
        """Splitting a module repeats variables such as its `logger`, and merging two drops one."""
        new_variables = _variables(new)
        copies = set()
        for was in _variables(old):
            for now in new_variables:
                if was.name == now.name and was.shape == now.shape and was.names == now.names:
                    self.pairs.append((was, now))
                    copies.add(now)
        self.added = [unit for unit in self.added if unit not in copies]

    @cached_property
    def altered(self) -> list[tuple[Unit, Unit]]:
        """The pairs that do not behave alike."""
        return [(was, now) for was, now in self.pairs if not self.is_same(was, now)]

    def is_same(self, was: Unit, now: Unit) -> bool:
        """Whether a pair behaves alike: it differs by renames and moves at most."""
        if was.shape != now.shape:
            return False
        # Python calls special methods by their names.
        if was.leaf != now.leaf and (was.leaf.endswith("__") or now.leaf.endswith("__")):
            return False
        return all(
            self._is_same_name(old.kind, old.text, new.text) for old, new in zip(was.names, now.names, strict=True)
        )

    def is_same_definition(self, old_key: str, new_key: str) -> bool:
        if old_key == new_key or (old_key, new_key) in self._paired_keys:
            return True
        path, _, name = old_key.rpartition(":")
        return path in self.moves.moved and new_key == f"{self.moves.moved[path]}:{name}"

    def _is_same_name(self, kind: NameKind, old: str, new: str) -> bool:
        if old == new:
            return True
        if kind == NameKind.REFERENCE:
            return self.is_same_definition(old, new)
        if kind == NameKind.TEXT:
            return self._strings_name_the_same(old, new)
        return (old, new) in self._renames

    def _strings_name_the_same(self, old: str, new: str) -> bool:
        """Wiring and settings name modules and classes in strings, which a move must bring up to date."""
        old_place, new_place = self.before.locate(old), self.after.locate(new)
        if not old_place or not new_place or "." not in old + new:
            return False
        old_module, old_member = old_place
        new_module, new_member = new_place
        if not old_member and not new_member:
            return self.moves.kept.get(old_module.path) == new_module.path
        was, now = resolve_qualified(old_module, old), resolve_qualified(new_module, new)
        return isinstance(was, Defined) and isinstance(now, Defined) and (was.key, now.key) in self._paired_keys


def pairing_of(change: Change) -> Pairing:
    return change.once("pairing", lambda: Pairing(change))


def _production_units(project: Project, paths: list[str]) -> list[Unit]:
    units = []
    for path in paths:
        if path in project.files and project.module(path).is_production:
            units += units_of(project.module(path))
    return units


def _is_renamed_and_altered(was: Unit, now: Unit) -> bool:
    """Whether a function keeps most of the lines of one that is gone from its place."""
    if not isinstance(was.node, FunctionNode) or not isinstance(now.node, FunctionNode):
        return False
    if not was.owner and was.module.path != now.module.path:
        return False
    old, new = _body_lines(was), _body_lines(now)
    kept = len(old & new)
    return kept >= _MIN_LINES_KEPT and kept >= len(old) * _MIN_SHARE_KEPT


def _body_lines(unit: Unit) -> set[str]:
    return {line.strip() for line in unit.module.lines[unit.node.lineno : unit.node.end_lineno]} - {"", ")", '"""'}


def _variables(units: list[Unit]) -> list[Unit]:
    return [unit for unit in units if isinstance(unit.node, ast.Assign | ast.AnnAssign)]


def _shapes(unit: Unit) -> Hashable:
    """Its shape and its members' shapes, in whatever order those are written."""
    return unit.shape, tuple(sorted(member.shape for member in unit.with_members if member is not unit))


def _names_used(unit: Unit) -> Hashable:
    """Without the paths that the keys of definitions begin with."""
    return tuple(name.text.rpartition(":")[2] for member in unit.with_members for name in member.names)


def _renames(was: Unit, now: Unit) -> set[tuple[str, str]]:
    """A name is renamed where it is declared, and only to one that was free: anything else is a swap."""
    found = {(was.leaf, now.leaf)}
    if was.shape != now.shape:
        return found
    for old, new in zip(was.names, now.names, strict=True):
        if old == new or old.kind not in (NameKind.PARAMETER, NameKind.FIELD):
            continue
        is_swap = new.text in _declared(was, old.kind) or old.text in _declared(now, old.kind)
        if not is_swap:
            found.add((old.text, new.text))
    return found


def _declared(unit: Unit, kind: NameKind) -> set[str]:
    """The parameters or fields that a unit declares. The fields that a method sets belong to its whole class."""
    if kind == NameKind.FIELD and unit.owner and isinstance(unit.node, FunctionNode):
        unit = unit.owner
    return {name.text for member in unit.with_members for name in member.names if name.kind == kind}
