"""What a goal allows and demands, in words."""

from collections.abc import Iterable

from goalgate.checks.registry import CHECKS, description_of
from goalgate.config.policy import Policy
from goalgate.net.model import EDIT_KINDS, Goal, Transition


def editable(goals: Iterable[Goal]) -> str:
    kinds: list[str] = []
    for goal in goals:
        if goal.edit is None:
            return "any file"
        kinds += goal.edit
    return "; ".join(EDIT_KINDS.get(kind, kind) for kind in dict.fromkeys(kinds) if kind) or "nothing"


def guards_in_words(transition: Transition, policy: Policy) -> list[str]:
    lines = []
    for check in policy.checks_of(transition.gates):
        meaning = " ".join(_meaning_of(check, policy).split())
        lines.append(f"{check}: {meaning}".rstrip(": "))
    if transition.command:
        lines.append(f"this command passes: {transition.command}")
    if transition.approval:
        lines.append("a person approves")
    return lines


def _meaning_of(check: str, policy: Policy) -> str:
    if check in CHECKS:
        first_paragraph, _, _ = description_of(check).partition("\n\n")
        return first_paragraph
    reason: str = policy.rules[check].get("reason", "")
    return reason
