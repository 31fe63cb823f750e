"""A change's attempts: retries are siblings under the attempt whose output fed them."""

from collections.abc import Sequence

from goalgate.core.verdict import Verdict
from goalgate.reports.diagrams.model import BAD, DOUBTFUL, GOOD, IDLE, ROUND, Diagram, Edge, Node
from goalgate.reports.history import aim, outcome
from goalgate.trace.attempts import ATTEMPT, events, rounds, still_held
from goalgate.trace.store import Record, Trace

_TONES = {Verdict.PASS: GOOD, Verdict.RETRY: DOUBTFUL, Verdict.FATAL: BAD, Verdict.CANNOT_JUDGE: IDLE}


def trace_diagram(trace: Trace, records: Sequence[Record]) -> Diagram:
    if not records:
        return Diagram("trace", [Node("none", ["no change is in progress"], IDLE)], [])
    nodes: list[Node] = []
    edges: list[Edge] = []
    # A goal that still held is drawn once, as the attempt that passed.
    drawn_as = {
        later.id: max(record.id for record in siblings if not still_held(record))
        for siblings in rounds(records)
        for later in filter(still_held, siblings)
    }
    for record in events(records):
        name, said = f"r{record.id}", outcome(record, trace.detail(record))
        if "transition" in record.body:
            tone = _TONES[record.body["verdict"]] if record.kind == ATTEMPT else IDLE
            edges += [Edge(f"r{drawn_as.get(parent, parent)}", name) for parent in record.body["parents"]]
            nodes.append(Node(name, [f"#{record.id} {aim(record)}", said], tone))
        else:
            edges += [Edge(nodes[-1].id, name, dashed=True)] if nodes else []
            nodes.append(Node(name, [f"#{record.id} {said}"], shape=ROUND))
    return Diagram("trace", nodes, edges)
