"""The trace as data: records for programs, and attempts as training examples."""

from collections.abc import Callable, Iterator, Sequence
from typing import Any

from goalgate.core.verdict import Verdict
from goalgate.reports.as_json import SCHEMA_VERSION, violation_data
from goalgate.reports.history import feedback, violations_of
from goalgate.trace.attempts import ATTEMPT, rounds, still_held
from goalgate.trace.store import Json, Record, Trace


def record_data(record: Record) -> dict[str, Any]:
    return {"id": record.id, "change": record.change, "kind": record.kind, **record.body}


def full_record_data(record: Record, detail: Json, diff: str) -> dict[str, Any]:
    return {
        **record_data(record),
        "prompt": detail.get("prompt"),
        "output": detail.get("output"),
        "diff": diff,
        "feedback": feedback(record, detail),
        "violations": [violation_data(violation) for violation in violations_of(detail)],
    }


def examples(trace: Trace, records: Sequence[Record], diff_of: Callable[[Record], str]) -> Iterator[dict[str, Any]]:
    """One for each judged attempt. Siblings share a `group` and a `task`, so a pass pairs with their retries."""
    names = {record.id: record.body["name"] for record in records if record.kind == "start"}
    for siblings in rounds(records):
        judged = [
            r for r in siblings if r.kind == ATTEMPT and r.body["verdict"] != Verdict.CANNOT_JUDGE and not still_held(r)
        ]
        details = [trace.detail(record) for record in judged]
        # Later prompts hold the feedback on earlier siblings; the first is the task that they all answer.
        first_prompt = next((detail["prompt"] for detail in details if "prompt" in detail), None)
        for record, detail in zip(judged, details, strict=True):
            body, name = record.body, names[record.change]
            task = first_prompt or f"Reach the goal {body['goal']} in the change '{name}'."
            yield {
                "schema": SCHEMA_VERSION,
                "id": record.id,
                "group": siblings[0].id,
                "change": name,
                **{key: body[key] for key in ("goal", "gates", "parents", "generated", "recheck", "time")},
                "task": task,
                "prompt": detail.get("prompt", task),
                "diff": diff_of(record),
                "verdict": body["verdict"],
                "feedback": feedback(record, detail),
                "errors": body["errors"],
                "reward": int(body["verdict"] == Verdict.PASS),
            }
