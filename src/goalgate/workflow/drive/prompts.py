"""The prompt that tells an agent its goal, and what went wrong before."""

from collections.abc import Sequence

from goalgate.config.policy import Policy
from goalgate.core.violation import Violation, errors
from goalgate.net.model import Goal, Transition
from goalgate.workflow.goal_wording import editable, guards_in_words

# Characters for each part; with the fixed text, a prompt stays under MAX_PROMPT.
_SPEC = 7000
_GUARDS = 3000
_FINDINGS = 7000
_DIFF = 3000
_EARLIER = 2000
MAX_PROMPT = 24_000


def compose(
    transition: Transition,
    goals: Sequence[Goal],
    policy: Policy,
    spec_path: str,
    spec_text: str,
    blocking: Sequence[Violation],
    rejected: Sequence[Sequence[Violation]],
    last_diff: str,
) -> str:
    """`blocking` is what is wrong now; `rejected` is the feedback on each earlier attempt, oldest first."""
    parts = [
        f"# Goal: {goals[0].aim[:500]}",
        "Edit the files in the current folder until this goal holds, then exit. Do only this goal: later ones get "
        "their own turn. Do not commit, and leave goalgate's config, gates, workflows and baseline alone. "
        "`goalgate check` runs the static checks.",
        f"You may edit: {editable(goals)[:500]}.",
        "## What the gate checks",
        _clip("\n".join(f"- {line}" for line in guards_in_words(transition, policy)), _GUARDS),
    ]
    if spec_text:
        parts += [f"## The spec, {spec_path}", _quoted(spec_text, _SPEC)]
    share = _FINDINGS // (2 if rejected else 1)
    parts += ["## What blocks it now", _clip(_feedback(blocking), share)]
    if rejected:
        parts += [f"## Attempt {len(rejected)} was rejected, and undone", _clip(_feedback(rejected[-1]), share)]
        if last_diff:
            parts += ["It had made this edit:", _quoted(last_diff, _DIFF)]
        else:
            parts.append("It had changed no file.")
    if len(rejected) > 1:
        parts += ["## Earlier attempts were rejected for", _clip(_headlines(rejected[:-1]), _EARLIER)]
    return "\n\n".join(parts) + "\n"


def _headlines(attempts: Sequence[Sequence[Violation]]) -> str:
    """One line for each distinct error, the latest attempt's first."""
    lines = []
    for violations in reversed(attempts):
        lines += [f"- {violation.check}: {violation.message.splitlines()[0]}" for violation in errors(violations)]
    return "\n".join(dict.fromkeys(lines))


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
