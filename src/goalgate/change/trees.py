"""Checkouts of the base and of the new code, in which files are read or tests are run."""

import os
import posixpath
from collections.abc import Callable, Sequence
from functools import cached_property

from goalgate.config.tool_settings import SETTINGS_FILES
from goalgate.runners.git.branches import commit_of
from goalgate.runners.git.checkouts import Contents, check_out, redirect_links, require_commit, submodules_in
from goalgate.runners.git.ignored_source import IgnoredSource, uncommitted_source
from goalgate.runners.git.local_files import LocalFiles, bring, link_neighbours, list_local_files
from goalgate.runners.git.snapshots import Edit, Repository, holds_secrets

_NAME_DELIMITERS = ('"', "'", "/")


class Trees:
    """Makes checkouts of a change. With no `base_commit`, only the project's own files differ from the base's.

    `wholes` are trees of the repository's top that stand in for the base and for the files as they are.
    """

    def __init__(
        self,
        repository: Repository,
        base_commit: str | None,
        scratch: Callable[[], str],
        wholes: tuple[str, str] | None = None,
    ) -> None:
        self._repository = repository
        self._scratch = scratch
        self._given_base, self._given_now = wholes or ("", "")
        # After a rebase, `git gc` may have dropped the commit that a change began from.
        self._base_commit = commit_of(repository.root, base_commit) if base_commit else None
        self._read_only: dict[tuple[str, bool], str] = {}

    @cached_property
    def _head_commit(self) -> str | None:
        return commit_of(self._repository.root, "HEAD")

    @cached_property
    def whole_now(self) -> str:
        """The whole repository as it is judged."""
        if self._given_now:
            return self._given_now
        if self._repository.commits_only and self._head_commit:
            return self._head_commit
        return self._repository.snapshot(whole=True)

    @property
    def whole_base(self) -> str:
        """The whole repository as it was before the change."""
        return self._given_base or self._base_commit or self.whole_now

    @cached_property
    def local_files(self) -> LocalFiles:
        return list_local_files(self._repository)

    @cached_property
    def uncommitted_source(self) -> list[IgnoredSource]:
        ignored = self.local_files.extra
        if not self._repository.commits_only:
            # A working tree may have single modules of its own, such as local settings. Only `ci` does without.
            ignored = [path for path in ignored if not path.endswith(".py")]
        return uncommitted_source(self._repository, ignored, self.whole_base)

    def to_read(self, tree: str, at_base: bool) -> str:
        """The project's root in a shared checkout, in which nothing is run that writes."""
        if (tree, at_base) not in self._read_only:
            self._read_only[tree, at_base] = check_out(self._repository, self._contents(tree, at_base), self._new_top())
        return self._read_only[tree, at_base]

    def to_run(self, tree: str, at_base: bool, edits: Sequence[Edit] = ()) -> str:
        """The project's root in a new checkout that also has the submodules and the local files."""
        contents = self._contents(tree, at_base)._replace(edits=edits, untracked=self.local_files.untracked)
        top = self._new_top()
        root = check_out(self._repository, contents, top)
        redirect_links(self._repository, top)
        add_submodules(self._repository, top, as_edited=not at_base, with_local_files=True)
        bring(self._repository, self.local_files.extra, top, self._belongs_in_checkout)
        link_neighbours(self._repository, top)
        return root

    def _contents(self, tree: str, at_base: bool) -> Contents:
        commit = self._base_commit if at_base and self._base_commit else self._head_commit
        if not self._repository.prefix:
            return Contents(commit, tree)
        return Contents(commit, self.whole_base if at_base else self.whole_now, tree)

    def _new_top(self) -> str:
        return os.path.join(self._scratch(), os.path.basename(self._repository.top))

    @cached_property
    def _left_out(self) -> set[str]:
        # A folder that holds nothing else would still be importable, as a namespace package.
        packages = {source.path for source in self.uncommitted_source if f"{source.path}/__init__.py" in source.files}
        modules = {path for source in self.uncommitted_source for path in source.files}
        return packages | modules | set(self.uncommitted_package_data)

    @cached_property
    def uncommitted_package_data(self) -> list[str]:
        """For `ci`: the ignored files inside a package that the change is the first to name."""
        if not self._repository.commits_only:
            return []
        return [path for path in self.local_files.extra if self._is_package_data(path) and self._is_newly_named(path)]

    def _is_package_data(self, path: str) -> bool:
        is_in_package = os.path.isfile(os.path.join(self._repository.top, posixpath.dirname(path), "__init__.py"))
        return is_in_package and not path.endswith(".py") and not holds_secrets(path)

    def _is_newly_named(self, path: str) -> bool:
        """Whether a string in the Python code names the file now, and none did on the base."""
        name = posixpath.basename(path)
        spellings = [f"{left}{name}{right}" for left in _NAME_DELIMITERS for right in _NAME_DELIMITERS]
        if not self._repository.files_holding(self.whole_now, spellings, "*.py"):
            return False
        return not self._repository.files_holding(self.whole_base, spellings, "*.py")

    def _belongs_in_checkout(self, path: str) -> bool:
        """Source and tool settings count only where they are committed."""
        is_settings = (
            self._repository.commits_only
            and posixpath.basename(path) in SETTINGS_FILES
            and path in self.local_files.extra
        )
        return not is_settings and path not in self._left_out


def add_submodules(repository: Repository, top: str, as_edited: bool, with_local_files: bool) -> None:
    """With `as_edited`, a snapshot of a submodule's files stands in for its commit."""
    for path, commit in submodules_in(top, repository).items():
        submodule = repository.submodule(path)
        place = os.path.join(top, path)
        require_commit(submodule, commit)
        is_snapshot = as_edited and not repository.commits_only
        tree = submodule.snapshot() if is_snapshot else commit
        check_out(submodule, Contents(commit, tree), place)
        add_submodules(submodule, place, as_edited, with_local_files)
        if with_local_files:
            bring(submodule, list_local_files(submodule).extra, place, lambda _: True)
