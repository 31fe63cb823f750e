"""Has the hooks refuse an agent what `policy-not-weakened` would refuse in `ci`."""

import os
import posixpath
import re
import shutil
from collections.abc import Iterator, Mapping
from contextlib import contextmanager

from goalgate.agents.edits import on_disk
from goalgate.api.changes import current_change
from goalgate.api.session import Session
from goalgate.change.change import Change, Intent
from goalgate.change.diff.adoption import is_adoption
from goalgate.change.trees import Trees
from goalgate.checks.policy.policy_not_weakened import loosened_code, loosenings
from goalgate.checks.policy_cache import load_policy
from goalgate.config.policy import Policy
from goalgate.config.policy_paths import is_policy_file
from goalgate.core.errors import CannotJudge
from goalgate.core.git import git, git_folder
from goalgate.core.violation import Violation, errors, ordered
from goalgate.engine import for_policy
from goalgate.runners.git.branches import commit_of
from goalgate.runners.git.snapshots import Repository
from goalgate.runners.scratch import new_folder_in, scratch_folder
from goalgate.source.cache.store import Store
from goalgate.source.project import Project

_CHECK = "policy-not-weakened"


def loosened_by_edit(session: Session, files: Mapping[str, bytes | None]) -> list[Violation]:
    """`files` is the proposed content, by path from the project's root."""
    with _repository_of(session.root) as repository:
        paths = {posixpath.normpath(repository.prefix + path): content for path, content in files.items()}
        # A file that git ignores, such as an agent's local settings, is in no snapshot.
        present = {path: on_disk(os.path.join(repository.top, path)) for path in paths}
        before = repository.with_files(repository.snapshot(whole=True), present)
        after = repository.with_files(before, paths)
        head = _head_unless_adopting(repository, after)
        by_edit = _loosened_between(repository, before, after, session.config_file)
        if not head or by_edit == []:
            return by_edit or []
        # The edit may only take back an earlier one, follow a move, or repair a policy that cannot be read.
        since_head = _loosened_between(repository, head, after, session.config_file)
        if by_edit is None or since_head is None:
            return by_edit or since_head or []
        symbols = {violation.symbol for violation in since_head}
        return [violation for violation in by_edit if violation.symbol in symbols]


def _head_unless_adopting(repository: Repository, after: str) -> str | None:
    """The last commit, unless there is none or the project is only now adopting goalgate."""
    head = commit_of(repository.root, "HEAD")
    if head and is_adoption(repository, repository.tree_of(head), repository.tree_of(after)):
        return None
    return head


@contextmanager
def _repository_of(root: str) -> Iterator[Repository]:
    """A project that is not in git yet is compared in a copy that is."""
    if git_folder(root):
        yield Repository(root)
        return
    with scratch_folder() as scratch:
        copy = os.path.join(scratch, "project")
        shutil.copytree(
            root, copy, symlinks=True, ignore=shutil.ignore_patterns(".goalgate", "site-packages", "node_modules")
        )
        git(copy, "init", "--quiet")
        yield Repository(copy)


def _loosened_between(repository: Repository, old: str, new: str, config_file: str) -> list[Violation] | None:
    """For two trees of the repository's top. None if the old policy cannot be read."""
    old_tree, new_tree = repository.tree_of(old), repository.tree_of(new)
    with scratch_folder() as scratch:
        trees = Trees(repository, None, lambda: new_folder_in(scratch), wholes=(old, new))
        try:
            policy = load_policy(trees.to_read(old_tree, at_base=True), Store(), config_file)
        except CannotJudge:
            return None
        project = _open_project(trees.to_read(new_tree, at_base=False), policy)
        with Change(repository, lambda: project, policy, old_tree, new_tree, Intent(), trees=trees) as change:
            return _labelled(loosenings(change, for_policy))


def _open_project(root: str, policy: Policy) -> Project:
    try:
        return Project(root, policy, Store())
    except CannotJudge:
        return Project(root, policy._replace(layers={}, source_roots=None, detect_layers=True), Store())


def loosened_so_far(session: Session) -> list[Violation]:
    """Since the change in progress began, or else since the last commit. This sees what the shell has written."""
    head = commit_of(session.root, "HEAD") if git_folder(session.root) else None
    if not head:
        return []
    repository, local = Repository(session.root), current_change(session)
    base, commit = (local.base, local.base_commit) if local else (repository.tree_of(head), head)
    tree = repository.snapshot()
    with Change(repository, session.project, session.policy, base, tree, Intent(), commit) as change:
        edited = [edit.path for edit in (*change.edits, *change.outer_edits)]
        if not edited or is_adoption(repository, base, tree):
            return []
        is_policy_edited = any(is_policy_file(path, session.config_file) for path in edited)
        return _labelled(loosenings(change, for_policy) if is_policy_edited else loosened_code(change))


def hooks_turned_off(session: Session) -> list[Violation]:
    """Claude Code's local settings are in no snapshot, as git ignores them."""
    path = ".claude/settings.local.json"
    if not re.search(rb'"disableAllHooks"\s*:\s*true', on_disk(os.path.join(session.root, path)) or b""):
        return []
    message, steps = "`disableAllHooks` turns goalgate's hooks off", ("Remove that setting.",)
    return [Violation(path, 1, 1, "disableAllHooks", message, steps, check=_CHECK)]


def _labelled(found: list[Violation]) -> list[Violation]:
    return ordered(violation._replace(check=_CHECK) for violation in errors(found))
