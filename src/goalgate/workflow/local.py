"""The change in progress on a worktree's branch."""

from collections.abc import Callable
from functools import cached_property

from goalgate.change.change import Change, Intent
from goalgate.config.policy import Policy
from goalgate.core.errors import CannotJudge, unknown
from goalgate.core.git import git_folder
from goalgate.net.model import Workflow
from goalgate.runners.git.branches import current_branch, fork_point, former_names
from goalgate.runners.git.snapshots import Repository
from goalgate.source.cache.store import Store
from goalgate.source.project import Project
from goalgate.trace.replay import History, changes_by_branch
from goalgate.trace.store import Trace
from goalgate.workflow.choosing import load_workflow, named_by_spec


class LocalChange:
    def __init__(self, root: str, policy: Policy, store: Store, history: History, branch: str) -> None:
        self.root, self.policy, self.store, self.history, self.branch = root, policy, store, history, branch
        self.spec = history.start.spec

    @cached_property
    def workflow(self) -> Workflow:
        """The one that the spec names now, so that editing the spec or the workflow takes effect at once."""
        named = named_by_spec(self.root, self.spec, self.store)
        if named:
            return load_workflow(self.root, named, self.policy, self.store, named_in=self.spec)
        return load_workflow(self.root, self.policy.workflow, self.policy, self.store)

    @cached_property
    def repository(self) -> Repository:
        return Repository(self.root)

    def snapshot(self) -> str:
        return self.repository.snapshot()

    @cached_property
    def base_commit(self) -> str | None:
        """Where the change began. It moves when the branch is rebased onto, or merges, the main line."""
        start = self.history.start
        fork = fork_point(self.root, start.trunks)
        return start.base if fork in (None, start.fork) else fork

    @cached_property
    def base(self) -> str:
        start = self.history.start
        if self.base_commit == start.base:
            return start.base_tree
        return self.repository.tree_of(self.base_commit)

    def change(self, tree: str, open_project: Callable[[], Project] | None = None, /, **options: bool) -> Change:
        """`options` are fields of `Intent`."""
        new_behaviour = self.workflow.new_behaviour
        intent = Intent(self.spec, self.workflow.spec, new_behaviour, is_refactor=not new_behaviour, **options)
        opener = open_project or (lambda: Project(self.root, self.policy, self.store))
        return Change(self.repository, opener, self.policy, self.base, tree, intent, self.base_commit, store=self.store)

    def reload(self) -> None:
        """Drop the records that were not committed."""
        trace = self.history.trace
        trace.abandon()
        self.history = History(trace, trace.records(self.history.start.id))


def find_change(root: str, policy: Policy, store: Store, trace: Trace) -> LocalChange | None:
    folder = git_folder(root)
    if not folder:
        return None
    changes = changes_by_branch(trace)
    if not changes:
        return None
    branch = current_branch(root, folder)
    names = [branch] if branch in changes else former_names(root, branch)
    for name in names:
        if name in changes:
            return LocalChange(root, policy, store, History(trace, trace.records(changes[name])), branch)
    return None


def goal_named(workflow: Workflow, name: str) -> str:
    """A goal's name as the workflow spells it."""
    if name in workflow.goals:
        return name
    for goal in workflow.goals:
        if goal.lower() == name.lower():
            return goal
    raise CannotJudge(unknown("goal", name, workflow.goals))
