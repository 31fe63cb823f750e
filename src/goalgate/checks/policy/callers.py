"""The places that run goalgate: CI, pre-commit, task runners and the settings of coding agents."""

import re
from collections.abc import Iterator, Mapping

from goalgate.checks.policy.calls import Call, Calls, calls_in, command_lines
from goalgate.checks.policy.sides import Sides
from goalgate.config.policy_paths import is_caller
from goalgate.core.violation import Violation

_WAIVERS = r"--allow-policy-change|--approved\b|\bSKIP\b.*goalgate"
_AGENT_FOLDERS = r"(^|/)\.(claude|codex|gemini|cursor)/"
# What turns an agent's hooks off as a whole, or has them find another program under goalgate's name.
_HOOKS_OFF = (
    r"""\"?(disableAllHooks|allowManagedHooksOnly)\W+true|(enableHooks|\b(codex_)?hooks)["']?\s*[:=]\s*false"""
    r"""|"hooks(Config)?"\s*:\s*\{[^{}]*("enabled"\s*:\s*false|"disabled"\s*:\s*\[\s*"[^"]*")"""
    r"""|"env"\s*:\s*\{[^{}]*"(PATH|CLAUDE_PROJECT_DIR|CLAUDE_CODE_SIMPLE)"\s*:\s*"[^"]*\""""
)
_GOALGATE = re.compile("goalgate")


def loosened_callers(sides: Sides) -> Iterator[Violation]:
    texts = {path: (sides.old.text(path), sides.new.text(path)) for path in sorted(filter(is_caller, sides.edited))}
    for path, line, message in loosened_calls(texts):
        _, new_text = texts[path]
        near = line if line in new_text else "goalgate"
        step = f"Put goalgate's lines in {path} back as they were, and fix what it reports."
        yield sides.violation(path, line, message, (near,), step)


def loosened_calls(texts: Mapping[str, tuple[str, str]]) -> Iterator[tuple[str, str, str]]:
    """Given each file's old and new text: the path, the line and what is wrong. A line may move between them."""
    new_calls: Calls = {}
    for path, (_, new) in texts.items():
        new_calls |= calls_in(path, new, _GOALGATE)
    for path, (old, new) in texts.items():
        problems = {}
        for call, conditions in calls_in(path, old, _GOALGATE).items():
            if problem := _how_loosened(call, conditions, new_calls):
                problems[call.line] = problem
        for line, problem in problems.items():
            yield path, line, f"goalgate's line `{line}` {problem}"
        if not problems:
            for waiver in sorted(_waivers(path, new) - _waivers(path, old)):
                yield path, waiver, f"a new line skips goalgate or overrides its verdict: `{waiver}`"


def _how_loosened(call: Call, old_conditions: set[str], new_calls: Calls) -> str | None:
    # A call with no trigger runs on every one.
    for same_call in (call, call._replace(trigger="")):
        if same_call in new_calls:
            added = new_calls[same_call] - old_conditions
            return f"is now subject to {min(added)}" if added else None
    if any(other.line == call.line for other in new_calls):
        return f"no longer runs on {call.trigger}"
    return "is changed or removed"


def _waivers(path: str, text: str) -> set[str]:
    found = {line for line in command_lines(text) if re.search(_WAIVERS, line)}
    if re.search(_AGENT_FOLDERS, path):
        found |= {" ".join(match[0].split()) for match in re.finditer(_HOOKS_OFF, text)}
    return found
