"""The scratch checkout in which an agent works."""

import os
import posixpath
from collections.abc import Iterator
from contextlib import contextmanager

from goalgate.change.trees import add_submodules
from goalgate.core.git import try_git
from goalgate.runners.git.branches import commit_of
from goalgate.runners.git.checkouts import Contents, check_out, redirect_links, relink, submodules_in
from goalgate.runners.git.snapshots import Repository
from goalgate.runners.scratch import scratch_folder


class Workspace:
    """It has the user's files as they are, but none that git ignores."""

    def __init__(self, repository: Repository, top: str) -> None:
        self._repository, self._top = repository, top
        self._whole = repository.snapshot(whole=True)
        # The project's snapshot as the agent found it, and its folder.
        self.before = repository.tree_of(self._whole)
        self.root = check_out(repository, Contents(commit_of(repository.root, "HEAD"), self._whole), top)
        self._links = redirect_links(repository, top)
        add_submodules(repository, top, as_edited=True, with_local_files=False)
        self._submodules = {path: self._state_of(path) for path in submodules_in(top, repository)}

    def snapshot(self) -> str:
        for link, target in self._links.items():
            if os.path.islink(link) and os.readlink(link).startswith(self._top):
                relink(link, target)
        return self._repository.snapshot_of_copy(self._top, self._whole)

    def edited_submodules(self) -> list[str]:
        """By their paths from the project's root. No snapshot holds such an edit."""
        edited = [path for path, state in self._submodules.items() if self._state_of(path) != state]
        return [posixpath.relpath(path, self._repository.prefix or ".") for path in edited]

    def _state_of(self, submodule: str) -> str | None:
        status = ("status", "--porcelain=v2", "--branch", "--", ".", ":!*.pyc")
        return try_git(self._top, "-C", submodule, *status)


@contextmanager
def workspace_for(repository: Repository) -> Iterator[Workspace]:
    with scratch_folder() as scratch:
        yield Workspace(repository, os.path.join(scratch, os.path.basename(repository.top)))
