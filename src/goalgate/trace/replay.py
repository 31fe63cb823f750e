"""The control state of a change, derived from its records and from nothing else.

The kinds of record, with the keys of their bodies:

- start: name, branch, workflow, spec, base (a commit, or null), base_tree, trunks, fork, tree
- attempt: transition, goal, gates, verdict, fingerprint, checks (each one's fingerprint), tree, before (the tree
  that the work on the goal began from), errors, cost, parents (the records whose output fed it), undone
  (transitions whose firing it takes back), recheck, generated, waiting (for approval alone), skipped, evidence.
  Its detail: violations, outcomes, error, and under `drive` the prompt and the agent's output.
- step: a transition with no guard fired; the same keys.
- approve: goal, fingerprint, reason, by.  resume: reason, by.  moved: branch.
- accepted, landed: `drive` is about to apply, and has applied, the edit from `before` to `tree`.
"""

from collections import Counter
from collections.abc import Iterable

from goalgate.core.verdict import Verdict
from goalgate.trace.store import Json, Record, Trace


class History:
    """With `trial`, new records stay in memory: `ci` and an agent's unaccepted attempts leave no state behind."""

    def __init__(self, trace: Trace, records: Iterable[Record], trial: bool = False) -> None:
        self.trace, self._is_trial = trace, trial
        self.records: list[Record] = []
        # By transition id.
        self.fired: dict[str, Record] = {}
        # The id of the latest record that blocked each transition, until it fires.
        self.blocked: dict[str, int] = {}
        # The latest record of each check's fingerprint, and of each check's evidence.
        self.judged: dict[str, Record] = {}
        self.evidence: dict[str, Record] = {}
        # By goal: the retries since it last passed, and the budget that they used.
        self.retries: dict[str, list[Record]] = {}
        self.spent: Counter[str] = Counter()
        self.approvals: dict[str, Record] = {}
        self.escalation: Record | None = None
        # The records after which other goals became active, oldest first.
        self.arrivals: list[Record] = []
        self._details: dict[int, Json] = {}
        for record in records:
            self._apply(record)

    @property
    def start(self) -> Json:
        return self.records[0].body

    def last_retry(self, goal: str, generated_too: bool = True) -> Record | None:
        retries = reversed(self.retries.get(goal, ()))
        return next((record for record in retries if generated_too or not record.body["generated"]), None)

    def fork(self) -> "History":
        return History(self.trace, self.records, trial=True)

    def add(self, kind: str, body: Json, detail: Json | None = None) -> Record:
        detail = detail or {}
        change = self.records[0].id if self.records else None
        if self._is_trial:
            record = Record(self.records[-1].id + 1 if self.records else 1, change or 1, kind, body)
        else:
            record = self.trace.append(change, kind, body, detail)
        self._details[record.id] = detail
        self._apply(record)
        return record

    def commit(self) -> None:
        if not self._is_trial:
            self.trace.commit()

    def detail(self, record: Record) -> Json:
        if record.id not in self._details:
            self._details[record.id] = self.trace.detail(record)
        return self._details[record.id]

    def _apply(self, record: Record) -> None:
        self.records.append(record)
        body = record.body
        if record.kind == "start":
            self.arrivals.append(record)
        elif record.kind == "approve":
            self.approvals[body["goal"]] = record
        elif record.kind == "resume":
            self.escalation = None
            self.spent.clear()
            self.retries.clear()
        elif record.kind in ("attempt", "step") and body["verdict"] != Verdict.CANNOT_JUDGE:
            self._apply_verdict(record)

    def _apply_verdict(self, record: Record) -> None:
        body, goal = record.body, record.body["goal"]
        if body["undone"] or (body["verdict"] == Verdict.PASS and body["transition"] not in self.fired):
            self.arrivals.append(record)
        for transition in body["undone"]:
            self.fired.pop(transition, None)
        self.judged.update(dict.fromkeys(body["checks"].values(), record))
        if body["verdict"] == Verdict.PASS:
            self.fired[body["transition"]] = record
            self.blocked.pop(body["transition"], None)
            self.evidence.update(dict.fromkeys(body.get("evidence", ()), record))
            if record.kind == "attempt":
                self.retries.pop(goal, None)
                self.spent.pop(goal, None)
        else:
            self.blocked[body["transition"]] = record.id
            self.retries.setdefault(goal, []).append(record)
            self.spent[goal] += body["cost"]
        if body["verdict"] == Verdict.FATAL:
            self.escalation = record


def changes_by_branch(trace: Trace) -> dict[str, Record]:
    """The `start` record of each branch's latest change."""
    starts: dict[int, Record] = {}
    found: dict[str, Record] = {}
    for record in trace.records(kinds=("start", "moved")):
        start = starts.setdefault(record.change, record)
        found = (
            {branch: other for branch, other in found.items() if other is not start} if record is not start else found
        )
        found[record.body["branch"]] = start
    return found
