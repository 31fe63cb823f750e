"""Pairs the definitions before a change with those after it, through renames and moves."""

import ast
from collections.abc import Callable, Hashable

from goalgate.change.change import Change
from goalgate.change.diff.before import project_before
from goalgate.change.diff.units import FIELD, MODULE_CODE, PARAMETER, REFERENCE, TEXT, Unit, units_of
from goalgate.source.project import Project
from goalgate.source.semantics.symbols import Defined, resolve_qualified
from goalgate.source.syntax.nodes import FunctionNode


class Pairing:
    """Covers the production modules that the change edits."""

    def __init__(self, change: Change) -> None:
        self.before, self.after = project_before(change), change.project
        self.moved = {edit.old_path: edit.new_path for edit in change.edits if edit.old_path and edit.new_path}
        self.pairs: list[tuple[Unit, Unit]] = []
        # The members of an added or removed class are not listed apart from it.
        self.added: list[Unit] = []
        self.removed: list[Unit] = []
        old = _units(self.before, [edit.old_path for edit in change.edits])
        new = _units(self.after, [edit.new_path for edit in change.edits])
        self._pair(old, new)
        self._pair_copies(old, new)
        self._keys = {(was.key, now.key) for was, now in self.pairs}
        self._renames = {rename for was, now in self.pairs for rename in _renames(was, now)}

    def _pair(self, old: list[Unit], new: list[Unit]) -> None:
        likenesses: list[Callable[[Unit, str], Hashable]] = [
            lambda unit, path: (path, unit.leaf),
            lambda unit, _: (unit.leaf, _build(unit)),
            lambda unit, path: (path, _build(unit), _words(unit)),
            lambda unit, _: (_build(unit), _words(unit)),
            lambda unit, path: (path, _build(unit)),
            lambda unit, _: _build(unit),
            lambda unit, _: unit if unit.name == MODULE_CODE else unit.leaf,
        ]
        for likeness in likenesses:
            waiting: dict[Hashable, list[Unit]] = {}
            for unit in old:
                path = "" if unit.owner else self.moved.get(unit.module.path, "")
                waiting.setdefault(likeness(unit, path), []).append(unit)
            unpaired = []
            for unit in new:
                if alike := waiting.get(likeness(unit, "" if unit.owner else unit.module.path)):
                    self.pairs.append((was := alike.pop(0), unit))
                    self._pair(was.members, unit.members)
                else:
                    unpaired.append(unit)
            old, new = [unit for alike in waiting.values() for unit in alike], unpaired
        self.removed += old
        self.added += new

    def _pair_copies(self, old: list[Unit], new: list[Unit]) -> None:
        """Splitting a module repeats variables such as its `logger`, and merging two drops one."""
        variables = [[u for u in side if isinstance(u.node, ast.Assign | ast.AnnAssign)] for side in (old, new)]
        copies = [
            (was, now)
            for was in variables[0]
            for now in variables[1]
            if (was.name, was.shape, was.names) == (now.name, now.shape, now.names)
        ]
        self.pairs += copies
        self.added = [unit for unit in self.added if all(unit is not now for _, now in copies)]

    def is_same(self, was: Unit, now: Unit) -> bool:
        if was.shape != now.shape or (was.leaf != now.leaf and "__" in (was.leaf[-2:], now.leaf[-2:])):
            return False
        return all(self._is_same_name(kind, a, b) for (kind, a), (_, b) in zip(was.names, now.names, strict=True))

    def is_same_definition(self, old_key: str, new_key: str) -> bool:
        path, _, name = old_key.rpartition(":")
        return new_key in (old_key, f"{self.moved.get(path)}:{name}") or (old_key, new_key) in self._keys

    def _is_same_name(self, kind: str, old: str, new: str) -> bool:
        if old == new:
            return True
        if kind == REFERENCE:
            return self.is_same_definition(old, new)
        return self._names_the_same(old, new) if kind == TEXT else (old, new) in self._renames

    def _names_the_same(self, old: str, new: str) -> bool:
        """Wiring and settings name modules and classes in strings, which a move must bring up to date."""
        was, now = self.before.locate(old), self.after.locate(new)
        if not (was and now and "." in old + new):
            return False
        if not was[1] and not now[1]:
            return self.moved.get(was[0].path) == now[0].path
        first, second = resolve_qualified(was[0], old), resolve_qualified(now[0], new)
        return isinstance(first, Defined) and isinstance(second, Defined) and (first.key, second.key) in self._keys


def pairing_of(change: Change) -> Pairing:
    return change.once("pairing", lambda: Pairing(change))


def _units(project: Project, paths: list[str]) -> list[Unit]:
    modules = [project.module(path) for path in paths if path in project.files]
    return [unit for module in modules if module.is_production for unit in units_of(module)]


def _build(unit: Unit) -> Hashable:
    return unit.shape, tuple(sorted(member.shape for member in unit.family[1:]))


def _words(unit: Unit) -> Hashable:
    return tuple(name.rpartition(":")[2] for member in unit.family for _, name in member.names)


def _renames(was: Unit, now: Unit) -> set[tuple[str, str]]:
    """A name is renamed where it is declared, and only to one that was free: anything else is a swap."""
    found = {(was.leaf, now.leaf)}
    if was.shape == now.shape:
        for (kind, old), (_, new) in zip(was.names, now.names, strict=True):
            if (
                old != new
                and kind in (PARAMETER, FIELD)
                and new not in _declared(was, kind)
                and old not in _declared(now, kind)
            ):
                found.add((old, new))
    return found


def _declared(unit: Unit, kind: str) -> set[str]:
    holder = unit.owner if kind == FIELD and unit.owner and isinstance(unit.node, FunctionNode) else unit
    return {name for member in holder.family for declared, name in member.names if declared == kind}
