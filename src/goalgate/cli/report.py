"""`report`."""

import os

from goalgate.cli.changes import active_workflow, current_change
from goalgate.cli.check import judge
from goalgate.cli.output import require_text_or_json, write
from goalgate.cli.session import Session
from goalgate.cli.status import status
from goalgate.config.policy import DEFAULT_GATE
from goalgate.core.files import state_folder
from goalgate.core.verdict import FATAL, PASS, RETRY
from goalgate.core.violation import errors, ordered
from goalgate.reports.as_json import SCHEMA_VERSION
from goalgate.reports.diagrams.layers import layer_diagram
from goalgate.reports.diagrams.net import net_diagram
from goalgate.reports.escaping import json_text, printable
from goalgate.reports.history import violations_of
from goalgate.reports.page.document import render
from goalgate.trace.store import Trace

# In goalgate's own folder, where it is no part of the change that it describes.
_PAGE = "report.html"


def report(output: str | None, format: str, config: str | None) -> str:
    require_text_or_json(format)
    stands = status(config)
    session = Session(config)
    project, local = session.project(), current_change(session)
    layers = layer_diagram(project)
    checked = judge(project, static := session.policy.checks_of([DEFAULT_GATE]))
    violations = list(checked.violations)
    if local:
        for *_, latest in local.history.retries.values():
            violations += [v for v in violations_of(local.history.detail(latest)) if v.check not in static]
    whole = checked._replace(
        verdict=FATAL if stands.verdict == FATAL else RETRY if errors(violations) else PASS,
        violations=ordered(violations),
        notes=[*stands.notes, *checked.notes],
        state=stands.state,
        next_step=stands.next_step if local else "",
    )
    net = net_diagram(active_workflow(session), stands)
    records = local.history.records if local else []
    page = render(os.path.basename(session.root), whole, net, layers, Trace(session.root), records)
    write(page, path := output or os.path.relpath(os.path.join(state_folder(session.root), _PAGE)))
    if format == "json":
        return json_text({"schema": SCHEMA_VERSION, "path": path})
    return f"Wrote {printable(path)}\n"
