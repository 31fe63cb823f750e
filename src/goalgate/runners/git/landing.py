"""Brings an agent's accepted edit into the user's files and commits it, unless that would lose something."""

import os
from collections.abc import Sequence

from goalgate.core.errors import CannotJudge
from goalgate.core.git import git, split_paths, stage, try_git
from goalgate.core.git_index import index_entries
from goalgate.runners.git.branches import commit_of
from goalgate.runners.git.snapshots import PRIVATE_INDEX, Edit, Repository
from goalgate.runners.git.working_files import (
    OPEN_TO_ALL,
    Replacement,
    content_of,
    mode_as_private_as,
    replace,
    why_unsafe,
)
from goalgate.runners.scratch import scratch_folder


class EditsClash(CannotJudge):
    pass


def land(repository: Repository, before: str, after: str, also: Sequence[str], message: str) -> list[str]:
    """Apply an edit, and commit its files and `also`. After a kill, it can be run again.

    Gives the edited files that were left out of the commit, because the user does not track them.
    """
    if os.path.exists(lock := os.path.join(repository.git_folder, "index.lock")):
        raise CannotJudge("another git command is running; when it has ended, run `drive` again", lock)
    replacements, index = _replacements(repository, before, after), _Index(repository)
    edits = [replacement.edit for replacement in replacements]
    deleted = {edit.path for edit in edits if not edit.new_path}
    for replacement in replacements:
        edit = replacement.edit
        if problem := why_unsafe(repository.root, replacement, deleted) or index.would_lose(edit):
            raise EditsClash(f"{edit.path} {problem}, so none of the agent's edit was applied")
    modes = _modes_of_new_files(repository, edits, before, after)
    for replacement in replacements:
        replace(repository.root, replacement, modes.get(replacement.edit.path, OPEN_TO_ALL))
    untracked = _left_untracked(repository.edits(before, after), edits, index) - set(also)
    edited = {edit.path for edit in edits}
    _commit(repository, sorted((edited - untracked) | set(filter(index.may_commit, also))), message)
    return sorted(untracked - deleted)


def _replacements(repository: Repository, before: str, after: str) -> list[Replacement]:
    """Deletions come first, since they may clear the way for a new file."""
    edits = sorted(repository.edits(before, after, renames=False), key=lambda edit: edit.new_path != "")
    with scratch_folder() as scratch:
        old_files, new_files = os.path.join(scratch, "before"), os.path.join(scratch, "after")
        repository.export(before, old_files, [edit.path for edit in edits if edit.old_path])
        repository.export(after, new_files, [edit.path for edit in edits if edit.new_path])
        return [Replacement(edit, content_of(old_files, edit.path), content_of(new_files, edit.path)) for edit in edits]


def _modes_of_new_files(repository: Repository, edits: list[Edit], before: str, after: str) -> dict[str, int]:
    """Text that is moved or copied stays closed to those who could not read it."""
    added = [edit.path for edit in edits if not edit.old_path]
    if not added:
        return {}
    origins = repository.origins(before, after)
    # A file that is moved and much altered cannot be told from a new one.
    deleted = [edit.path for edit in edits if not edit.new_path and edit.path not in origins.values()]
    if_unknown = OPEN_TO_ALL
    for path in deleted:
        if_unknown &= mode_as_private_as(repository.root, path)
    return {
        path: mode_as_private_as(repository.root, origins[path]) if path in origins else if_unknown for path in added
    }


def _left_untracked(with_renames: list[Edit], edits: list[Edit], index: "_Index") -> set[str]:
    """The files that the user does not track, also under a new name."""
    untracked = {edit.path for edit in edits if index.stays_untracked(edit)}
    return untracked | {edit.new_path for edit in with_renames if edit.new_path and edit.old_path in untracked}


class _Index:
    """What the user has staged, by path from the project's root."""

    def __init__(self, repository: Repository) -> None:
        self._repository, root = repository, repository.root
        self._blobs: dict[str, str] = {}
        self._unwatched: set[str] = set()
        for entry in index_entries(root):
            self._blobs[entry.path] = entry.object_id
            if entry.tag in "hSs":
                self._unwatched.add(entry.path)
        status = ("--no-optional-locks", "status", "--porcelain", "-z", "--no-renames", "--untracked-files=no", ".")
        entries = split_paths(git(root, *status))
        # These have one version in HEAD, another in the index and a third on disk; or they are in conflict.
        self._partly_staged = {entry[3:].removeprefix(repository.prefix) for entry in entries if " " not in entry[:2]}

    def would_lose(self, edit: Edit) -> str | None:
        if edit.path in self._unwatched:
            return "is marked assume-unchanged or skip-worktree, and committing it could publish your local edits"
        if edit.path in self._partly_staged and self._blobs.get(edit.path) not in (edit.old_blob, edit.new_blob):
            return "has a staged version that differs from the file; commit, stage or unstage it first"
        return None

    def stays_untracked(self, edit: Edit) -> bool:
        if edit.path in self._blobs:
            return False
        # A deleted file that HEAD has is not in the index either, once an interrupted run has staged the deletion.
        if not edit.new_path:
            return try_git(self._repository.root, "cat-file", "-e", f"HEAD:./{edit.path}") is None
        return bool(edit.old_path) or self._repository.ignores(edit.path)

    def may_commit(self, path: str) -> bool:
        is_there = os.path.isfile(os.path.join(self._repository.root, path)) and not self._repository.ignores(path)
        return is_there and path not in self._unwatched and path not in self._partly_staged


def _commit(repository: Repository, paths: list[str], message: str) -> None:
    root, head = repository.root, commit_of(repository.root, "HEAD")
    # The index goes first: a kill after the commit must not leave what looks like a version that the user staged.
    stage(root, paths)
    with scratch_folder() as scratch:
        # A private index keeps whatever else the user has staged out of the commit.
        env = {"GIT_INDEX_FILE": os.path.join(scratch, "index")}
        git(repository.top, *PRIVATE_INDEX, "read-tree", head or "--empty", env=env)
        stage(root, paths, *PRIVATE_INDEX, env=env)
        tree = git(repository.top, *PRIVATE_INDEX, "write-tree", env=env)
    if tree == try_git(root, "rev-parse", "HEAD^{tree}"):
        return
    identity = [] if try_git(root, "var", "GIT_COMMITTER_IDENT") else ["-c", "user.name=goalgate", "-c", "user.email="]
    parents = ["-p", head] if head else []
    commit = git(root, *identity, "commit-tree", *parents, "-m", message, tree)
    git(root, "update-ref", "-m", "goalgate drive", "HEAD", commit, head or "")
