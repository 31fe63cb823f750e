"""Where a change stands for the files as they are now, without running any tool."""

from functools import cache

from goalgate.change.change import Change
from goalgate.checks.check import Scope
from goalgate.checks.registry import traits_of
from goalgate.core.verdict import Report
from goalgate.core.violation import errors
from goalgate.engine.static import run_static
from goalgate.net.marking import play
from goalgate.net.model import Transition
from goalgate.workflow.fingerprints import Fingerprints
from goalgate.workflow.local import LocalChange
from goalgate.workflow.status import standing


def standing_now(local: LocalChange) -> Report:
    workflow, history = local.workflow, local.history
    alternatives = workflow.alternatives()
    stale, broken = {}, {}
    with local.change(local.snapshot()) as change:
        fingerprints = Fingerprints(workflow, change)
        edits_since = cache(lambda tree: local.repository.edits(tree, change.tree))
        for step in play(workflow, history.fired)[1]:
            judged = history.fired[step.id].body
            reads_files = step.is_guarded or len(alternatives[step.inputs]) > 1
            if reads_files and judged["fingerprint"] != fingerprints.of_transition(step):
                paths = [edit.path for edit in edits_since(judged["tree"]) if fingerprints.is_read(step, edit.path)]
                more = f" and {len(paths) - 1} more" * (len(paths) > 1)
                stale[step.id] = f"{paths[0]}{more} changed" if paths else "the base, policy or environment changed"
                if fault := _static_fault(local, change, step):
                    broken[step.id] = f"no longer holds: {fault}"
        change.save_cache()
    return standing(workflow, history, stale, broken)


def _static_fault(local: LocalChange, change: Change, step: Transition) -> str | None:
    """The cached checks are quick enough to tell at once that a stale goal has stopped holding."""
    checks = [
        check
        for check in local.policy.checks_of(step.gates)
        if traits_of(check, local.policy, local.store).scope == Scope.MODULE
    ]
    found = (
        errors(run_static(change.project, checks, local.workflow.goals[step.goal].checks).violations) if checks else []
    )
    return f"{found[0].check} at {found[0].path}:{found[0].line}" if found else None
