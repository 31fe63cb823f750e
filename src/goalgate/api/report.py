"""`report`."""

import os

from goalgate.api.changes import active_workflow, current_change
from goalgate.api.check import judge
from goalgate.api.session import Session
from goalgate.api.status import status
from goalgate.config.policy import DEFAULT_GATE
from goalgate.core.verdict import Verdict
from goalgate.core.violation import errors, ordered
from goalgate.reports.diagrams.layers import layer_diagram
from goalgate.reports.diagrams.net import net_diagram
from goalgate.reports.history import violations_of
from goalgate.reports.page.document import render


def report_page(session: Session) -> str:
    """One self-contained page of HTML."""
    stands = status(session)
    project, local = session.project(), current_change(session)
    layers = layer_diagram(project)
    checked = judge(project, static := session.policy.checks_of([DEFAULT_GATE]))
    violations = list(checked.violations)
    if local:
        for *_, latest in local.history.retries.values():
            violations += [v for v in violations_of(local.history.detail(latest)) if v.check not in static]
    whole = checked._replace(
        verdict=Verdict.FATAL
        if stands.verdict == Verdict.FATAL
        else Verdict.RETRY
        if errors(violations)
        else Verdict.PASS,
        violations=ordered(violations),
        notes=[*stands.notes, *checked.notes],
        state=stands.state,
        next_step=stands.next_step if local else "",
    )
    net = net_diagram(active_workflow(session), stands)
    records = local.history.records if local else []
    return render(os.path.basename(session.root), whole, net, layers, session.trace, records)
