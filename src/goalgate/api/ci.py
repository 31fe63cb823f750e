"""`ci`: the verdict that decides a merge, worked out from git alone."""

import os
import shlex
from collections.abc import Sequence

from goalgate.api.session import Session
from goalgate.change.change import Change, Intent, is_spec
from goalgate.change.diff.adoption import is_adoption
from goalgate.change.diff.moves import Moves
from goalgate.change.test_runs.full_run import MUTATING_CHECKS
from goalgate.change.trees import Trees
from goalgate.checks.imports.uncommitted_source import imports_of_uncommitted_source
from goalgate.checks.policy_cache import load_policy
from goalgate.checks.registry import options_of
from goalgate.config.policy import CONFIG_FILE, Policy
from goalgate.config.strays import refuse_stray_config
from goalgate.core.errors import CannotJudge
from goalgate.core.git import git, try_git
from goalgate.core.verdict import Report, Verdict
from goalgate.net.model import Workflow
from goalgate.runners.git.branches import commit_of, fork_point
from goalgate.runners.git.snapshots import Repository
from goalgate.runners.scratch import new_folder_in, scratch_folder
from goalgate.source.cache.store import Store
from goalgate.source.project import Project
from goalgate.trace.records import Start
from goalgate.trace.replay import History
from goalgate.workflow.advancing import report_of
from goalgate.workflow.choosing import load_workflow, named_by_spec, refuse_lighter_workflow
from goalgate.workflow.engine import Engine, Run
from goalgate.workflow.local import goal_named
from goalgate.workflow.status import status_of

_NEXT_STEPS = {
    Verdict.PASS: "",
    Verdict.RETRY: "Fix this, commit, and run it again.",
    Verdict.FATAL: "A person must step in.",
}


def ci(session: Session, base: str, allow_policy_change: bool, approved: Sequence[str]) -> Report:
    # Nothing stored is trusted here: no snapshot is read, the cache is in memory, and so is the trace.
    repository, store = Repository(session.root, commits_only=True), Store()
    fork = _merge_base(session.root, base)
    base_tree, tree = repository.tree_of(fork), repository.tree_of("HEAD")
    with scratch_folder() as scratch:
        trees = Trees(repository, fork, lambda: new_folder_in(scratch))
        root = trees.to_run(tree, at_base=False)
        refuse_stray_config(root, session.config_file)
        policy_tree = _tree_with_policy(repository, base, base_tree, tree, session.config_file, allow_policy_change)
        policy_root = root if policy_tree == tree else trees.to_read(policy_tree, at_base=True)
        policy = load_policy(policy_root, store, session.config_file)
        if policy_tree != tree:
            policy = _brought_up_to_date(policy, root, Moves.of(repository.edits(base_tree, tree)))
        project = _open_project(root, policy, store, set(repository.paths(tree)))
        configured = load_workflow(policy_root, policy.workflow, policy, store)
        spec, workflow = _spec_and_workflow(repository, base_tree, tree, project, policy_root, configured)
        intent = Intent(
            spec,
            workflow.spec,
            must_fail_on_base=True,
            in_ci=True,
            allow_policy_change=allow_policy_change,
            is_refactor=not workflow.new_behaviour,
        )
        with Change(repository, lambda: project, project.policy, base_tree, tree, intent, fork, trees, store) as change:
            report = _judge(session, change, workflow, configured, approved)
    notes = [f"judged {fork[:10]}..HEAD by the workflow {workflow.name}"]
    if git(session.root, "--no-optional-locks", "status", "--porcelain"):
        notes.append("uncommitted changes were left out")
    return report._replace(notes=[*notes, *report.notes])


def _brought_up_to_date(policy: Policy, root: str, moves: Moves) -> Policy:
    """The base's policy, with what the change may alter by itself: the names of what it moves, and more time."""
    own = load_policy(root, Store(), policy.config_file)
    if moves.moved:
        policy = moves.follow_policy(policy, own)
    for check in MUTATING_CHECKS:
        options = policy.options_for(check)
        seconds = own.options_for(check).get("seconds")
        if seconds and seconds > options.get("seconds", options_of(check)["seconds"]["default"]):
            policy = policy._replace(checks={**policy.checks, check: {**options, "seconds": seconds}})
    return policy


