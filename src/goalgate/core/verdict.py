"""What a command concluded, in the form that every report format renders."""

from collections.abc import Mapping, Sequence
from enum import StrEnum
from typing import NamedTuple

from goalgate.core.violation import Violation


class Verdict(StrEnum):
    PASS = "pass"
    # Blocked: fix it, and try again.
    RETRY = "retry"
    CANNOT_JUDGE = "error"
    # A person must step in.
    FATAL = "fatal"


EXIT_CODES = {Verdict.PASS: 0, Verdict.RETRY: 1, Verdict.CANNOT_JUDGE: 2, Verdict.FATAL: 3}


class GoalView(NamedTuple):
    """A goal as `status` shows it."""

    name: str
    # met, active, stale, not applicable, failed or pending
    status: str
    detail: str = ""
    gate: str = ""
    attempts_left: int | None = None
    children: Sequence["GoalView"] = ()


class Report(NamedTuple):
    verdict: Verdict
    violations: Sequence[Violation] = ()
    notes: Sequence[str] = ()
    # How many violations the baseline and the suppressions held back.
    held_back: Mapping[str, int] = {}
    files: int = 0
    error: str = ""
    # Only the workflow commands set the rest.
    state: Sequence[str] | None = None
    goals: GoalView | None = None
    next_step: str = ""
    # One check was asked for by name, so the text lists all that it found.
    unfolded: bool = False
    # What `fix --diff` would change, as a unified diff.
    diff: str = ""
