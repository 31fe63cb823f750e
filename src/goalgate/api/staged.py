"""The project as git's index has it, for `check --staged`."""

import os
from collections.abc import Iterator
from contextlib import contextmanager

from goalgate.api.session import Session
from goalgate.checks.policy_cache import load_policy
from goalgate.config.policy import IMPORT_LINTER_FILES, policy_files
from goalgate.config.strays import refuse_stray_config
from goalgate.core.git import git, split_paths
from goalgate.source.project import Project


@contextmanager
def staged_project(session: Session) -> Iterator[Project]:
    """It is read in place where the files agree with the index, as under pre-commit, and else from a checkout."""
    root = session.root
    # git gives its hooks a temporary index for `commit -a` and `commit FILE`.
    index = os.environ.get("GIT_INDEX_FILE")
    env = {"GIT_INDEX_FILE": index} if index else {}
    staged, unstaged = _read_index(root, env)
    if _files_agree_with_index(session, staged, unstaged):
        yield session.project(only=staged)
        return
    from goalgate.runners.git.checkouts import check_out_index
    from goalgate.runners.git.snapshots import Repository
    from goalgate.runners.scratch import scratch_folder

    with scratch_folder() as scratch:
        copy = check_out_index(Repository(root, commits_only=True), os.path.join(scratch, "staged"), env)
        config_file = session.config_file
        if config_file not in staged and os.path.isfile(os.path.join(root, config_file)):
            config_file = os.path.join(root, config_file)
        refuse_stray_config(copy, config_file)
        store = session.store.detached()
        yield Project(copy, load_policy(copy, store, config_file), store, only=staged)


def _read_index(root: str, env: dict[str, str]) -> tuple[set[str], set[str]]:
    """The paths in the index, and those of them whose files may differ from it."""
    staged, unstaged = set(), set()
    for entry in split_paths(git(root, "ls-files", "-vz", env=env)):
        tag, _, path = entry.partition(" ")
        staged.add(path)
        # Any other tag marks a file that git does not compare, such as one with skip-worktree.
        if tag != "H":
            unstaged.add(path)
    unstaged.update(split_paths(git(root, "ls-files", "-z", "--modified", env=env)))
    return staged, unstaged


def _files_agree_with_index(session: Session, staged: set[str], unstaged: set[str]) -> bool:
    """As far as the checks can tell: only Python files and settings count."""
    settings = {*policy_files(session.root, session.config_file), *IMPORT_LINTER_FILES}
    # A config that is in no commit yet still says what the layers are.
    for path in settings - staged - {session.config_file}:
        if not path.startswith("../") and os.path.isfile(f"{session.root}/{path}"):
            return False
    return not any(path.endswith((".py", ".pyi", ".yaml")) or path in settings for path in unstaged)
