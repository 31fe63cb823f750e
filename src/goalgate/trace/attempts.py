"""A change's records as people think of them: rounds of sibling attempts at one goal, and the events between."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

from goalgate.core.verdict import Verdict
from goalgate.trace.records import AgentEdit, Attempt, Kind, Record


def still_held(attempt: Attempt) -> bool:
    """A met goal was judged again because its files changed, and passed: nobody was attempting it."""
    return attempt.recheck and attempt.verdict == Verdict.PASS and not attempt.generated


class Round(NamedTuple):
    """The attempts at one transition up to the one that passes, then those in which it still held."""

    records: list[Attempt]

    @property
    def first(self) -> Attempt:
        return self.records[0]

    @property
    def tries(self) -> list[Attempt]:
        return [record for record in self.records if not still_held(record)]

    @property
    def confirmations(self) -> list[Attempt]:
        return [record for record in self.records if still_held(record)]


def outline(records: Iterable[Record]) -> list[Round | Record]:
    """The rounds, and the other records worth showing, in the order that they began. A skipped step is a round."""
    entries: list[Round | Record] = []
    latest: dict[tuple[int, str], Round] = {}
    for record in records:
        if isinstance(record, AgentEdit):
            continue
        if not isinstance(record, Attempt):
            entries.append(record)
        elif record.kind == Kind.ATTEMPT:
            key = record.change, record.transition
            if key not in latest or _begins_new_round(record, latest[key]):
                latest[key] = Round([])
                entries.append(latest[key])
            latest[key].records.append(record)
        elif record.skipped and not still_held(record):
            entries.append(Round([record]))
    return entries


def _begins_new_round(attempt: Attempt, previous: Round) -> bool:
    return previous.records[-1].verdict == Verdict.PASS and not still_held(attempt)


def rounds(records: Iterable[Record]) -> list[Round]:
    """Those in which something was checked, so no skipped steps."""
    return [entry for entry in outline(records) if isinstance(entry, Round) and entry.first.kind == Kind.ATTEMPT]


def events(records: Iterable[Record]) -> list[Record]:
    """The records worth showing, in the order that they were written."""
    shown: list[Record] = []
    for entry in outline(records):
        if isinstance(entry, Round):
            shown += entry.tries
        else:
            shown.append(entry)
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
    """By gate, in the order first met. A goal that has only a command or an approval goes by its own name."""
    by_gate: dict[str, list[Round]] = {}
    for siblings in rounds(records):
        for gate in siblings.first.gates or [siblings.first.goal]:
            by_gate.setdefault(gate, []).append(siblings)
    return [_stats(gate, its_rounds) for gate, its_rounds in by_gate.items()]


def _stats(gate: str, its_rounds: Sequence[Round]) -> GateStats:
    verdicts: list[Verdict] = []
    first_verdicts = []
    for siblings in its_rounds:
        in_round = [attempt.verdict for attempt in siblings.tries]
        verdicts += in_round
        judged = [verdict for verdict in in_round if verdict != Verdict.CANNOT_JUDGE]
        if judged:
            first_verdicts.append(judged[0])
    passed = verdicts.count(Verdict.PASS)
    not_judged = verdicts.count(Verdict.CANNOT_JUDGE)
    attempts = len(verdicts) - not_judged
    return GateStats(
        gate=gate,
        attempts=attempts,
        passed=passed,
        retried=verdicts.count(Verdict.RETRY),
        fatal=verdicts.count(Verdict.FATAL),
        not_judged=not_judged,
        pass_rate=_ratio(passed, attempts),
        first_try_rate=_ratio(first_verdicts.count(Verdict.PASS), len(first_verdicts)),
        attempts_per_pass=_ratio(attempts, passed),
    )


def _ratio(part: int, whole: int) -> float | None:
    return round(part / whole, 3) if whole else None
