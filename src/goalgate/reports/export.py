"""The trace as data: records for programs, and attempts as training examples."""

from collections.abc import Callable, Iterator, Sequence
from typing import Any

from goalgate.core.verdict import Verdict
from goalgate.reports.as_json import SCHEMA_VERSION, violation_data
from goalgate.reports.history import feedback
from goalgate.trace.attempts import Round, rounds
from goalgate.trace.records import Detail, Record, Start, body_to_json
from goalgate.trace.store import Trace


def record_data(record: Record) -> dict[str, Any]:
    return {"id": record.id, "change": record.change, "kind": record.kind, **body_to_json(record)}


def full_record_data(record: Record, detail: Detail, diff: str) -> dict[str, Any]:
    generation = detail.generation
    return {
        **record_data(record),
        "prompt": generation.prompt if generation else None,
        "output": generation.output if generation else None,
        "diff": diff,
        "feedback": feedback(record, detail),
        "violations": [violation_data(violation) for violation in detail.violations],
    }


def examples(trace: Trace, records: Sequence[Record], diff_of: Callable[[Record], str]) -> Iterator[dict[str, Any]]:
    """One for each judged attempt. Siblings share a `group` and a `task`, so a pass pairs with their retries."""
    names = {record.id: record.name for record in records if isinstance(record, Start)}
    for siblings in rounds(records):
        yield from _examples_of_round(trace, siblings, names[siblings.first.change], diff_of)


def _examples_of_round(
    trace: Trace, siblings: Round, change_name: str, diff_of: Callable[[Record], str]
) -> Iterator[dict[str, Any]]:
    judged = [attempt for attempt in siblings.tries if attempt.verdict != Verdict.CANNOT_JUDGE]
    details = [trace.detail(attempt) for attempt in judged]
    # Later prompts hold the feedback on earlier siblings; the first is the task that they all answer.
    first_prompt = next((detail.generation.prompt for detail in details if detail.generation), None)
    for attempt, detail in zip(judged, details, strict=True):
        task = first_prompt or f"Reach the goal {attempt.goal} in the change '{change_name}'."
        yield {
            "schema": SCHEMA_VERSION,
            "id": attempt.id,
            "group": siblings.first.id,
            "change": change_name,
            "goal": attempt.goal,
            "gates": attempt.gates,
            "parents": attempt.parents,
            "generated": attempt.generated,
            "recheck": attempt.recheck,
            "time": attempt.time,
            "task": task,
            "prompt": detail.generation.prompt if detail.generation else task,
            "diff": diff_of(attempt),
            "verdict": attempt.verdict,
            "feedback": feedback(attempt, detail),
            "errors": attempt.errors,
            "reward": 1 if attempt.verdict == Verdict.PASS else 0,
        }
