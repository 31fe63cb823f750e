"""Which branch a worktree is on, and where a change began."""

import os

from goalgate.core.files import read_bytes
from goalgate.core.git import git, try_git

DETACHED = "(detached HEAD)"
_TRUNKS = (
    "refs/remotes/origin/HEAD",
    "refs/remotes/origin/main",
    "refs/remotes/origin/master",
    "refs/heads/main",
    "refs/heads/master",
)


def current_branch(root: str, git_folder: str) -> str:
    """Read without starting git, since every edit asks. During a rebase it is the branch being rebased."""
    for name in ("rebase-merge/head-name", "rebase-apply/head-name", "HEAD"):
        reference = os.fsdecode(read_bytes(os.path.join(git_folder, name)) or b"").strip().removeprefix("ref: ")
        if reference == "refs/heads/.invalid":
            # The repository keeps its refs in a reftable.
            return git(root, "branch", "--show-current") or DETACHED
        if reference.startswith("refs/heads/"):
            return reference.removeprefix("refs/heads/")
    return DETACHED


def is_mid_operation(git_folder: str) -> bool:
    """Whether a merge, rebase, cherry-pick or revert is waiting to be finished."""
    markers = ("MERGE_HEAD", "rebase-merge", "rebase-apply", "CHERRY_PICK_HEAD", "REVERT_HEAD")
    return any(os.path.exists(os.path.join(git_folder, marker)) for marker in markers)


def former_names(root: str, branch: str) -> list[str]:
    """What a branch was called before each `git branch -m`, latest first."""
    entries = (try_git(root, "reflog", "show", "--format=%gs", f"refs/heads/{branch}", "--") or "").splitlines()
    return [entry.split()[2].removeprefix("refs/heads/") for entry in entries if entry.startswith("Branch: renamed ")]


def commit_of(root: str, reference: str) -> str | None:
    return try_git(root, "rev-parse", "--verify", "--quiet", "--end-of-options", f"{reference}^{{commit}}")


def trunks(root: str, branch: str) -> list[str]:
    """The branches that this one may be rebased onto; none if it is itself the main line."""
    found = git(root, "for-each-ref", "--format=%(refname)", *_TRUNKS).split()
    return [] if any(name.endswith(f"/{branch}") for name in found) else found


def fork_point(root: str, others: list[str]) -> str | None:
    """The latest commit that HEAD shares with any of these branches."""
    return try_git(root, "merge-base", "HEAD", *others) if others else None


def person(root: str) -> str:
    return try_git(root, "config", "user.name") or os.environ.get("USER") or os.environ.get("USERNAME") or "unknown"
