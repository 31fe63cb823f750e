"""The prompt that tells an agent its goal, and what went wrong before."""

from collections.abc import Sequence

from goalgate.config.policy import Policy
from goalgate.core.violation import Violation, errors
from goalgate.net.model import Goal, Transition
from goalgate.workflow.goal_wording import editable, guards_in_words

# Characters for each part; with the fixed text, a prompt stays under MAX_PROMPT.
_SPEC, _GUARDS, _FINDINGS, _DIFF, _EARLIER = 7000, 3000, 7000, 3000, 2000
MAX_PROMPT = 24_000


def compose(
    transition: Transition,
    goals: Sequence[Goal],
    policy: Policy,
    spec: tuple[str, str],
    standing: Sequence[Violation],
    rejected: Sequence[Sequence[Violation]],
    last_diff: str,
) -> str:
    """`standing` blocks the files as they are; `rejected` is the feedback on each earlier attempt, oldest first."""
    parts = [
        f"# Goal: {goals[0].aim[:500]}",
        "Edit the files in the current folder until this goal holds, then exit. Do only this goal: later ones get "
        "their own turn. Do not commit, and leave goalgate's config, gates, workflows and baseline alone. "
        "`goalgate check` runs the static checks.",
        f"You may edit: {editable(goals)[:500]}.",
        "## What the gate checks",
        _clip("\n".join(f"- {line}" for line in guards_in_words(transition, policy)), _GUARDS),
    ]
    if spec[1]:
        parts += [f"## The spec, {spec[0]}", _quoted(spec[1], _SPEC)]
    share = _FINDINGS // (2 if rejected else 1)
    parts += ["## What blocks it now", _clip(_feedback(standing), share)]
    if rejected:
        parts += [f"## Attempt {len(rejected)} was rejected, and undone", _clip(_feedback(rejected[-1]), share)]
        parts += ["It had made this edit:", _quoted(last_diff, _DIFF)] if last_diff else ["It had changed no file."]
    if len(rejected) > 1:
        earlier = [f"- {v.check}: {v.message.splitlines()[0]}" for found in rejected[-2::-1] for v in errors(found)]
        parts += ["## Earlier attempts were rejected for", _clip("\n".join(dict.fromkeys(earlier)), _EARLIER)]
    return "\n\n".join(parts) + "\n"


def _feedback(violations: Sequence[Violation]) -> str:
    lines = []
    for violation in errors(violations):
        lines.append(f"- [{violation.check}] {violation.path}:{violation.line}: {_clip(violation.message, 800)}")
        lines += [f"  {number}. {step}" for number, step in enumerate(violation.remediation, 1)]
    return "\n".join(lines)


def _quoted(text: str, limit: int) -> str:
    """Indented, so that no heading or fence in the text can pass for part of the prompt."""
    return _clip("\n".join(f"    {line}" for line in text[:limit].splitlines()), limit)


def _clip(text: str, limit: int) -> str:
    return text if len(text) <= limit else text[: limit - 20] + "\n[cut for length]"
