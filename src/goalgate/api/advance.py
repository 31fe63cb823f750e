"""`advance`, and the two commands by which a person lets it go on: `approve` and `resume`."""

from goalgate.api.changes import locked_change
from goalgate.api.session import Session
from goalgate.core.errors import CannotJudge
from goalgate.core.verdict import Report, Verdict
from goalgate.runners.git.branches import person
from goalgate.workflow.advancing import advance_local, local_report
from goalgate.workflow.engine import Run
from goalgate.workflow.fingerprints import Fingerprints
from goalgate.workflow.local import goal_named
from goalgate.workflow.status import standing


def advance(
    session: Session,
    to: str | None = None,
    again: bool = False,
    code_first: bool = False,
    allow_policy_change: bool = False,
) -> Report:
    with locked_change(session) as local:
        target = [goal_named(local.workflow, to)] if to else []
        run = Run(target, again or code_first or allow_policy_change, announce=session.announce, afresh=again)
        try:
            progress = advance_local(local, run, red_on_base=code_first, allow_policy_change=allow_policy_change)
        except CannotJudge as error:
            local.reload()
            return Report(Verdict.CANNOT_JUDGE, error=str(error), state=standing(local.workflow, local.history).state)
        return local_report(local, progress, run)


def approve(session: Session, goal: str, reason: str) -> Report:
    with locked_change(session) as local:
        name = goal_named(local.workflow, goal)
        needing = {step.goal: step for step in local.workflow.transitions if step.approval}
        if name not in needing:
            raise CannotJudge(f"{name} needs no approval" + (f"; these do: {', '.join(needing)}" if needing else ""))
        with local.change(local.snapshot()) as change:
            fingerprint = Fingerprints(local.workflow, change).of_approval(needing[name])
            local.repository.keep(change.tree)
        signed = {"goal": name, "fingerprint": fingerprint, "tree": change.tree, **_signature(local.root, reason)}
        local.history.add("approve", signed)
        report = standing(local.workflow, local.history)
        next_step = report.next_step if local.history.escalation else "Run `goalgate advance`."
        return report._replace(notes=[f"approved {name}", *report.notes], next_step=next_step)


def resume(session: Session, reason: str) -> Report:
    with locked_change(session) as local:
        if not local.history.escalation:
            raise CannotJudge("this change is not escalated, so there is nothing to resume")
        local.history.add("resume", _signature(local.root, reason))
        return standing(local.workflow, local.history)._replace(notes=["resumed, with a new budget"])


def _signature(root: str, reason: str) -> dict[str, str]:
    if not reason.strip():
        raise CannotJudge("--reason must say why")
    return {"reason": reason, "by": person(root)}
