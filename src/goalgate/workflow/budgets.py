"""What a retry costs. The budget is there to stop thrashing, so only thrashing is charged."""

from goalgate.trace.replay import History
from goalgate.workflow.recording import Attempt


def errors_fixed(history: History, attempt: Attempt) -> int:
    """How many fewer errors the goal has than at its last retry."""
    last = history.last_retry(attempt.transition.goal, generated_too=False)
    return int(last.body["errors"] - attempt.body["errors"]) if last else 0


def is_repeat(history: History, attempt: Attempt, tree: str) -> bool:
    """Whether the trace already ends, for these alternatives, on this very retry."""
    last = history.last_retry(attempt.transition.goal, generated_too=False)
    latest = max(attempt.rivals, key=lambda rival: history.blocked.get(rival.id, 0))
    if not last or latest != attempt.transition or any(rival.id in history.fired for rival in attempt.rivals):
        return False
    return last.body["tree"] == tree and all(last.body[key] == attempt.body[key] for key in ("checks", "errors"))


def cost(history: History, attempt: Attempt, tree: str, fixed_in_all: int) -> int:
    """Progress on any goal counts for all, so that fixing concurrent goals one by one costs the last one nothing."""
    last = history.last_retry(attempt.transition.goal, generated_too=False)
    if last is None or last.body["tree"] == tree or attempt.body["waiting"]:
        return 0
    return int(errors_fixed(history, attempt) <= 0 and fixed_in_all <= 0)
