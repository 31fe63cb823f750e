"""`start`."""

import json
import os
import re

from goalgate.api.session import Session
from goalgate.change.change import SPECS_FOLDER
from goalgate.core.errors import CannotJudge
from goalgate.core.files import write_atomically
from goalgate.core.verdict import Report
from goalgate.net.marking import play
from goalgate.net.model import Workflow
from goalgate.runners.git.branches import commit_of, current_branch, fork_point, trunks
from goalgate.runners.git.snapshots import Repository
from goalgate.trace.records import Start
from goalgate.trace.replay import History
from goalgate.workflow.choosing import load_workflow, named_by_spec
from goalgate.workflow.local import LocalChange, find_change
from goalgate.workflow.status import status_of


def start(session: Session, name: str, workflow: str | None, base: str | None, again: bool) -> Report:
    if not re.fullmatch(r"\w[\w. -]{0,99}", name):
        raise CannotJudge(f"'{name}' cannot name a file; use up to 100 letters, digits, dots and dashes")
    root, spec = session.root, f"{SPECS_FOLDER}/{name}.md"
    repository = Repository(root)
    project = session.project()
    has_spec = os.path.exists(os.path.join(root, spec))
    chosen = _choose_workflow(session, workflow, spec, has_spec)
    trace = session.trace
    with trace.locked():
        local = find_change(root, session.policy, session.store, trace)
        if local and not again:
            if local.spec == spec:
                report = status_of(local.workflow, local.history)
                return report._replace(notes=[f"'{name}' is in progress already", *report.notes])
            _require_finished(local)
        branch = current_branch(root, repository.git_folder)
        base_commit = _base_commit(root, base)
        base_tree = repository.tree_of(base_commit)
        main_branches = trunks(root, branch)
        fork = fork_point(root, main_branches)
        if not has_spec:
            write_atomically(os.path.join(root, spec), _template(name, chosen).encode())
        tree = repository.snapshot()
        repository.keep(tree, base_tree)
        history = History(trace, [])
        history.add(Start(name, chosen.name, spec, tree, branch, base_commit, base_tree, main_branches, fork))
        history.commit()
    project.save()
    note = f"started '{name}' with the workflow {chosen.name}; {'kept' if has_spec else 'wrote'} {spec}"
    return status_of(chosen, history)._replace(notes=[note])


def _choose_workflow(session: Session, asked_for: str | None, spec: str, has_spec: bool) -> Workflow:
    usual = named_by_spec(session.root, spec, session.store) or session.policy.workflow
    if asked_for and has_spec and asked_for != usual:
        raise CannotJudge(f"this spec exists already; write `workflow: {asked_for}` in its front matter", spec, 1)
    return load_workflow(session.root, asked_for or usual, session.policy, session.store)


def _require_finished(local: LocalChange) -> None:
    if not local.history.escalation:
        marking, _ = play(local.workflow, local.history.fired)
        if local.workflow.root in marking:
            return
    advice = "finish it, switch to another branch, or have a person pass --again to abandon it"
    raise CannotJudge(f"the change '{local.history.start.name}' is in progress on this branch; {advice}")


def _base_commit(root: str, base: str | None) -> str | None:
    """None in a repository with no commits."""
    if not base:
        return commit_of(root, "HEAD")
    commit = commit_of(root, base)
    fork = fork_point(root, [commit]) if commit else None
    if not fork:
        raise CannotJudge(f"'{base}' is not a commit that shares history with HEAD")
    return fork


def _template(name: str, workflow: Workflow) -> str:
    quoted = workflow.name if re.fullmatch(r"\w[\w./-]*", workflow.name) else json.dumps(workflow.name)
    sections = "".join(f"\n## {title}\n\n<!-- {prompt} -->\n" for title, prompt in workflow.spec.items())
    return f"---\nworkflow: {quoted}\n---\n\n# {name}\n{sections}"