def _judge(
    session: Session, change: Change, workflow: Workflow, configured: Workflow, approved: Sequence[str]
) -> Report:
    start = Start(
        name="",
        workflow=workflow.name,
        spec=change.intent.spec,
        tree=change.base,
        branch="",
        base=change.base_commit,
        base_tree=change.base,
        trunks=[],
        fork=None,
    )
    history = History(session.trace, [], in_memory=True)
    history.add(start)
    if refusal := refuse_lighter_workflow(workflow, configured, change) or imports_of_uncommitted_source(change):
        return Report(Verdict.RETRY, refusal, state=[])
    names = [goal_named(workflow if _has_goal(workflow, goal) else configured, goal) for goal in approved]
    progress = Engine(workflow, change, history, Run(approved=names, announce=session.announce), {}).advance()
    report = report_of(progress, status_of(workflow, history))
    return report._replace(next_step=_NEXT_STEPS[progress.verdict])


def _has_goal(workflow: Workflow, goal: str) -> bool:
    return goal.lower() in map(str.lower, workflow.goals)


def _merge_base(root: str, base: str) -> str:
    # Asked first, so that git's own refusal of the repository is what the user sees.
    is_shallow = git(root, "rev-parse", "--is-shallow-repository") == "true"
    if commit_of(root, "HEAD") is None:
        raise CannotJudge("there are no commits to judge yet")
    commit = commit_of(root, base)
    fork = fork_point(root, [commit]) if commit else None
    if is_shallow:
        advice = "run `git fetch --unshallow`, or set `fetch-depth: 0` in actions/checkout"
        raise CannotJudge(f"this is a shallow clone, in which the merge base cannot be trusted; {advice}")
    if commit is None:
        raise CannotJudge(f"there is no commit '{base}' here; {_how_to_find(root, base)}")
    if fork is None:
        raise CannotJudge(f"'{base}' and HEAD share no history; name the branch that this one was cut from")
    return fork


def _how_to_find(root: str, base: str) -> str:
    branch = base.removeprefix("origin/")
    remote = shlex.quote(f"origin/{branch}")
    if commit_of(root, f"origin/{branch}"):
        return f"use `--base {remote}`"
    if not git(root, "remote"):
        branches = git(root, "for-each-ref", "--count=10", "--format=%(refname:short)", "refs/heads").split()
        return f"name one of the branches ({', '.join(branches)}), or add a remote and run `git fetch`"
    fetch = shlex.join(["git", "fetch", "origin", f"{branch}:refs/remotes/origin/{branch}"])
    return f"run `{fetch}`, and use `--base {remote}`"


def _tree_with_policy(
    repository: Repository, base: str, base_tree: str, tree: str, config: str, allow_policy_change: bool
) -> str:
    """The tree whose policy judges the change."""
    if allow_policy_change:
        return tree
    tip = repository.tree_of(commit_of(repository.root, base))
    name = CONFIG_FILE if os.path.isabs(config) else config
    if _has_file(repository, tip, name) and not _has_file(repository, base_tree, name):
        # Branching from before the project adopted goalgate is no way around its policy.
        return tip
    return tree if is_adoption(repository, base_tree, tree) else base_tree


def _has_file(repository: Repository, tree: str, path: str) -> bool:
    return try_git(repository.top, "cat-file", "-e", f"{tree}:{path}") is not None


def _open_project(root: str, policy: Policy, store: Store, committed: set[str]) -> Project:
    try:
        return Project(root, policy, store, only=committed)
    except CannotJudge:
        # The change renamed a package that the base's config names. policy-not-weakened still compares the layers.
        own = load_policy(root, Store(), policy.config_file)
        renamed = policy._replace(
            layers=own.layers, stack=own.stack, modules=own.modules, source_roots=own.source_roots, lines=own.lines
        )
        return Project(root, renamed, store, only=committed)


def _spec_and_workflow(
    repository: Repository, base: str, tree: str, project: Project, policy_root: str, configured: Workflow
) -> tuple[str, Workflow]:
    """The spec that the change adds, else one that it edits; of several, the one whose workflow asks the most."""
    specs = [edit for edit in repository.edits(base, tree, renames=False) if is_spec(edit.new_path)]
    added = [edit for edit in specs if not edit.old_path]
    workflows, ranks = {}, {}
    for edit in added or specs:
        name = named_by_spec(project.root, edit.path, project.store)
        workflow = load_workflow(policy_root, name, project.policy, project.store, edit.path) if name else configured
        workflows[edit.path] = workflow
        ranks[edit.path] = len(workflow.guards(project.policy)), bool(name), edit.path
    if not workflows:
        return "", configured
    spec = max(workflows, key=lambda path: ranks[path])
    return spec, workflows[spec]
