"""Brings an agent's accepted edit into the user's files and commits it, unless that would lose something."""

import os
import stat
from collections.abc import Sequence
from contextlib import suppress

from goalgate.core.errors import CannotJudge
from goalgate.core.files import read_bytes, write_atomically
from goalgate.core.git import git, split_paths, stage, try_git
from goalgate.runners.git.branches import commit_of
from goalgate.runners.git.snapshots import EXECUTABLE, PRIVATE_INDEX, SUBMODULE, Edit, Repository
from goalgate.runners.scratch import scratch_folder

# A file's bytes, a link's target, or None where there is neither.
_Content = bytes | str | None


class EditsClash(CannotJudge):
    pass


def land(repository: Repository, before: str, after: str, also: Sequence[str], message: str) -> list[str]:
    """Apply an edit, and commit its files and `also`. After a kill, it can be run again.

    Gives the edited files that were left out of the commit, because the user does not track them.
    """
    if os.path.exists(lock := os.path.join(repository.git_folder, "index.lock")):
        raise CannotJudge("another git command is running; when it has ended, run `drive` again", lock)
    edits = repository.edits(before, after, renames=False)
    index = _Index(repository)
    with scratch_folder() as scratch:
        old_files, new_files = os.path.join(scratch, "before"), os.path.join(scratch, "after")
        repository.export(before, old_files, [edit.path for edit in edits if edit.old_path])
        repository.export(after, new_files, [edit.path for edit in edits if edit.new_path])
        versions = {edit: (_content(old_files, edit.path), _content(new_files, edit.path)) for edit in edits}
    deleted = {edit.path for edit in edits if not edit.new_path}
    for edit in edits:
        if problem := _would_lose(repository.root, edit, *versions[edit], deleted) or index.would_lose(edit):
            raise EditsClash(f"{edit.path} {problem}, so none of the agent's edit was applied")
    for edit in sorted(edits, key=lambda edit: bool(edit.new_path)):
        _apply(repository.root, edit, *versions[edit])
    untracked = [edit.path for edit in edits if edit.path not in also and index.stays_untracked(edit)]
    untracked += [moved.new_path for moved in repository.edits(before, after) if _carries_on(moved, untracked)]
    paths = [edit.path for edit in edits if edit.path not in untracked]
    paths += [path for path in also if path not in paths and index.may_commit(path)]
    _commit(repository, paths, message)
    return [path for path in untracked if path not in deleted]


def _carries_on(edit: Edit, untracked: list[str]) -> bool:
    """Whether it is an untracked file under a new name."""
    return edit.old_path in untracked and edit.new_path not in ("", *untracked)


def _content(root: str, path: str) -> _Content:
    """Nothing is read through a link."""
    place = os.path.join(root, path)
    if any(os.path.islink(os.path.join(root, folder)) for folder in _folders_above(path)):
        return None
    if os.path.islink(place):
        return os.readlink(place)
    return read_bytes(place) if os.path.isfile(place) else None


def _folders_above(path: str) -> list[str]:
    return [path[:end] for end, character in enumerate(path) if character == "/"]


def _is_same(one: _Content, other: _Content) -> bool:
    """git may hand out a text file with other line endings than the user's copy has."""
    if isinstance(one, bytes) and isinstance(other, bytes) and b"\0" not in one:
        return one in (other, _with_endings(other, b"\n"), _with_endings(other, b"\r\n"))
    return one == other


def _with_endings(content: bytes, ending: bytes) -> bytes:
    return content.replace(b"\r\n", b"\n").replace(b"\n", ending)


def _would_lose(root: str, edit: Edit, old: _Content, new: _Content, deleted: set[str]) -> str | None:
    """Why the file on disk is not what the agent was given, if it is not."""
    if SUBMODULE in (edit.old_mode, edit.new_mode):
        return "is a submodule"
    for folder in _folders_above(edit.path) if edit.new_path else ():
        place = os.path.join(root, folder)
        if folder not in deleted and os.path.lexists(place) and (os.path.islink(place) or not os.path.isdir(place)):
            return f"would lie inside {folder}, which is a file or a link here"
    place, now = os.path.join(root, edit.path), _content(root, edit.path)
    if edit.new_path and now is None and os.path.lexists(place) and deleted.isdisjoint(_folders_above(edit.path)):
        inside = [os.path.join(folder, name) for folder, inner, names in os.walk(place) for name in names + inner]
        kept = [file for file in inside if os.path.islink(file) or not os.path.isdir(file)]
        if not os.path.isdir(place) or not {os.path.relpath(f, root).replace(os.sep, "/") for f in kept} <= deleted:
            return "is a folder here, with files that the agent did not see"
    if _is_same(now, old) or _is_same(now, new):
        return None
    if old is None:
        return "exists here, but the agent did not see it"
    return "changed while the agent worked, or holds more than git stores of it"


def _apply(root: str, edit: Edit, old: _Content, new: _Content) -> None:
    place, now = os.path.join(root, edit.path), _content(root, edit.path)
    if now is not None and not (isinstance(now, bytes) and isinstance(new, bytes)):
        os.remove(place)
    if new is None:
        # As git does: an empty folder would still be an importable package, or stand in a new file's way.
        for folder in reversed(_folders_above(edit.path)):
            with suppress(OSError):
                os.rmdir(os.path.join(root, folder))
        return
    for folder, _, _ in os.walk(place, topdown=False):
        os.rmdir(folder)
    if isinstance(new, str):
        os.makedirs(os.path.dirname(place), exist_ok=True)
        os.symlink(new, place)
        return
    if isinstance(now, bytes) and now != old and _is_same(now, old):
        new = _with_endings(new, b"\r\n" if b"\r\n" in now else b"\n")
    if now != new:
        write_atomically(place, new)
    if (edit.old_mode == EXECUTABLE) != (edit.new_mode == EXECUTABLE):
        mode = stat.S_IMODE(os.stat(place).st_mode)
        # Whoever may read the file may run it, and nobody else.
        os.chmod(place, mode | (mode & 0o444) >> 2 if edit.new_mode == EXECUTABLE else mode & ~0o111)


class _Index:
    """What the user has staged, by path from the project's root."""

    def __init__(self, repository: Repository) -> None:
        self._repository, root = repository, repository.root
        self._blobs: dict[str, str] = {}
        self._unwatched: set[str] = set()
        for entry in split_paths(git(root, "ls-files", "--stage", "-vz")):
            facts, _, path = entry.partition("\t")
            tag, _, self._blobs[path], _ = facts.split()
            if tag in "hSs":
                self._unwatched.add(path)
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
    commit = git(root, *identity, "commit-tree", *(["-p", head] if head else []), "-m", message, tree)
    git(root, "update-ref", "-m", "goalgate drive", "HEAD", commit, head or "")
