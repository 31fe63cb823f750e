"""Scratch checkouts: the whole repository at one moment, with a git folder of its own.

Whatever runs in one can read the history, and can change nothing in the user's repository.
"""

import os
import shlex
import shutil
from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from typing import NamedTuple

from goalgate.core.git import GitFailed, common_folder, git, git_bytes, join_paths, split_paths, try_git
from goalgate.core.git_index import LINK, SUBMODULE, index_entries
from goalgate.runners.git.branches import DETACHED, commit_of, current_branch
from goalgate.runners.git.snapshot_store import quoted_for_git
from goalgate.runners.git.snapshots import PRIVATE_INDEX, Edit, Repository

_SHA256_LENGTH = 64
# The user's settings apply, except those that tie a git folder to their working tree or run their hooks.
_CONFIG = """\
[core]
    repositoryFormatVersion = 1
[extensions]
    objectFormat = {object_format}
[include]
    path = {users_config}
[core]
    bare = false
    sparseCheckout = false
    splitIndex = false
    fsmonitor = false
    hooksPath = {no_hooks}
[gc]
    auto = 0
"""


class Contents(NamedTuple):
    """What goes into a checkout."""

    # Its HEAD; None before the first commit.
    commit: str | None
    # A commit or a tree of the repository's top, for all that lies outside the project.
    whole: str
    # The project's tree, where it is not the one in `whole`.
    project: str | None = None
    # Edits to make on top of the project's tree.
    edits: Sequence[Edit] = ()
    # Paths from the top that are on disk but not in the index, as they are for the user.
    untracked: Sequence[str] = ()


def check_out(repository: Repository, contents: Contents, top: str) -> str:
    """Fill the new folder `top`, and give the project's root in it."""
    _make_git_folder(repository, contents, os.path.join(top, ".git"))
    # The user's git folder does the writing, since filters such as LFS keep their data there.
    env = {
        **repository.reading,
        "GIT_DIR": repository.git_folder,
        "GIT_WORK_TREE": top,
        "GIT_INDEX_FILE": os.path.join(top, ".git", "index"),
    }

    def run(*arguments: str, stdin: bytes = b"") -> bytes:
        return git_bytes(top, *PRIVATE_INDEX, "-c", "core.sparseCheckout=false", *arguments, env=env, stdin=stdin)

    def update_index(option: str, paths: Iterable[str]) -> None:
        if listed := join_paths(paths):
            run("update-index", option, "-z", "--stdin", stdin=listed)

    prefix = repository.prefix
    run("read-tree", contents.whole if prefix else contents.project or contents.whole)
    if prefix and contents.project:
        update_index("--force-remove", split_paths(os.fsdecode(run("--literal-pathspecs", "ls-files", "-z", prefix))))
        run("read-tree", f"--prefix={prefix}", contents.project)
    if contents.edits:
        entries = [f"{edit.new_mode} {edit.new_blob}\t{prefix}{edit.path}" for edit in contents.edits]
        run("update-index", "--add", "--replace", "-z", "--index-info", stdin=join_paths(entries))
    if prefix:
        update_index("--skip-worktree", _outside_sparse_checkout(repository, contents.whole))
    run("checkout-index", "--all", "--force", "--index")
    update_index("--force-remove", contents.untracked)
    root = os.path.normpath(os.path.join(top, prefix))
    os.makedirs(root, exist_ok=True)
    return root


def check_out_index(repository: Repository, top: str, env: Mapping[str, str]) -> str:
    """As `check_out`, with the project's staged files. `env` may name another index than the usual one."""
    head = commit_of(repository.root, "HEAD")
    _make_git_folder(repository, Contents(head, repository.tree_of(head)), os.path.join(top, ".git"))
    entries = git_bytes(repository.top, "ls-files", "--stage", "-z", env=env)
    git_bytes(top, *PRIVATE_INDEX, "update-index", "-z", "--index-info", stdin=entries)
    paths = [entry.partition("\t")[2] for entry in split_paths(os.fsdecode(entries))]
    # Settings and ignore rules in the folders above the project apply to it too.
    wanted = [
        p for p in paths if p.startswith(repository.prefix) or repository.prefix.startswith(p[: p.rfind("/") + 1])
    ]
    git_bytes(top, "checkout-index", "--force", "-z", "--stdin", stdin=join_paths(dict.fromkeys(wanted)))
    root = os.path.normpath(os.path.join(top, repository.prefix))
    os.makedirs(root, exist_ok=True)
    return root


