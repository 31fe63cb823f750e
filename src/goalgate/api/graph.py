"""`graph`."""

from goalgate.api.changes import active_workflow, current_change
from goalgate.api.session import Session
from goalgate.api.status import status
from goalgate.core.errors import CannotJudge, unknown
from goalgate.reports.diagrams import dot, mermaid
from goalgate.reports.diagrams.layers import layer_diagram
from goalgate.reports.diagrams.model import Diagram
from goalgate.reports.diagrams.net import net_diagram
from goalgate.reports.diagrams.trace import trace_diagram


def graph(session: Session, kind: str, notation: str) -> str:
    if kind not in _DIAGRAMS:
        raise CannotJudge(unknown("diagram", kind, _DIAGRAMS))
    if notation not in _NOTATIONS:
        raise CannotJudge(unknown("format", notation, _NOTATIONS))
    return _NOTATIONS[notation](_DIAGRAMS[kind](session))


def _net(session: Session) -> Diagram:
    return net_diagram(active_workflow(session), status(session))


def _trace(session: Session) -> Diagram:
    local = current_change(session)
    return trace_diagram(session.trace, local.history.records if local else [])


def _layers(session: Session) -> Diagram:
    project = session.project()
    diagram = layer_diagram(project)
    project.save()
    return diagram


_DIAGRAMS = {"net": _net, "trace": _trace, "layers": _layers}
_NOTATIONS = {"mermaid": mermaid.render, "dot": dot.render}
