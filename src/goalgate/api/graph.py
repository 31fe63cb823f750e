"""`graph`."""

from collections.abc import Callable
from functools import partial

from goalgate.api.changes import active_workflow, current_change
from goalgate.api.session import Session
from goalgate.api.status import status
from goalgate.core.errors import CannotJudge, unknown
from goalgate.reports.diagrams import dot, mermaid
from goalgate.reports.diagrams.layers import layer_diagram, module_diagram
from goalgate.reports.diagrams.model import Diagram
from goalgate.reports.diagrams.net import net_diagram
from goalgate.reports.diagrams.trace import trace_diagram
from goalgate.source.project import Project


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


def _of_the_code(draw: Callable[[Project], Diagram], session: Session) -> Diagram:
    project = session.project()
    diagram = draw(project)
    project.save()
    return diagram


_DIAGRAMS: dict[str, Callable[[Session], Diagram]] = {
    "net": _net,
    "trace": _trace,
    "layers": partial(_of_the_code, layer_diagram),
    "modules": partial(_of_the_code, module_diagram),
}
_NOTATIONS = {"mermaid": mermaid.render, "dot": dot.render}
