"""What a goal allows and demands, in words."""

from collections.abc import Iterable

from goalgate.checks.registry import CHECKS, description_of
from goalgate.config.policy import Policy
from goalgate.net.model import EDIT_KINDS, Goal, Transition


def editable(goals: Iterable[Goal]) -> str:
    kinds = [kind for goal in goals for kind in (goal.edit if goal.edit is not None else [None])]
    if None in kinds:
        return "any file"
    return "; ".join(EDIT_KINDS.get(kind, kind) for kind in dict.fromkeys(kinds) if kind) or "nothing"


def guards_in_words(transition: Transition, policy: Policy) -> list[str]:
    lines = []
    for check in policy.checks_of(transition.gates):
        meaning = (
            description_of(check).partition("\n\n")[0] if check in CHECKS else policy.rules[check].get("reason", "")
        )
        lines.append(f"{check}: {' '.join(meaning.split())}".rstrip(": "))
    lines += [f"this command passes: {transition.command}"] * bool(transition.command)
    return lines + ["a person approves"] * transition.approval
