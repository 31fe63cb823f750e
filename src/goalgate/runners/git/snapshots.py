"""Snapshots of a project's files as git trees. The user's objects, refs, index and stash are never written."""

import os
import re
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from typing import NamedTuple

from goalgate.core.files import STATE_FOLDER, read_bytes, state_folder
from goalgate.core.git import (
    GitFailed,
    ancestors,
    common_folder,
    git,
    git_bytes,
    git_folder,
    join_paths,
    split_paths,
    stage,
    try_git,
)
from goalgate.runners.git.snapshot_store import SnapshotStore

# These untracked files are in no snapshot, even where .gitignore does not name them.
_TOOL_OUTPUT = (
    rf"(^|/)(({STATE_FOLDER}|__pycache__|\.[^/]*_cache|\.venv|site-packages)/|\.coverage(\.[^/]*)?$)"
    r"|\.goalgate-unfinished$"
)
_SECRETS = r"(^|/)(\.envrc|\.env(\.(?!(example|sample|template|dist)$)[^/]*)?)$"
LARGEST_UNTRACKED_FILE = 10_000_000

# A private index must not be split, as its other half would be written to the user's git folder.
PRIVATE_INDEX = ("-c", "core.splitIndex=false", "-c", "core.safecrlf=false", "-c", "core.ignoreStat=false")


class Edit(NamedTuple):
    """One file's difference. A path is empty on the side where the file does not exist."""

    old_path: str
    new_path: str
    old_blob: str
    new_blob: str
    old_mode: str
    new_mode: str

    @property
    def path(self) -> str:
        return self.new_path or self.old_path


def is_tool_output(path: str) -> bool:
    return re.search(_TOOL_OUTPUT, path) is not None


def holds_secrets(path: str) -> bool:
    return re.search(_SECRETS, path) is not None


def is_too_large(file: str) -> bool:
    try:
        return os.lstat(file).st_size > LARGEST_UNTRACKED_FILE
    except OSError:
        return False


