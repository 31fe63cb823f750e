"""Judges what an agent did: by the policy as it was before it ran, and on a copy of the history."""

import os
from collections.abc import Iterable

from goalgate.change.change import Change
from goalgate.config.policy import policy_files
from goalgate.core.errors import CannotJudge
from goalgate.core.files import read_bytes
from goalgate.core.verdict import Verdict
from goalgate.core.violation import Violation, errors
from goalgate.engine.dispatch import judge_check
from goalgate.runners.process import Finished
from goalgate.source.cache.store import Store
from goalgate.source.project import Project
from goalgate.workflow import edit_rules
from goalgate.workflow.choosing import named_by_spec
from goalgate.workflow.engine import Engine, Progress, Run
from goalgate.workflow.guards import Outcomes
from goalgate.workflow.local import LocalChange

POLICY_CHECK = "policy-not-weakened"


def gave_up(finished: Finished, changed_nothing: bool) -> Progress | None:
    if finished.stopped:
        problem, remedy = finished.stopped, "Finish sooner, and do only this goal."
    elif finished.status and changed_nothing:
        problem, remedy = f"exited with status {finished.status}, and changed nothing", "Edit the files, then exit."
    else:
        return None
    message = f"the agent {problem}\n{finished.tail(5)}".strip()
    return Progress(Verdict.RETRY, [Violation("", 0, 0, "agent", message, (remedy,), check="agent")])


def edits_in_submodules(paths: list[str]) -> Progress | None:
    message = "the agent edited this submodule, which is another repository, so `drive` cannot apply the edit"
    steps = ("Leave the submodule as it is. If it has to change, a person must do that first.",)
    found = [Violation(path, 1, 1, path, message, steps, check="agent") for path in paths]
    return Progress(Verdict.RETRY, found) if found else None


def review(local: LocalChange, before: str, tree: str, run: Run, known: Outcomes) -> Progress:
    """The agent made `tree` from `before`. It is judged in a new checkout, which has nothing else of the agent's."""
    try:
        with local.change(tree, lambda: Project(root, local.policy, Store())) as change:
            root = change.trees.to_run(tree, at_base=False)
            if refused := _forbidden_edits(local, change, root, before):
                return Progress(Verdict.RETRY, refused)
            all_approved = run._replace(approved=local.workflow.goals)
            return Engine(local.workflow, change, local.history.copy_in_memory(), all_approved, known).advance()
    except CannotJudge as error:
        # The same goal could be judged before the agent's edit, so the edit is the cause.
        steps = ("Leave the project in a state that the checks can read.",)
        return Progress(
            Verdict.RETRY, [Violation(error.path, error.line, 1, "agent", error.message, steps, check="agent")]
        )


def policy_among(paths: Iterable[str], local: LocalChange, root: str) -> list[str]:
    """The paths that only a person may edit."""
    policy = {*policy_files(root, local.policy.config_file), *policy_files(local.root, ""), *local.workflow.files}
    return [path for path in paths if path in policy and path.endswith((".yaml", ".yml"))]


def _forbidden_edits(local: LocalChange, change: Change, root: str, before: str) -> list[Violation]:
    paths = [edit.path for edit in local.repository.edits(before, change.tree, renames=False)]
    protected = policy_among(paths, local, root)
    if named_by_spec(root, local.spec, Store()) != named_by_spec(local.root, local.spec, local.store):
        protected.append(local.spec)
    message = "an agent may not edit the policy"
    steps = ("Leave the policy, and the workflow that the spec names, as they are. Fix the code instead.",)
    found = [Violation(path, 1, 1, path, message, steps, check=POLICY_CHECK) for path in protected]
    goals = edit_rules.open_goals(local.workflow, local.history)
    edits = {path: read_bytes(os.path.join(root, path)) for path in paths}
    found += edit_rules.refused_edits(goals, local.repository, before, change.project, edits)
    # Loosening is caught now: once committed, it would block a later goal that cannot undo it.
    with Change(local.repository, lambda: change.project, local.policy, before, change.tree, change.intent) as step:
        return found or errors(judge_check(step, POLICY_CHECK).violations)
