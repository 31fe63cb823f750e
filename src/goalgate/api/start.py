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
from goalgate.trace.replay import History
from goalgate.workflow.choosing import load_workflow, named_by_spec
from goalgate.workflow.local import LocalChange, find_change
from goalgate.workflow.status import standing


def start(session: Session, name: str, workflow: str | None, base: str | None, again: bool) -> Report:
    if not re.fullmatch(r"\w[\w. -]{0,99}", name):
        raise CannotJudge(f"'{name}' cannot name a file; use up to 100 letters, digits, dots and dashes")
    root, spec = session.root, f"{SPECS_FOLDER}/{name}.md"
    repository = Repository(root)
    project = session.project()
    in_spec = named_by_spec(root, spec, session.store)
    has_spec = os.path.exists(os.path.join(root, spec))
    if workflow and has_spec and workflow != (in_spec or session.policy.workflow):
        raise CannotJudge(f"this spec exists already; write `workflow: {workflow}` in its front matter", spec, 1)
    chosen = load_workflow(root, workflow or in_spec or session.policy.workflow, session.policy, session.store)
    trace = session.trace
    with trace.locked():
        local = find_change(root, session.policy, session.store, trace)
        if local and not again and (local.spec == spec or not _is_finished(local)):
            if local.spec != spec:
                advice = "finish it, switch to another branch, or have a person pass --again to abandon it"
                raise CannotJudge(f"the change '{local.history.start['name']}' is in progress on this branch; {advice}")
            report = standing(local.workflow, local.history)
            return report._replace(notes=[f"'{name}' is in progress already", *report.notes])
        facts = _origin(repository, base)
        if not has_spec:
            write_atomically(os.path.join(root, spec), _template(name, chosen).encode())
        tree = repository.snapshot()
        repository.keep(tree, str(facts["base_tree"]))
        history = History(trace, [])
        history.add("start", {"name": name, "workflow": chosen.name, "spec": spec, "tree": tree, **facts})
        history.commit()
    project.save()
    note = f"started '{name}' with the workflow {chosen.name}; {'kept' if has_spec else 'wrote'} {spec}"
    return standing(chosen, history)._replace(notes=[note])


def _is_finished(local: LocalChange) -> bool:
    return not local.history.escalation and local.workflow.root in play(local.workflow, local.history.fired)[0]


def _origin(repository: Repository, base: str | None) -> dict[str, object]:
    root = repository.root
    branch = current_branch(root, repository.git_folder)
    commit = commit_of(root, "HEAD")
    if base and not (commit := fork_point(root, [found]) if (found := commit_of(root, base)) else None):
        raise CannotJudge(f"'{base}' is not a commit that shares history with HEAD")
    others = trunks(root, branch)
    fork = fork_point(root, others)
    return {"branch": branch, "base": commit, "base_tree": repository.tree_of(commit), "trunks": others, "fork": fork}


def _template(name: str, workflow: Workflow) -> str:
    quoted = workflow.name if re.fullmatch(r"\w[\w./-]*", workflow.name) else json.dumps(workflow.name)
    sections = "".join(f"\n## {title}\n\n<!-- {prompt} -->\n" for title, prompt in workflow.spec.items())
    return f"---\nworkflow: {quoted}\n---\n\n# {name}\n{sections}"
