"""`report`."""

import os

from goalgate.api.changes import active_workflow, current_change
from goalgate.api.check import judge
from goalgate.api.session import Session
from goalgate.api.status import status
from goalgate.config.policy import DEFAULT_GATE
from goalgate.core.verdict import Verdict
from goalgate.core.violation import errors, ordered
from goalgate.reports.diagrams.layers import layer_diagram, module_diagram
from goalgate.reports.diagrams.net import net_diagram
from goalgate.reports.page.document import render


def report_page(session: Session) -> str:
    """One self-contained page of HTML."""
    progress = status(session)
    project, local = session.project(), current_change(session)
    layers, modules = layer_diagram(project), module_diagram(project)
    static_checks = session.policy.checks_of([DEFAULT_GATE])
    checked = judge(project, static_checks)
    violations = list(checked.violations)
    if local:
        for retries in local.history.retries.values():
            latest = local.history.detail(retries[-1])
            violations += [violation for violation in latest.violations if violation.check not in static_checks]
    if progress.verdict == Verdict.FATAL:
        verdict = Verdict.FATAL
    elif errors(violations):
        verdict = Verdict.RETRY
    else:
        verdict = Verdict.PASS
    whole = checked._replace(
        verdict=verdict,
        violations=ordered(violations),
        notes=[*progress.notes, *checked.notes],
        state=progress.state,
        next_step=progress.next_step if local else "",
    )
    net = net_diagram(active_workflow(session), progress)
    records = local.history.records if local else []
    return render(os.path.basename(session.root), whole, net, layers, modules, session.trace, records)
