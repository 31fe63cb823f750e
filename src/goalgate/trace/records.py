"""The kinds of record in a trace, and their JSON form, which docs/trace.md describes.

Every record ends with `id`, `change` (the id of its change's `Start`) and `time`. The trace sets those when the
record is added. The other fields have the names and the order of the stored keys, so they are part of the format.
"""

from collections.abc import Mapping, Sequence
from enum import StrEnum
from typing import Any, Literal, NamedTuple

from goalgate.change.change import Outcome
from goalgate.core.verdict import Verdict
from goalgate.core.violation import Severity, Violation

Json = Mapping[str, Any]


class Kind(StrEnum):
    START = "start"
    ATTEMPT = "attempt"
    STEP = "step"
    APPROVE = "approve"
    RESUME = "resume"
    MOVED = "moved"
    ACCEPTED = "accepted"
    LANDED = "landed"


class Start(NamedTuple):
    """A change began."""

    name: str
    workflow: str
    spec: str
    tree: str
    branch: str
    # The commit that the change began from; None in a repository with no commits.
    base: str | None
    base_tree: str
    # The main branches, and the commit at which this branch left them.
    trunks: list[str]
    fork: str | None
    kind: Literal[Kind.START] = Kind.START
    id: int = 0
    change: int = 0
    time: str = ""


class Attempt(NamedTuple):
    """A transition got a verdict. The kind is STEP where it passed with nothing to check."""

    transition: str
    goal: str
    gates: Sequence[str]
    # Each check's fingerprint.
    checks: Mapping[str, str]
    errors: int
    # What it took from the goal's retry budget.
    cost: int
    # The tree that the work on the goal began from.
    before: str
    # The ids of the passing records that led to it.
    parents: Sequence[int]
    # The transitions that no longer count as passed, because of this verdict.
    undone: Sequence[str]
    # The transition had passed before.
    recheck: bool
    verdict: Verdict
    # Only an approval is missing. None where that was never asked: an error, or an edit that `drive` rejected.
    waiting: bool | None
    # The checks whose outcome holds evidence for later checks. None unless it passed.
    evidence: Sequence[str] | None
    # Why the goal does not apply, if it does not.
    skipped: str
    fingerprint: str
    tree: str
    # An agent wrote the files under `drive`.
    generated: bool
    kind: Literal[Kind.ATTEMPT, Kind.STEP] = Kind.ATTEMPT
    id: int = 0
    change: int = 0
    time: str = ""


class Approval(NamedTuple):
    """A person approved a goal."""

    goal: str
    # Of the edits that were approved.
    fingerprint: str
    tree: str
    reason: str
    by: str
    kind: Literal[Kind.APPROVE] = Kind.APPROVE
    id: int = 0
    change: int = 0
    time: str = ""


class Resume(NamedTuple):
    """A person let an escalated change go on."""

    reason: str
    by: str
    kind: Literal[Kind.RESUME] = Kind.RESUME
    id: int = 0
    change: int = 0
    time: str = ""


class Moved(NamedTuple):
    """The change's branch was renamed."""

    branch: str
    kind: Literal[Kind.MOVED] = Kind.MOVED
    id: int = 0
    change: int = 0
    time: str = ""


class AgentEdit(NamedTuple):
    """`drive` is about to apply (ACCEPTED), or has applied (LANDED), the edit from `before` to `tree`."""

    goal: str
    before: str
    tree: str
    kind: Literal[Kind.ACCEPTED, Kind.LANDED]
    id: int = 0
    change: int = 0
    time: str = ""


Record = Start | Attempt | Approval | Resume | Moved | AgentEdit


class Generation(NamedTuple):
    """One call of an agent under `drive`."""

    prompt: str
    output: str


class Detail(NamedTuple):
    """The bulky part of an `Attempt`, which is read only on demand. It is empty for other records."""

    violations: Sequence[Violation] = ()
    # By check.
    outcomes: Mapping[str, Outcome] = {}
    # Why it could not be judged.
    error: str = ""
    generation: Generation | None = None


NO_DETAIL = Detail()


def body_to_json(record: Record) -> Json:
    """The `body` column. The id, the change and the kind have columns of their own."""
    body = record._asdict()
    del body["id"], body["change"], body["kind"]
    if not isinstance(record, Attempt):
        return body
    if record.waiting is None:
        del body["waiting"]
    if record.evidence is None:
        del body["evidence"]
    if not record.skipped:
        del body["skipped"]
    if _is_rejected_edit(record):
        for key in ("fingerprint", "tree", "time"):
            body[key] = body.pop(key)
    return body


def record_from_json(id: int, change: int, kind_name: str, body: Json) -> Record:
    """Raises KeyError, TypeError or ValueError if this is no record of format 1."""
    kind = Kind(kind_name)
    match kind:
        case Kind.ATTEMPT | Kind.STEP:
            fields: Json = {
                "waiting": None,
                "evidence": None,
                "skipped": "",
                **body,
                "verdict": Verdict(body["verdict"]),
            }
            return Attempt(**fields, kind=kind, id=id, change=change)
        case Kind.START:
            return Start(**body, id=id, change=change)
        case Kind.APPROVE:
            return Approval(**body, id=id, change=change)
        case Kind.RESUME:
            return Resume(**body, id=id, change=change)
        case Kind.MOVED:
            return Moved(**body, id=id, change=change)
        case Kind.ACCEPTED | Kind.LANDED:
            return AgentEdit(**body, kind=kind, id=id, change=change)


def detail_to_json(record: Record, detail: Detail) -> Json:
    """The `detail` column."""
    if not isinstance(record, Attempt):
        return {}
    generation = detail.generation._asdict() if detail.generation else {}
    if record.verdict == Verdict.CANNOT_JUDGE:
        return {"error": detail.error, **generation}
    findings = {
        "violations": [violation._asdict() for violation in detail.violations],
        "outcomes": {check: _outcome_to_json(outcome) for check, outcome in detail.outcomes.items()},
    }
    if _is_rejected_edit(record):
        return {**generation, **findings}
    return {**findings, **generation}


def detail_from_json(data: Json) -> Detail:
    return Detail(
        violations=[_violation_from_json(violation) for violation in data.get("violations", ())],
        outcomes={check: _outcome_from_json(outcome) for check, outcome in data.get("outcomes", {}).items()},
        error=data.get("error", ""),
        generation=Generation(data["prompt"], data["output"]) if "prompt" in data else None,
    )


def _is_rejected_edit(attempt: Attempt) -> bool:
    """Format 1 has the keys of an edit that `drive` rejected in another order."""
    return attempt.generated and attempt.waiting is None and attempt.verdict != Verdict.CANNOT_JUDGE


def _outcome_to_json(outcome: Outcome) -> Json:
    return {**outcome._asdict(), "violations": [violation._asdict() for violation in outcome.violations]}


def _outcome_from_json(data: Json) -> Outcome:
    violations = [_violation_from_json(violation) for violation in data["violations"]]
    return Outcome(**{**data, "violations": violations})


def _violation_from_json(data: Json) -> Violation:
    fields: dict[str, Any] = {key: tuple(value) if isinstance(value, list) else value for key, value in data.items()}
    fields["severity"] = Severity(data["severity"])
    return Violation(**fields)
