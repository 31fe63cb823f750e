"""What a retry costs. The budget is there to stop thrashing, so only thrashing is charged."""

from goalgate.trace.replay import History
from goalgate.workflow.recording import Judgement


def errors_fixed(history: History, judgement: Judgement) -> int:
    """How many fewer errors the goal has than at its last retry."""
    last = history.last_retry(judgement.transition.goal, generated_too=False)
    return last.errors - judgement.errors if last else 0


def is_repeat(history: History, judgement: Judgement, tree: str) -> bool:
    """Whether the trace already ends, for these alternatives, on this very retry."""
    last = history.last_retry(judgement.transition.goal, generated_too=False)
    if last is None or any(other.id in history.fired for other in judgement.alternatives):
        return False
    last_blocked = max(judgement.alternatives, key=lambda other: history.blocked.get(other.id, 0))
    if last_blocked != judgement.transition:
        return False
    return last.tree == tree and last.checks == judgement.checks and last.errors == judgement.errors


def cost(history: History, judgement: Judgement, tree: str, fixed_in_all: int) -> int:
    """Progress on any goal counts for all, so that fixing concurrent goals one by one costs the last one nothing."""
    last = history.last_retry(judgement.transition.goal, generated_too=False)
    if last is None or last.tree == tree or judgement.waiting:
        return 0
    made_progress = errors_fixed(history, judgement) > 0 or fixed_in_all > 0
    return 0 if made_progress else 1
