"""What a command concluded, in the form that every report format renders."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

from goalgate.core.violation import Violation

PASS, RETRY, CANNOT_JUDGE, FATAL = "pass", "retry", "error", "fatal"
EXIT_CODES = {PASS: 0, RETRY: 1, CANNOT_JUDGE: 2, FATAL: 3}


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
    verdict: str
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