def _outside_sparse_checkout(repository: Repository, whole: str) -> list[str]:
    """The other projects' files that the user has chosen not to have on disk."""
    entries = split_paths(git(repository.top, "ls-files", "-tz"))
    skipped = {entry[2:] for entry in entries if entry[0] == "S" and not entry[2:].startswith(repository.prefix)}
    absent = {path for path in skipped if not os.path.lexists(os.path.join(repository.top, path))}
    return sorted(absent.intersection(repository.paths(whole))) if absent else []


def _make_git_folder(repository: Repository, contents: Contents, folder: str) -> None:
    users = common_folder(repository.git_folder)
    refs = git(
        repository.top, "for-each-ref", "--format=%(objectname) %(refname)", "refs/heads", "refs/tags", "refs/remotes"
    )
    files = {
        "config": _CONFIG.format(
            object_format="sha256" if len(contents.whole) == _SHA256_LENGTH else "sha1",
            users_config=quoted_for_git(os.path.join(users, "config")),
            no_hooks=os.devnull,
        ),
        "objects/info/alternates": "".join(f"{quoted_for_git(place)}\n" for place in repository.object_folders),
        "packed-refs": "".join(f"{line}\n" for line in refs.splitlines()),
    }
    branch = current_branch(repository.root, repository.git_folder)
    if branch == DETACHED and contents.commit:
        files["HEAD"] = f"{contents.commit}\n"
    else:
        files["HEAD"] = f"ref: refs/heads/{branch}\n"
        if contents.commit:
            files[f"refs/heads/{branch}"] = f"{contents.commit}\n"
    for name in ("refs", "info"):
        os.makedirs(os.path.join(folder, name))
    for name, text in files.items():
        os.makedirs(os.path.dirname(os.path.join(folder, name)), exist_ok=True)
        with open(os.path.join(folder, name), "wb") as file:
            file.write(os.fsencode(text))
    for name in ("shallow", "info/exclude", "info/attributes"):
        with suppress(FileNotFoundError):
            shutil.copyfile(os.path.join(users, name), os.path.join(folder, name))


def redirect_links(repository: Repository, top: str) -> dict[str, str]:
    """Point a checkout's absolute links into the user's repository at its own files. Gives each one's old target."""
    redirected = {}
    for _, mode, _, path in index_entries(top):
        link = os.path.join(top, path)
        if mode == LINK and os.path.islink(link):
            target = os.readlink(link)
            if (inside := counterpart(target, repository.top, top)) != target:
                relink(link, inside)
                redirected[link] = target
    return redirected


def counterpart(target: str, home: str, top: str) -> str:
    """What a link's target becomes in a checkout of the repository at `home`."""
    real = os.path.realpath(target) if os.path.isabs(target) else ""
    return top + real.removeprefix(home) if (real + os.sep).startswith(home + os.sep) else target


def relink(link: str, target: str) -> None:
    os.remove(link)
    os.symlink(target, link)


def submodules_in(top: str, repository: Repository) -> dict[str, str]:
    """The commit of each submodule of a checkout that the user has initialised, by its path from the top."""
    if not os.path.exists(os.path.join(top, ".gitmodules")):
        return {}
    found = {}
    for _, mode, commit, path in index_entries(top):
        if mode == SUBMODULE and os.path.lexists(os.path.join(repository.top, path, ".git")):
            found[path] = commit
    return found


def require_commit(submodule: Repository, commit: str) -> None:
    if try_git(submodule.top, "cat-file", "-e", commit) is None:
        fetch = shlex.join(["git", "-C", os.path.relpath(submodule.top), "fetch", "origin", commit])
        raise GitFailed(f"a submodule lacks the commit that the tests need; run `{fetch}`")
