"""`status`."""

from goalgate.change.change import Change
from goalgate.checks.registry import MODULE
from goalgate.checks.static import entry_of, run_static
from goalgate.cli.changes import HOW_TO_START, current_change, no_change
from goalgate.cli.session import Session
from goalgate.config.net import Transition
from goalgate.core.verdict import PASS, Report
from goalgate.core.violation import errors
from goalgate.workflow.fingerprints import Fingerprints
from goalgate.workflow.local import LocalChange
from goalgate.workflow.marking import play
from goalgate.workflow.standing import standing


def status(config: str | None = None) -> Report:
    session = Session(config)
    local = current_change(session)
    if local is None:
        return Report(PASS, notes=[no_change(session)], state=[], next_step=HOW_TO_START)
    workflow, history = local.workflow, local.history
    with local.change(local.snapshot()) as change:
        fingerprints = Fingerprints(workflow, change)
        stale, broken = {}, {}
        touched: dict[str, list[str]] = {}
        for step in play(workflow, history.fired)[1]:
            judged = history.fired[step.id].body
            if (step.is_guarded or step.when) and judged["fingerprint"] != fingerprints.of_transition(step):
                if judged["tree"] not in touched:
                    touched[judged["tree"]] = [
                        edit.path for edit in local.repository.edits(judged["tree"], change.tree)
                    ]
                paths = [path for path in touched[judged["tree"]] if fingerprints.is_read(step, path)]
                more = f" and {len(paths) - 1} more" * (len(paths) > 1)
                stale[step.id] = f"{paths[0]}{more} changed" if paths else "the base, policy or environment changed"
                if fault := _static_fault(local, change, step):
                    broken[step.id] = f"no longer holds: {fault}"
        change.save_cache()
    session.store.save()
    report = standing(workflow, history, stale, broken)
    return report._replace(notes=[f"change '{history.start['name']}', workflow {workflow.name}", *report.notes])


def _static_fault(local: LocalChange, change: Change, step: Transition) -> str | None:
    """The cached checks are quick enough to tell at once that a stale goal has stopped holding."""
    checks = [check for check in local.policy.checks_of(step.gates) if entry_of(check, local.policy).scope == MODULE]
    found = (
        errors(run_static(change.project, checks, local.workflow.goals[step.goal].checks).violations) if checks else []
    )
    return f"{found[0].check} at {found[0].path}:{found[0].line}" if found else None
