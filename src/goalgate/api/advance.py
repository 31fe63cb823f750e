"""`advance`, and the two commands by which a person lets it go on: `approve` and `resume`."""

from goalgate.api.changes import locked_change
from goalgate.api.session import Session
from goalgate.core.errors import CannotJudge
from goalgate.core.verdict import Report, Verdict
from goalgate.runners.git.branches import person
from goalgate.trace.records import Approval, Resume
from goalgate.workflow.advancing import advance_local, local_report
from goalgate.workflow.engine import Run
from goalgate.workflow.fingerprints import Fingerprints
from goalgate.workflow.local import goal_named
from goalgate.workflow.status import status_of


def advance(
    session: Session,
    to: str | None = None,
    again: bool = False,
    code_first: bool = False,
    allow_policy_change: bool = False,
) -> Report:
    with locked_change(session) as local:
        target = [goal_named(local.workflow, to)] if to else []
        judge_again = again or code_first or allow_policy_change
        run = Run(target, again=judge_again, announce=session.announce, rerun_tools=again)
        try:
            progress = advance_local(local, run, must_fail_on_base=code_first, allow_policy_change=allow_policy_change)
        except CannotJudge as error:
            local.reload()
            return Report(Verdict.CANNOT_JUDGE, error=str(error), state=status_of(local.workflow, local.history).state)
        return local_report(local, progress, run)


def approve(session: Session, goal: str, reason: str) -> Report:
    with locked_change(session) as local:
        name = goal_named(local.workflow, goal)
        needing = {step.goal: step for step in local.workflow.transitions if step.approval}
        if name not in needing:
            hint = f"; these do: {', '.join(needing)}" if needing else ""
            raise CannotJudge(f"{name} needs no approval{hint}")
        with local.change(local.snapshot()) as change:
            fingerprint = Fingerprints(local.workflow, change).of_approval(needing[name])
            local.repository.keep(change.tree)
        _require_reason(reason)
        local.history.add(Approval(name, fingerprint, change.tree, reason, by=person(local.root)))
        report = status_of(local.workflow, local.history)
        next_step = report.next_step if local.history.escalation else "Run `goalgate advance`."
        return report._replace(notes=[f"approved {name}", *report.notes], next_step=next_step)


def resume(session: Session, reason: str) -> Report:
    with locked_change(session) as local:
        if not local.history.escalation:
            raise CannotJudge("this change is not escalated, so there is nothing to resume")
        _require_reason(reason)
        local.history.add(Resume(reason, by=person(local.root)))
        return status_of(local.workflow, local.history)._replace(notes=["resumed, with a new budget"])


def _require_reason(reason: str) -> None:
    if not reason.strip():
        raise CannotJudge("--reason must say why")
