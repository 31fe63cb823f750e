"""The project as git's index has it, for `check --staged`."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from typing import NamedTuple

from goalgate.api.session import Session
from goalgate.checks.policy_cache import load_policy
from goalgate.config.policy import IMPORT_LINTER_FILES, policy_files
from goalgate.config.strays import refuse_stray_config
from goalgate.core.git import GitFailed, git, git_bytes, split_paths
from goalgate.core.git_index import LINK, index_entries
from goalgate.source.project import Project

_MOST_FILES_READ_SINGLY = 50


class _Index(NamedTuple):
    staged: set[str]
    # Those whose files may differ from what is staged.
    unstaged: set[str]
    links: set[str]


@contextmanager
def staged_project(session: Session) -> Iterator[Project]:
    """It is read in place if at most a few Python files differ from the index, and else from a checkout."""
    root = session.root
    # git gives its hooks a temporary index for `commit -a` and `commit FILE`.
    index_file = os.environ.get("GIT_INDEX_FILE")
    env = {"GIT_INDEX_FILE": index_file} if index_file else {}
    index = _read_index(root, env)
    sources = _staged_sources(root, index, env) if _settings_agree_with_index(session, index) else None
    if sources is not None:
        yield session.project(sources, only=index.staged)
        return
    from goalgate.runners.git.checkouts import check_out_index
    from goalgate.runners.git.snapshots import Repository
    from goalgate.runners.scratch import scratch_folder

    with scratch_folder() as scratch:
        copy = check_out_index(Repository(root, commits_only=True), os.path.join(scratch, "staged"), env)
        config_file = session.config_file
        if config_file not in index.staged and os.path.isfile(os.path.join(root, config_file)):
            config_file = os.path.join(root, config_file)
        refuse_stray_config(copy, config_file)
        store = session.store.detached()
        yield Project(copy, load_policy(copy, store, config_file), store, only=index.staged)


def _read_index(root: str, env: dict[str, str]) -> _Index:
    index = _Index(set(), set(), set())
    for tag, mode, _, path in index_entries(root, env):
        index.staged.add(path)
        # Any other tag marks a file that git does not compare, such as one with skip-worktree.
        if tag != "H":
            index.unstaged.add(path)
        if mode == LINK:
            index.links.add(path)
    index.unstaged.update(split_paths(git(root, "ls-files", "-z", "--modified", env=env)))
    return index


def _settings_agree_with_index(session: Session, index: _Index) -> bool:
    settings = {*policy_files(session.root, session.config_file), *IMPORT_LINTER_FILES}
    # A config that is in no commit yet still says what the layers are.
    for path in settings - index.staged - {session.config_file}:
        if not path.startswith("../") and os.path.isfile(f"{session.root}/{path}"):
            return False
    return not any(path.endswith((".pyi", ".yaml")) or path in settings for path in index.unstaged)


def _staged_sources(root: str, index: _Index, env: dict[str, str]) -> dict[str, bytes] | None:
    """What is staged of each Python file that has been edited since; None if that takes a checkout."""
    edited = [path for path in index.unstaged if path.endswith(".py")]
    if not edited:
        return {}
    # Through a link, an edited file would be read from disk under another name.
    if len(edited) > _MOST_FILES_READ_SINGLY or any(path.endswith(".py") for path in index.links):
        return None
    on_disk = [os.path.join(root, *path.split("/")) for path in edited]
    if not all(os.path.isfile(file) and os.path.realpath(file) == file for file in on_disk):
        return None
    try:
        return {path: git_bytes(root, "cat-file", "--filters", f":./{path}", env=env) for path in edited}
    except GitFailed:
        # A file with a merge conflict has no one staged version.
        return None
