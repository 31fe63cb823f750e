"""The status of a change for the files as they are now, without running any tool."""

from functools import cache

from goalgate.change.change import Change
from goalgate.checks.check import Scope
from goalgate.checks.registry import traits_of
from goalgate.core.verdict import Report
from goalgate.core.violation import Violation, errors
from goalgate.engine.static import run_static
from goalgate.net.marking import play
from goalgate.net.model import KIND_CONDITIONS, Transition
from goalgate.workflow.conditions import note_on_kind
from goalgate.workflow.fingerprints import Fingerprints
from goalgate.workflow.local import LocalChange
from goalgate.workflow.status import status_of


def current_status(local: LocalChange) -> Report:
    workflow, history = local.workflow, local.history
    alternatives = workflow.alternatives()
    _, played = play(workflow, history.fired)
    stale, broken = {}, {}
    with local.change(local.snapshot()) as change:
        fingerprints = Fingerprints(workflow, change)
        edits_since = cache(lambda tree: local.repository.edits(tree, change.tree))
        for step in played:
            passed = history.fired[step.id]
            # Any edit may alter the kind of the change, and the goals that judge code go stale for it anyway.
            conditions = [other.when.kind for other in alternatives[step.inputs] if other.when]
            reads_files = step.is_guarded or any(kind not in KIND_CONDITIONS for kind in conditions)
            if not reads_files or passed.fingerprint == fingerprints.of_transition(step):
                continue
            paths = [edit.path for edit in edits_since(passed.tree) if fingerprints.is_read(step, edit.path)]
            stale[step.id] = _what_changed(paths)
            if error := _first_static_error(local, change, step):
                broken[step.id] = f"no longer holds: {error.check} at {error.path}:{error.line}"
        notes = note_on_kind(workflow, change, may_run_tests=False)
        change.save_cache()
    report = status_of(workflow, history, stale, broken)
    return report._replace(notes=[*notes, *report.notes])


def _what_changed(paths: list[str]) -> str:
    if not paths:
        return "the base, policy or environment changed"
    if len(paths) == 1:
        return f"{paths[0]} changed"
    return f"{paths[0]} and {len(paths) - 1} more changed"


def _first_static_error(local: LocalChange, change: Change, step: Transition) -> Violation | None:
    """The cached checks are quick enough to tell at once that a stale goal has stopped holding."""
    checks = [
        check
        for check in local.policy.checks_of(step.gates)
        if traits_of(check, local.policy, local.store).scope == Scope.MODULE
    ]
    if not checks:
        return None
    overrides = local.workflow.goals[step.goal].checks
    found = errors(run_static(change.project, checks, overrides).violations)
    return found[0] if found else None