class Repository:
    """The git repository around a project root. Its trees and paths are all relative to that root.

    With `commits_only` it reads nothing that goalgate stored, and can take no snapshot.
    """

    def __init__(self, root: str, commits_only: bool = False) -> None:
        self.root = root
        if not (folder := git_folder(root)):
            raise GitFailed("this needs a git repository; run `git init` first")
        self.git_folder = folder
        top = next(place for place in ancestors(root) if os.path.lexists(os.path.join(place, ".git")))
        self.top = top
        self.prefix = "" if top == root else os.path.relpath(root, top).replace(os.sep, "/") + "/"
        self.commits_only = commits_only
        self._store = SnapshotStore(root, folder)

    def submodule(self, path: str) -> "Repository":
        """The repository at a path from the top. Its snapshots are stored with this one's."""
        inner = Repository(os.path.join(self.top, path), self.commits_only)
        inner._store = self._store
        return inner

    @property
    def object_folders(self) -> list[str]:
        users = os.path.abspath(os.path.join(common_folder(self.git_folder), "objects"))
        return [users] if self.commits_only else [users, *self._store.folders()]

    @property
    def reading(self) -> dict[str, str]:
        """The environment in which git can read every tree that this object gives out."""
        return {} if self.commits_only else self._store.for_reading()

    @property
    def writing(self) -> dict[str, str]:
        assert not self.commits_only
        return self._store.for_writing(self.object_folders[0])

    def snapshot(self, whole: bool = False) -> str:
        """The working files that git does not ignore; with `whole`, as a tree of the repository's top."""
        real = os.path.join(self.git_folder, "index")
        with self._private_index() as env:
            if content := read_bytes(real):
                # The copy keeps the real index's time, by which git knows which entries it can trust.
                with open(env["GIT_INDEX_FILE"], "wb") as file:
                    file.write(content)
                os.utime(env["GIT_INDEX_FILE"], ns=(0, os.stat(real).st_mtime_ns))
                self._reveal_hidden_edits(env)
            tree = self._write_tree(self.top, "" if whole else self.prefix, env, skip_large=True)
        return self.tree_of(tree) if self.prefix and not whole else tree

    def snapshot_of_copy(self, top: str, whole_tree: str) -> str:
        """The project's files as they are now in a folder that was filled from `whole_tree`."""
        with self._private_index() as private:
            env = {**private, "GIT_DIR": os.path.abspath(self.git_folder), "GIT_WORK_TREE": top}
            git(top, *PRIVATE_INDEX, "read-tree", "--no-sparse-checkout", whole_tree, env=env)
            return self.tree_of(self._write_tree(top, self.prefix, env, skip_large=False))

    def with_files(self, whole_tree: str, files: Mapping[str, bytes | None]) -> str:
        """A tree of the top, with other content for some paths from the top. None deletes a file."""
        with self._private_index() as env:
            git(self.top, *PRIVATE_INDEX, "read-tree", whole_tree, env=env)
            for path, content in files.items():
                entry = ["--force-remove", "--", path]
                if content is not None:
                    stored = git_bytes(self.top, "hash-object", "-w", "--stdin", env=env, stdin=content)
                    entry = ["--add", "--replace", "--cacheinfo", f"100644,{stored.decode().strip()},{path}"]
                git(self.top, *PRIVATE_INDEX, "update-index", *entry, env=env)
            return git(self.top, *PRIVATE_INDEX, "write-tree", env=env)

    @contextmanager
    def _private_index(self) -> Iterator[dict[str, str]]:
        from goalgate.runners.scratch import scratch_folder

        with scratch_folder(state_folder(self._store.root)) as scratch:
            yield {**self.writing, "GIT_INDEX_FILE": os.path.join(scratch, "index")}

    def _reveal_hidden_edits(self, env: dict[str, str]) -> None:
        """git does not look at a file that is marked assume-unchanged or skip-worktree."""
        if marked := self.unwatched_files(env):
            for option in ("--no-assume-unchanged", "--no-skip-worktree"):
                command = (*PRIVATE_INDEX, "update-index", option, "-z", "--stdin")
                git_bytes(self.top, *command, env=env, stdin=join_paths(marked))

    def unwatched_files(self, env: Mapping[str, str] = {}) -> list[str]:
        """From the top, those marked assume-unchanged or skip-worktree; not those that a sparse checkout lacks."""
        found = []
        for entry in split_paths(git(self.top, "ls-files", "-vz", env=env)):
            tag, path = entry[0], entry[2:]
            if tag == "h" or (tag in "Ss" and os.path.lexists(os.path.join(self.top, path))):
                found.append(path)
        return found

    def _write_tree(self, top: str, folder: str, env: dict[str, str], skip_large: bool) -> str:
        # `git add` with patterns to leave out takes twice as long as this on a large tree.
        options = ("--porcelain", "-z", "--no-renames", "--untracked-files=all", "--ignore-submodules=dirty")
        command = ("--no-optional-locks", "--literal-pathspecs", "-c", "core.fsmonitor=false", "status", *options)
        changed = []
        for entry in split_paths(git(top, *command, "--", folder or ".", env=env)):
            state, path = entry[1], entry[3:]
            if state == " " or path.endswith("/"):
                continue
            if state == "?" and (is_tool_output(path) or holds_secrets(path)):
                continue
            if state == "?" and skip_large and is_too_large(os.path.join(top, path)):
                continue
            changed.append(path)
        if changed:
            stage(top, changed, *PRIVATE_INDEX, env=env)
        return git(top, *PRIVATE_INDEX, "write-tree", env=env)

    def tree_of(self, commit: str | None) -> str:
        """The project's tree in a commit; the empty tree where there is no commit, or no project in it."""
        found = self.ask("rev-parse", "--verify", "--quiet", f"{commit}:{self.prefix}") if commit else None
        return found or git(self.top, "hash-object", "-t", "tree", "--stdin")

    def ask(self, *arguments: str) -> str | None:
        """A git command that only reads, run at the top; None if it answers no."""
        return try_git(self.top, *arguments, env=self.reading)

    def keep(self, *trees: str) -> None:
        """Make snapshots last as long as the trace that names them."""
        for tree in set(trees):
            self._store.keep(tree)

    def edits(self, old: str, new: str, renames: bool = True) -> list[Edit]:
        if old == new:
            return []
        renaming = "-M" if renames else "--no-renames"
        fields = iter(split_paths(os.fsdecode(self._compare(old, new, "-r", "-z", renaming))))
        found = []
        for header in fields:
            old_mode, new_mode, old_blob, new_blob, status = header.removeprefix(":").split()
            path = next(fields)
            old_path, new_path = path, path
            if status == "A":
                old_path = ""
            elif status == "D":
                new_path = ""
            elif status.startswith("R"):
                new_path = next(fields)
            found.append(Edit(old_path, new_path, old_blob, new_blob, old_mode, new_mode))
        return found

    def origins(self, old: str, new: str) -> dict[str, str]:
        """For each file that git takes to be moved or copied, the file that it came from."""
        options = ("-r", "-z", "--name-status", "--find-copies-harder", "--diff-filter=CR")
        fields = split_paths(os.fsdecode(self._compare(old, new, *options)))
        return dict(zip(fields[2::3], fields[1::3], strict=True))

    def diff(self, old: str, new: str) -> str:
        return self._compare(old, new, "-p", "-M").decode(errors="replace")

    def _compare(self, old: str, new: str, *options: str) -> bytes:
        try:
            return git_bytes(self.top, "diff-tree", *options, old, new, env=self.reading)
        except GitFailed:
            self.require(old, new)
            raise

    def require(self, *trees: str) -> None:
        if any(self.ask("cat-file", "-e", tree) is None for tree in trees):
            problem = f"a snapshot that the trace names is missing; {STATE_FOLDER}/ may come from another clone"
            raise GitFailed(f"{problem}. A person can begin afresh with `goalgate start NAME --again`")

    def read(self, blob: str) -> bytes:
        return git_bytes(self.top, "cat-file", "blob", blob, env=self.reading)

    def ignores(self, path: str) -> bool:
        return try_git(self.root, "check-ignore", "--quiet", "--", f"./{path}") is not None

    def paths(self, tree: str) -> list[str]:
        return split_paths(git(self.top, "ls-tree", "-rz", "--name-only", tree, env=self.reading))

    def files_holding(self, tree: str, texts: Sequence[str], *pathspecs: str) -> list[str]:
        """The text files of a tree that hold any of these texts."""
        patterns = [part for text in texts for part in ("-e", text)]
        found = self.ask("grep", "-IlzF", *patterns, tree, "--", *pathspecs)
        return [entry.partition(":")[2] for entry in split_paths(found)]

    def export(self, tree: str, folder: str, only: Sequence[str] | None = None) -> None:
        """Write a tree's files into a folder that has a sibling place for the private index."""
        os.makedirs(folder, exist_ok=True)
        index = folder.rstrip("/\\") + ".index"
        env = {**self.reading, "GIT_INDEX_FILE": index, "GIT_DIR": self.git_folder, "GIT_WORK_TREE": folder}
        try:
            git(folder, *PRIVATE_INDEX, "read-tree", "--no-sparse-checkout", tree, env=env)
            which = ["--all"] if only is None else ["-z", "--stdin"]
            git_bytes(folder, "checkout-index", "--force", *which, env=env, stdin=join_paths(only or ()))
        finally:
            with suppress(FileNotFoundError):
                os.remove(index)
