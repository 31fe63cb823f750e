"""A change's records as people think of them: rounds of sibling attempts at one goal, and the events between."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

from goalgate.core.verdict import Verdict
from goalgate.trace.store import Record

ATTEMPT = "attempt"
_EVENTS = ("start", "approve", "resume", "moved")


def still_held(record: Record) -> bool:
    """A met goal was judged again because its files changed, and passed: nobody was attempting it."""
    return bool(
        record.body.get("recheck") and record.body["verdict"] == Verdict.PASS and not record.body.get("generated")
    )


def rounds(records: Iterable[Record]) -> list[list[Record]]:
    """The attempts at one transition up to the one that passes, then those that confirm it. Other events are alone."""
    found: list[list[Record]] = []
    latest: dict[tuple[int, str], list[Record]] = {}
    for record in records:
        if record.kind == ATTEMPT:
            siblings = latest.get(key := (record.change, record.body["transition"]))
            if not siblings or (siblings[-1].body["verdict"] == Verdict.PASS and not still_held(record)):
                found.append(siblings := [])
                latest[key] = siblings
            siblings.append(record)
        elif record.kind in _EVENTS or (record.body.get("skipped") and not still_held(record)):
            found.append([record])
    return found


def events(records: Iterable[Record]) -> list[Record]:
    """The records worth showing, in the order that they were written."""
    shown = (record for siblings in rounds(records) for record in siblings if not still_held(record))
    return sorted(shown, key=lambda record: record.id)


class GateStats(NamedTuple):
    gate: str
    attempts: int
    passed: int
    retried: int
    fatal: int
    # These are not attempts: they say nothing of the work.
    not_judged: int
    pass_rate: float | None
    first_try_rate: float | None
    attempts_per_pass: float | None


def gate_stats(records: Iterable[Record]) -> list[GateStats]:
    """By gate, in the order first met. A guard that is only a command or an approval goes by its goal's name."""
    by_gate: dict[str, list[list[str]]] = {}
    for siblings in rounds(records):
        if siblings[0].kind == ATTEMPT:
            for gate in siblings[0].body["gates"] or [siblings[0].body["goal"]]:
                by_gate.setdefault(gate, []).append([r.body["verdict"] for r in siblings if not still_held(r)])
    return [_stats(gate, verdicts) for gate, verdicts in by_gate.items()]


def _stats(gate: str, by_round: Sequence[Sequence[str]]) -> GateStats:
    verdicts = [verdict for listed in by_round for verdict in listed]
    passed, retried, fatal, not_judged = map(
        verdicts.count, (Verdict.PASS, Verdict.RETRY, Verdict.FATAL, Verdict.CANNOT_JUDGE)
    )
    attempts = passed + retried + fatal
    firsts = [judged[0] for listed in by_round if (judged := [v for v in listed if v != Verdict.CANNOT_JUDGE])]
    rates = _ratio(passed, attempts), _ratio(firsts.count(Verdict.PASS), len(firsts)), _ratio(attempts, passed)
    return GateStats(gate, attempts, passed, retried, fatal, not_judged, *rates)


def _ratio(part: int, whole: int) -> float | None:
    return round(part / whole, 3) if whole else None
