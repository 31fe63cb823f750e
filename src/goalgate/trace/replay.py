"""The state of a change, derived from its records and from nothing else."""

from collections import Counter
from collections.abc import Iterable

from goalgate.core.verdict import Verdict
from goalgate.trace.records import NO_DETAIL, Approval, Attempt, Detail, Kind, Moved, Record, Resume, Start
from goalgate.trace.store import Trace


class History:
    """With `in_memory`, new records are not stored: `ci` and an agent's unaccepted attempts leave no state behind."""

    def __init__(self, trace: Trace, records: Iterable[Record], in_memory: bool = False) -> None:
        self.trace = trace
        self._in_memory = in_memory
        self.records: list[Record] = []
        # The transitions that count as passed, by id.
        self.fired: dict[str, Attempt] = {}
        # The id of the latest record that blocked each transition, until it passes.
        self.blocked: dict[str, int] = {}
        # The latest record of each check's fingerprint, and of each check's evidence.
        self.judged: dict[str, Attempt] = {}
        self.evidence: dict[str, Attempt] = {}
        # By goal: the retries since it last passed, and the budget that they used.
        self.retries: dict[str, list[Attempt]] = {}
        self.spent: Counter[str] = Counter()
        self.approvals: dict[str, Approval] = {}
        self.escalation: Attempt | None = None
        # The attempts after which other goals became active, oldest first.
        self.goal_switches: list[Attempt] = []
        self._details: dict[int, Detail] = {}
        for record in records:
            self._apply(record)

    @property
    def start(self) -> Start:
        first = self.records[0]
        assert isinstance(first, Start)
        return first

    def last_retry(self, goal: str, generated_too: bool = True) -> Attempt | None:
        for retry in reversed(self.retries.get(goal, ())):
            if generated_too or not retry.generated:
                return retry
        return None

    def copy_in_memory(self) -> "History":
        return History(self.trace, self.records, in_memory=True)

    def add(self, record: Record, detail: Detail = NO_DETAIL) -> None:
        if not self._in_memory:
            record = self.trace.append(self.start.id if self.records else None, record, detail)
        elif self.records:
            record = record._replace(id=self.records[-1].id + 1, change=self.start.id)
        else:
            record = record._replace(id=1, change=1)
        self._details[record.id] = detail
        self._apply(record)

    def commit(self) -> None:
        if not self._in_memory:
            self.trace.commit()

    def detail(self, record: Record) -> Detail:
        if record.id not in self._details:
            self._details[record.id] = self.trace.detail(record)
        return self._details[record.id]

    def _apply(self, record: Record) -> None:
        self.records.append(record)
        if isinstance(record, Approval):
            self.approvals[record.goal] = record
        elif isinstance(record, Resume):
            self.escalation = None
            self.spent.clear()
            self.retries.clear()
        elif isinstance(record, Attempt) and record.verdict != Verdict.CANNOT_JUDGE:
            self._apply_verdict(record)

    def _apply_verdict(self, attempt: Attempt) -> None:
        is_first_pass = attempt.verdict == Verdict.PASS and attempt.transition not in self.fired
        if is_first_pass or attempt.undone:
            self.goal_switches.append(attempt)
        for transition in attempt.undone:
            self.fired.pop(transition, None)
        self.judged.update(dict.fromkeys(attempt.checks.values(), attempt))
        if attempt.verdict == Verdict.PASS:
            self.fired[attempt.transition] = attempt
            self.blocked.pop(attempt.transition, None)
            self.evidence.update(dict.fromkeys(attempt.evidence or (), attempt))
            if attempt.kind == Kind.ATTEMPT:
                self.retries.pop(attempt.goal, None)
                self.spent.pop(attempt.goal, None)
        else:
            self.blocked[attempt.transition] = attempt.id
            self.retries.setdefault(attempt.goal, []).append(attempt)
            self.spent[attempt.goal] += attempt.cost
        if attempt.verdict == Verdict.FATAL:
            self.escalation = attempt


def changes_by_branch(trace: Trace) -> dict[str, int]:
    """The id of each branch's latest change."""
    changes: dict[str, int] = {}
    for record in trace.records(kinds=(Kind.START, Kind.MOVED)):
        if isinstance(record, Moved):
            changes = {branch: change for branch, change in changes.items() if change != record.change}
        if isinstance(record, Start | Moved):
            changes[record.branch] = record.change
    return changes
