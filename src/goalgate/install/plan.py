"""What an installer is given, and what it gives back. Installers write nothing themselves."""

import os
from collections.abc import Sequence
from typing import NamedTuple

from goalgate.core.git import try_git


class Site(NamedTuple):
    root: str
    # The value of --from.
    source: str | None = None

    @property
    def top(self) -> str:
        """The top of the repository, which in a monorepo is above the project's root."""
        return os.path.realpath(try_git(self.root, "rev-parse", "--show-toplevel") or self.root)

    @property
    def subfolder(self) -> str:
        return os.path.relpath(self.root, self.top).replace(os.sep, "/")

    @property
    def main_branch(self) -> str:
        if remote := try_git(self.root, "symbolic-ref", "--short", "refs/remotes/origin/HEAD"):
            return remote
        known = try_git(self.root, "branch", "--list", "--format=%(refname:short)", "main", "master")
        return (known or "main").split()[0]


class Plan(NamedTuple):
    path: str
    # With line feeds, whatever the file uses.
    text: str
    # What the file held when `text` was made from it.
    read: str
    notes: Sequence[str] = ()
