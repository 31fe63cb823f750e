"""One JSON object: the stable interface for programs."""

from typing import Any

from goalgate.core.verdict import GoalView, Report
from goalgate.core.violation import Violation
from goalgate.reports.escaping import json_text

SCHEMA_VERSION = 1
_FIELDS = (
    "check",
    "gates",
    "severity",
    "path",
    "line",
    "column",
    "end_column",
    "symbol",
    "message",
    "remediation",
    "excerpt",
)


def render(report: Report) -> str:
    data: dict[str, Any] = {
        "schema": SCHEMA_VERSION,
        "verdict": report.verdict,
        "violations": [violation_data(violation) for violation in report.violations],
        "notes": report.notes,
        "held_back": report.held_back,
    }
    if report.diff:
        data["diff"] = report.diff
    if report.error:
        data["error"] = report.error
    if report.state is not None:
        data["state"] = report.state
        data["goals"] = _goal_data(report.goals) if report.goals else None
        data["next"] = report.next_step
    return json_text(data)


def violation_data(violation: Violation) -> dict[str, Any]:
    return {field: getattr(violation, field) for field in _FIELDS}


def _goal_data(goal: GoalView) -> dict[str, Any]:
    return {**goal._asdict(), "children": [_goal_data(child) for child in goal.children]}
