"""Snapshots of a project's files as git trees. The user's index, stash and branches are never touched."""

import os
import re
from collections.abc import Sequence
from contextlib import suppress
from typing import NamedTuple

from goalgate.core.files import STATE_FOLDER, read_bytes, state_folder
from goalgate.core.git import GitFailed, ancestors, git, git_bytes, git_folder, join_paths, split_paths, stage, try_git

# Left out even where .gitignore does not name them: secrets, and what running the tools leaves behind.
_NEVER = (
    rf"(^|/)(({STATE_FOLDER}|__pycache__|\.[^/]*_cache|\.venv|site-packages)/|\.env$|\.coverage(\.[^/]*)?$)"
    r"|\.goalgate-unfinished$"
)


class Edit(NamedTuple):
    """One file's difference. A path is empty on the side where the file does not exist."""

    old_path: str
    new_path: str
    old_blob: str
    new_blob: str

    @property
    def path(self) -> str:
        return self.new_path or self.old_path


class Repository:
    """The git repository around a project root. Its trees and paths are all relative to that root."""

    def __init__(self, root: str) -> None:
        self.root = root
        if not (folder := git_folder(root)):
            raise GitFailed("this needs a git repository; run `git init` first")
        self.git_folder = folder
        top = next(place for place in ancestors(root) if os.path.lexists(os.path.join(place, ".git")))
        self.top = top
        self.prefix = "" if top == root else os.path.relpath(root, top).replace(os.sep, "/") + "/"

    def snapshot(self, whole: bool = False) -> str:
        """The working files that git does not ignore; with `whole`, as a tree of the repository's top."""
        from goalgate.runners.scratch import scratch_folder

        real = os.path.join(self.git_folder, "index")
        with scratch_folder(state_folder(self.root)) as scratch:
            env = {"GIT_INDEX_FILE": (index := os.path.join(scratch, "index"))}
            if content := read_bytes(real):
                # The copy keeps the real index's time, by which git knows which entries it can trust.
                with open(index, "wb") as file:
                    file.write(content)
                os.utime(index, ns=(0, os.stat(real).st_mtime_ns))
            if changed := self._unstaged(env):
                stage(self.top, changed, "-c", "core.safecrlf=false", env=env)
            tree = git(self.top, "write-tree", env=env)
        return self.tree_of(tree) if self.prefix and not whole else tree

    def _unstaged(self, env: dict[str, str]) -> list[str]:
        """`git add` with patterns to leave out takes twice as long as this on a large tree."""
        options = ("--porcelain", "-z", "--no-renames", "--untracked-files=all", "--ignore-submodules=dirty")
        entries = split_paths(git(self.root, "--no-optional-locks", "status", *options, ".", env=env))
        unstaged = [(entry[1], entry[3:]) for entry in entries if entry[1] != " " and not entry.endswith("/")]
        return [path for state, path in unstaged if state != "?" or not re.search(_NEVER, path[len(self.prefix) :])]

    def tree_of(self, commit: str | None) -> str:
        """The project's tree in a commit; the empty tree where there is no commit, or no project in it."""
        found = commit and try_git(self.top, "rev-parse", "--verify", "--quiet", f"{commit}:{self.prefix}")
        return found or git(self.top, "mktree")

    def keep(self, *trees: str) -> None:
        """Protect snapshots from `git gc`. A ref to a tree shows in no branch list or log."""
        updates = "".join(f"update refs/goalgate/snapshots/{tree} {tree}\n" for tree in set(trees))
        try:
            git_bytes(self.top, "update-ref", "--stdin", stdin=updates.encode())
        except GitFailed:
            # A killed run may have left a lock on one of these refs; a second name protects the tree as well.
            for tree in trees:
                git(self.top, "update-ref", f"refs/goalgate/snapshots/{tree}-{os.getpid()}", tree)

    def edits(self, old: str, new: str, renames: bool = True) -> list[Edit]:
        if old == new:
            return []
        renaming = "-M" if renames else "--no-renames"
        fields = iter(split_paths(os.fsdecode(self._compare(old, new, "-r", "-z", renaming))))
        found = []
        for header in fields:
            _, _, old_blob, new_blob, status = header.split()
            path = next(fields)
            new_path = next(fields) if status[0] == "R" else "" if status == "D" else path
            found.append(Edit("" if status == "A" else path, new_path, old_blob, new_blob))
        return found

    def diff(self, old: str, new: str) -> str:
        return self._compare(old, new, "-p", "-M").decode(errors="replace")

    def _compare(self, old: str, new: str, *options: str) -> bytes:
        try:
            return git_bytes(self.top, "diff-tree", *options, old, new)
        except GitFailed:
            self.require(old, new)
            raise

    def require(self, *trees: str) -> None:
        if any(try_git(self.top, "cat-file", "-e", tree) is None for tree in trees):
            problem = f"git lacks a snapshot that the trace names; {STATE_FOLDER}/ may come from another clone"
            raise GitFailed(f"{problem}. A person can begin afresh with `goalgate start NAME --again`")

    def read(self, blob: str) -> bytes:
        return git_bytes(self.top, "cat-file", "blob", blob)

    def ignores(self, path: str) -> bool:
        return try_git(self.root, "check-ignore", "--quiet", "--", f"./{path}") is not None

    def paths(self, tree: str) -> list[str]:
        return split_paths(git(self.top, "ls-tree", "-rz", "--name-only", tree))

    def export(self, tree: str, folder: str, only: Sequence[str] | None = None) -> None:
        """Write a tree's files into a folder that has a sibling place for the private index."""
        os.makedirs(folder, exist_ok=True)
        env = {"GIT_INDEX_FILE": (index := folder.rstrip("/\\") + ".index"), "GIT_DIR": self.git_folder}
        try:
            git(folder, "--work-tree=.", "-c", "core.sparseCheckout=false", "read-tree", tree, env=env)
            which = ["--all"] if only is None else ["-z", "--stdin"]
            git_bytes(
                folder, "--work-tree=.", "checkout-index", "--force", *which, env=env, stdin=join_paths(only or ())
            )
        finally:
            with suppress(FileNotFoundError):
                os.remove(index)
