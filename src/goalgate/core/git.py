"""Calling git."""

import os
from collections.abc import Iterable, Mapping

from goalgate.core.errors import CannotJudge
from goalgate.core.files import read_bytes

# git sets these for its hooks; they must not steer a command that runs in another tree.
_HOOK_VARIABLES = ("GIT_DIR", "GIT_INDEX_FILE", "GIT_WORK_TREE", "GIT_PREFIX", "GIT_COMMON_DIR")


class GitFailed(CannotJudge):
    pass


def clean_environment() -> dict[str, str]:
    return {name: value for name, value in os.environ.items() if name not in _HOOK_VARIABLES}


def git_bytes(folder: str, *arguments: str, env: Mapping[str, str] = {}, stdin: bytes = b"") -> bytes:
    import subprocess

    try:
        done = subprocess.run(
            ["git", *arguments], cwd=folder, env={**clean_environment(), **env}, input=stdin, capture_output=True
        )
    except FileNotFoundError:
        raise GitFailed("git is not installed, or is not on PATH") from None
    if done.returncode:
        raise GitFailed(f"git {arguments[0]} failed: {done.stderr.decode(errors='replace').strip()}")
    return done.stdout


def git(folder: str, *arguments: str, env: Mapping[str, str] = {}) -> str:
    return os.fsdecode(git_bytes(folder, *arguments, env=env)).rstrip("\n")


def try_git(folder: str, *arguments: str, env: Mapping[str, str] = {}) -> str | None:
    """For questions that git answers with its exit status."""
    try:
        return git(folder, *arguments, env=env)
    except GitFailed:
        return None


def split_paths(output: str | None) -> list[str]:
    return (output or "").split("\0")[:-1]


def join_paths(paths: Iterable[str]) -> bytes:
    """For a command's `-z --stdin`."""
    return b"".join(os.fsencode(path) + b"\0" for path in paths)


def stage(folder: str, paths: Iterable[str], *git_options: str, env: Mapping[str, str] = {}) -> None:
    """Make the index agree with these files, whether they were added, edited or deleted."""
    update = ("update-index", "--add", "--remove", "--replace", "-z", "--stdin")
    git_bytes(folder, *git_options, *update, env=env, stdin=join_paths(paths))


def is_left_out_by_sparse_checkout(root: str, path: str) -> bool:
    """Whether git tracks a file that is not on disk, and that a new one of its name would therefore replace."""
    if os.path.lexists(os.path.join(root, path)):
        return False
    return (try_git(root, "--literal-pathspecs", "ls-files", "-t", "--", path) or "").startswith("S")


def git_folder(root: str) -> str | None:
    """The git directory of the worktree that holds `root`, found without the cost of starting git."""
    for folder in ancestors(root):
        marker = os.path.join(folder, ".git")
        if os.path.isdir(marker):
            return marker
        if os.path.isfile(marker):
            with open(marker, "rb") as file:
                return os.path.join(folder, os.fsdecode(file.read()).removeprefix("gitdir:").strip())
    return None


def common_folder(git_folder: str) -> str:
    """The git directory that all the worktrees of a repository share."""
    pointer = read_bytes(os.path.join(git_folder, "commondir")) or b""
    return os.path.normpath(os.path.join(git_folder, os.fsdecode(pointer).strip()))


def ancestors(folder: str) -> list[str]:
    """The folder, then each one above it."""
    parent = os.path.dirname(folder)
    return [folder] if parent == folder else [folder, *ancestors(parent)]
