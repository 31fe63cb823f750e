"""A change's attempts: retries are siblings under the attempt whose output fed them."""

from collections.abc import Sequence

from goalgate.core.verdict import Verdict
from goalgate.reports.diagrams.model import BAD, DOUBTFUL, GOOD, IDLE, ROUND, Diagram, Edge, Node
from goalgate.reports.history import goal_and_gates, what_happened
from goalgate.trace.attempts import events, rounds
from goalgate.trace.records import Attempt, Kind, Record
from goalgate.trace.store import Trace

_TONES = {Verdict.PASS: GOOD, Verdict.RETRY: DOUBTFUL, Verdict.FATAL: BAD, Verdict.CANNOT_JUDGE: IDLE}


def trace_diagram(trace: Trace, records: Sequence[Record]) -> Diagram:
    if not records:
        return Diagram("trace", [Node("none", ["no change is in progress"], IDLE)], [])
    nodes: list[Node] = []
    edges: list[Edge] = []
    drawn_as = _passes_by_confirmation(records)
    shown = events(records)
    shown_ids = {record.id for record in shown}
    for record in shown:
        name = f"r{record.id}"
        summary = what_happened(record, trace.detail(record))
        if isinstance(record, Attempt):
            tone = _TONES[record.verdict] if record.kind == Kind.ATTEMPT else IDLE
            parents = [drawn_as.get(parent, parent) for parent in record.parents]
            edges += [Edge(f"r{parent}", name) for parent in parents if parent in shown_ids]
            nodes.append(Node(name, [f"#{record.id} {goal_and_gates(record)}", summary], tone))
        else:
            if nodes:
                edges.append(Edge(nodes[-1].id, name, dashed=True))
            nodes.append(Node(name, [f"#{record.id} {summary}"], shape=ROUND))
    return Diagram("trace", nodes, edges)


def _passes_by_confirmation(records: Sequence[Record]) -> dict[int, int]:
    """A goal that still held is drawn once, as the attempt that passed. This maps the later ids to that one's."""
    passes = {}
    for siblings in rounds(records):
        # There is no such attempt where the goal got its first check only after it was met.
        if tries := siblings.tries:
            passes.update({confirmation.id: tries[-1].id for confirmation in siblings.confirmations})
    return passes
