"""`status`."""

from goalgate.api.changes import HOW_TO_START, current_change, no_change
from goalgate.api.session import Session
from goalgate.core.verdict import Report, Verdict
from goalgate.workflow.staleness import current_status


def status(session: Session) -> Report:
    local = current_change(session)
    if local is None:
        session.store.save()
        return Report(Verdict.PASS, notes=[no_change(session)], state=[], next_step=HOW_TO_START)
    report = current_status(local)
    session.store.save()
    heading = f"change '{local.history.start.name}', workflow {local.workflow.name}"
    return report._replace(notes=[heading, *report.notes])
