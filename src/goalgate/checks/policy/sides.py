"""The two sides of a change, each under its own policy."""

import os
import posixpath
from collections.abc import Collection, Sequence
from functools import cached_property

from goalgate.change.change import Change
from goalgate.checks.policy.silencers import ASK_A_PERSON
from goalgate.checks.policy_cache import load_policy
from goalgate.config.policy import CONFIG_FILE, Policy
from goalgate.config.tool_settings import settings_in_force
from goalgate.core.errors import CannotJudge
from goalgate.core.files import read_bytes
from goalgate.core.names import matches_path
from goalgate.core.violation import Violation
from goalgate.source.cache.store import Store
from goalgate.source.project import Project


class Side:
    def __init__(self, change: Change, is_base: bool) -> None:
        self._change, self._is_base = change, is_base
        self.tree = change.base if is_base else change.tree

    @cached_property
    def root(self) -> str:
        return self._change.trees.to_read(self.tree, self._is_base)

    @cached_property
    def policy(self) -> Policy:
        named = self._change.policy.config_file
        return load_policy(self.root, Store(), named if os.path.isfile(os.path.join(self.root, named)) else CONFIG_FILE)

    @cached_property
    def project(self) -> Project | None:
        """None where the policy finds no layers, or does not fit the files."""
        try:
            return Project(self.root, self.policy, Store())
        except CannotJudge:
            return None

    @cached_property
    def paths(self) -> list[str]:
        return self._change.repository.paths(self.tree)

    def settings_file(self, tool: str) -> str:
        return (settings_in_force(self.root, tool) or ("", {}))[0]

    def text(self, path: str) -> str:
        content = (read_bytes(os.path.join(self.root, path)) if path else None) or b""
        return content.decode("utf-8-sig", errors="replace").replace("\r\n", "\n")


class Sides:
    def __init__(self, change: Change) -> None:
        self.change, self.old, self.new = change, Side(change, is_base=True), Side(change, is_base=False)
        self.edited = {path for edit in change.edits for path in (edit.old_path, edit.new_path) if path}
        self.edited |= {posixpath.relpath(edit.path, change.repository.prefix) for edit in change.outer_edits}
        self._origins = {edit.new_path: edit.old_path for edit in change.edits if edit.new_path}
        self._moves = {edit.old_path: edit.new_path for edit in change.edits if edit.old_path}

    def now_at(self, old_path: str) -> str:
        """Where a file of the base is now; empty if it is deleted."""
        return self._moves.get(old_path, old_path)

    def was_at(self, path: str) -> str:
        """Where a file was on the base; empty if it is new."""
        return self._origins.get(path, path)

    def follows_a_move(self, old_patterns: Sequence[str], pattern: str) -> bool:
        """Whether a new pattern matches only files that the old ones did, before they were moved."""
        before = {self.now_at(path) for path in self.old.paths if matches_path(path, old_patterns)}
        matched = {path for path in self.new.paths if matches_path(path, [pattern])}
        return bool(matched) and matched <= before

    def loosened(self, path: str, symbol: str, message: str, near: Collection[str] = (), step: str = "") -> Violation:
        """A violation in a settings file, at the line reached by finding each of the `near` texts in turn."""
        lines = self.new.text(path).split("\n")
        at = 0
        for text in near:
            at = next((index for index in range(at, len(lines)) if text in lines[index]), at)
        steps = (step or f"Put this part of {path} back as it was, and fix the code that it objects to.", ASK_A_PERSON)
        column = len(lines[at]) - len(lines[at].lstrip()) + 1
        return Violation(path, at + 1, column, symbol, message, steps, excerpt=lines[at].rstrip()[:500])
