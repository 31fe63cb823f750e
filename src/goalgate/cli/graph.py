"""`graph`."""

from goalgate.cli.changes import active_workflow, current_change
from goalgate.cli.session import Session
from goalgate.cli.status import status
from goalgate.core.errors import CannotJudge, unknown
from goalgate.reports.diagrams import dot, mermaid
from goalgate.reports.diagrams.layers import layer_diagram
from goalgate.reports.diagrams.model import Diagram
from goalgate.reports.diagrams.net import net_diagram
from goalgate.reports.diagrams.trace import trace_diagram
from goalgate.trace.store import Trace


def graph(kind: str, notation: str, config: str | None) -> str:
    if kind not in _DIAGRAMS:
        raise CannotJudge(unknown("diagram", kind, _DIAGRAMS))
    if notation not in _NOTATIONS:
        raise CannotJudge(unknown("format", notation, _NOTATIONS))
    return _NOTATIONS[notation](_DIAGRAMS[kind](config))


def _net(config: str | None) -> Diagram:
    return net_diagram(active_workflow(Session(config)), status(config))


def _trace(config: str | None) -> Diagram:
    local = current_change(session := Session(config))
    return trace_diagram(Trace(session.root), local.history.records if local else [])


def _layers(config: str | None) -> Diagram:
    diagram = layer_diagram(project := Session(config).project())
    project.save()
    return diagram


_DIAGRAMS = {"net": _net, "trace": _trace, "layers": _layers}
_NOTATIONS = {"mermaid": mermaid.render, "dot": dot.render}
