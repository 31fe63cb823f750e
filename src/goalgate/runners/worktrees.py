"""A scratch worktree for an agent, and the one commit that brings its accepted work home."""

import os
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress

from goalgate.core.errors import CannotJudge
from goalgate.core.files import write_atomically
from goalgate.core.git import git, stage, try_git
from goalgate.runners.branches import commit_of
from goalgate.runners.scratch import is_abandoned, scratch_folder
from goalgate.runners.snapshots import Edit, Repository

_NO_HOOKS = ("-c", f"core.hooksPath={os.devnull}")


class EditsClash(CannotJudge):
    pass


@contextmanager
def scratch_worktree(repository: Repository, whole_tree: str) -> Iterator[Repository]:
    """A worktree whose HEAD is a commit of `whole_tree` that no branch holds."""
    _forget_abandoned(repository.top)
    with scratch_folder() as scratch:
        folder = os.path.join(scratch, os.path.basename(repository.top))
        commit = _commit(repository.top, whole_tree, "The files as goalgate found them")
        git(repository.top, *_NO_HOOKS, "worktree", "add", "--quiet", "--detach", folder, commit)
        try:
            yield Repository(os.path.join(folder, repository.prefix).rstrip("/" + os.sep))
        finally:
            try_git(repository.top, "worktree", "remove", "--force", "--force", folder)


def settle(worktree: Repository, whole_tree: str) -> str:
    """The project's snapshot, with all else in the worktree put back to `whole_tree`.

    Ignored files and edits outside the project would never be landed, so they may not sway the verdict.
    """
    env = {"GIT_DIR": worktree.git_folder, "GIT_WORK_TREE": worktree.top}
    git(worktree.top, "read-tree", "--reset", whole_tree, env=env)
    settled = worktree.snapshot(whole=True)
    git(worktree.top, "read-tree", "--reset", "-u", settled, env=env)
    git(worktree.top, "clean", "-ffdxq", env=env)
    return worktree.tree_of(settled)


def _forget_abandoned(top: str) -> None:
    """`git worktree prune` would also forget the user's own worktrees on a disk that is not mounted."""
    for line in git(top, "worktree", "list", "--porcelain").splitlines():
        if line.startswith("worktree ") and is_abandoned(folder := line.removeprefix("worktree ")):
            try_git(top, "worktree", "remove", "--force", "--force", folder)


def _commit(top: str, tree: str, message: str) -> str:
    parents = ["-p", head] if (head := commit_of(top, "HEAD")) else []
    identity = [] if try_git(top, "var", "GIT_COMMITTER_IDENT") else ["-c", "user.name=goalgate", "-c", "user.email="]
    return git(top, *identity, "commit-tree", *parents, "-m", message, tree)


def land(repository: Repository, before: str, after: str, also: Sequence[str], message: str) -> None:
    """Apply an edit to the user's files, and commit those files and `also`. After a kill, it can be run again."""
    root = repository.root
    edits = repository.edits(before, after, renames=False)
    unapplied = {edit.path: edit for edit in repository.edits(repository.snapshot(), after, renames=False)}
    waiting = [edit for edit in edits if edit.path in unapplied]
    if clashes := [edit.path for edit in waiting if unapplied[edit.path] != edit]:
        raise EditsClash(f"{', '.join(clashes[:5])} changed while the agent worked, so its edit was not applied")
    with scratch_folder() as scratch:
        repository.export(after, files := os.path.join(scratch, "files"), [e.path for e in waiting if e.new_path])
        for edit in sorted(waiting, key=lambda edit: bool(edit.new_path)):
            _apply(edit, files, root)
        paths = [edit.path for edit in edits] + [path for path in also if os.path.exists(os.path.join(root, path))]
        # A private index keeps whatever else the user has staged out of the commit.
        env = {"GIT_INDEX_FILE": os.path.join(scratch, "index")}
        git(repository.top, "read-tree", commit_of(root, "HEAD") or "--empty", env=env)
        stage(root, paths, env=env)
        tree = git(repository.top, "write-tree", env=env)
    if tree != try_git(root, "rev-parse", "HEAD^{tree}"):
        git(root, "update-ref", "-m", "goalgate drive", "HEAD", _commit(repository.top, tree, message))
    stage(root, paths)


def _apply(edit: Edit, files: str, root: str) -> None:
    source, target = os.path.join(files, edit.path), os.path.join(root, edit.path)
    if not edit.new_path or os.path.islink(target) or (os.path.islink(source) and os.path.lexists(target)):
        os.remove(target)
    if not edit.new_path:
        # As git does: an empty folder would still be an importable package, or stand in a new file's way.
        with suppress(OSError):
            os.removedirs(os.path.dirname(target))
    if os.path.islink(source):
        os.makedirs(os.path.dirname(target), exist_ok=True)
        os.symlink(os.readlink(source), target)
    elif edit.new_path:
        with open(source, "rb") as file:
            write_atomically(target, file.read())
        os.chmod(target, os.stat(source).st_mode)
