"""The two sides of a change, each under its own policy."""

import os
import posixpath
from collections.abc import Collection, Sequence
from functools import cached_property

from goalgate.change.change import Change
from goalgate.change.diff.before import open_with_own_layout
from goalgate.checks.policy.silencers import ASK_A_PERSON
from goalgate.checks.policy_cache import load_policy
from goalgate.config.policy import CONFIG_FILE, Policy
from goalgate.config.tool_settings import Settings, settings_in_force
from goalgate.core.files import read_bytes
from goalgate.core.names import matches_path
from goalgate.core.violation import Violation
from goalgate.source.cache.store import Store
from goalgate.source.project import Project


class Side:
    """The files before a change, or those after it."""

    def __init__(self, change: Change, is_base: bool) -> None:
        self._change = change
        self._is_base = is_base
        self.tree = change.base if is_base else change.tree

    @cached_property
    def root(self) -> str:
        return self._change.trees.to_read(self.tree, self._is_base)

    @cached_property
    def policy(self) -> Policy:
        config_file = self._change.policy.config_file
        if not os.path.isfile(os.path.join(self.root, config_file)):
            config_file = CONFIG_FILE
        return load_policy(self.root, Store(), config_file)

    @cached_property
    def project(self) -> Project | None:
        """None where the policy finds no layers, or does not fit the files."""
        return open_with_own_layout(self.root, self.policy)

    @cached_property
    def paths(self) -> list[str]:
        return self._change.repository.paths(self.tree)

    def settings(self, tool: str) -> tuple[str, Settings]:
        """The file that a tool takes its settings from, and those settings. Both are empty if there is none."""
        return settings_in_force(self.root, tool) or ("", {})

    def settings_file(self, tool: str) -> str:
        path, _ = self.settings(tool)
        return path

    def text(self, path: str) -> str:
        """Empty if there is no such file."""
        if not path:
            return ""
        content = read_bytes(os.path.join(self.root, path)) or b""
        return content.decode("utf-8-sig", errors="replace").replace("\r\n", "\n")

    def has_module(self, name: str) -> bool:
        """The name may be relative to a package, as the layers of an import contract are."""
        name_of = self._change.project.layout.name_of
        return any(path.endswith(".py") and f".{name}." in f".{name_of(path)}." for path in self.paths)


class Sides:
    def __init__(self, change: Change) -> None:
        self.change = change
        self.moves = change.moves
        self.old = Side(change, is_base=True)
        self.new = Side(change, is_base=False)
        # Old and new paths, from the project's root. Those outside the project begin with `..`.
        self.edited = {edit.old_path for edit in change.edits if edit.old_path}
        self.edited |= {edit.new_path for edit in change.edits if edit.new_path}
        self.edited |= {posixpath.relpath(edit.path, change.repository.prefix) for edit in change.outer_edits}

    def old_path_of(self, path: str) -> str:
        """The path by which the base's settings would judge a file: where it was, or its own if it is new."""
        return self.moves.was_at(path) or path

    def is_module_gone(self, name: str) -> bool:
        """Whether the change deletes or renames a module, so that settings have to stop naming it."""
        return self.old.has_module(name) and not self.new.has_module(name)

    def follows_a_move(self, old_patterns: Sequence[str], pattern: str) -> bool:
        """Whether a new pattern matches only files that the old ones did, before they were moved."""
        before = {self.moves.now_at(path) for path in self.old.paths if matches_path(path, old_patterns)}
        matched = {path for path in self.new.paths if matches_path(path, [pattern])}
        return bool(matched) and matched <= before

    def violation(self, path: str, symbol: str, message: str, near: Collection[str] = (), step: str = "") -> Violation:
        """A violation in a settings file, at the line reached by finding each of the `near` texts in turn."""
        lines = self.new.text(path).split("\n")
        index = 0
        for text in near:
            index = next((later for later in range(index, len(lines)) if text in lines[later]), index)
        line = lines[index]
        indent = len(line) - len(line.lstrip())
        steps = (step or f"Put this part of {path} back as it was, and fix the code that it objects to.", ASK_A_PERSON)
        return Violation(path, index + 1, indent + 1, symbol, message, steps, excerpt=line.rstrip()[:500])
