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
        self.spec: str = history.start["spec"]

    @cached_property
    def workflow(self) -> Workflow:
        """The one that the spec names now, so that editing the spec or the workflow takes effect at once."""
        named = named_by_spec(self.root, self.spec, self.store)
        return load_workflow(self.root, named or self.policy.workflow, self.policy, self.store, self.spec * bool(named))

    @cached_property
    def repository(self) -> Repository:
        return Repository(self.root)

    def snapshot(self) -> str:
        return self.repository.snapshot()

    @cached_property
    def base_commit(self) -> str | None:
        """Where the change began. It moves when the branch is rebased onto, or merges, the main line."""
        start = self.history.start
        fork = fork_point(self.root, start["trunks"])
        commit: str | None = start["base"] if fork in (None, start["fork"]) else fork
        return commit

    @cached_property
    def base(self) -> str:
        start = self.history.start
        base: str = (
            start["base_tree"] if self.base_commit == start["base"] else self.repository.tree_of(self.base_commit)
        )
        return base

    def change(self, tree: str, open_project: Callable[[], Project] | None = None, /, **intent: bool) -> Change:
        known = Intent(self.spec, self.workflow.spec, self.workflow.new_behaviour, **intent)
        known = known._replace(is_refactor=not self.workflow.new_behaviour)
        opener = open_project or (lambda: Project(self.root, self.policy, self.store))
        return Change(self.repository, opener, self.policy, self.base, tree, known, self.base_commit, store=self.store)

    def reload(self) -> None:
        self.history.trace.abandon()
        self.history = History(self.history.trace, self.history.trace.records(self.history.records[0].id))


def find_change(root: str, policy: Policy, store: Store, trace: Trace) -> LocalChange | None:
    folder = git_folder(root)
    if not folder or not (changes := changes_by_branch(trace)):
        return None
    branch = current_branch(root, folder)
    names = [branch] if branch in changes else former_names(root, branch)
    start = next((changes[name] for name in names if name in changes), None)
    return LocalChange(root, policy, store, History(trace, trace.records(start.id)), branch) if start else None


def goal_named(workflow: Workflow, name: str) -> str:
    """A goal's name as the workflow spells it."""
    found = next((goal for goal in workflow.goals if goal.lower() == name.lower()), None)
    if found is None:
        raise CannotJudge(unknown("goal", name, workflow.goals))
    return name if name in workflow.goals else found
