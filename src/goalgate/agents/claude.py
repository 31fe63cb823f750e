"""Claude Code. Only exit status 2 blocks, with the reason on stderr."""

from goalgate.agents.edits import file_edit
from goalgate.agents.events import (
    AFTER_EDIT,
    BEFORE_EDIT,
    BEFORE_SHELL,
    OTHER,
    STOP,
    Answer,
    Event,
    Reply,
    Subscription,
    as_json,
)
from goalgate.agents.payload import Fields, folder_of, text, tool_input

_EDITORS = ("Write", "Edit", "MultiEdit", "NotebookEdit")
_SHELLS = ("Bash", "PowerShell")

SETTINGS = ".claude/settings.json"
PROJECT_FOLDER = "${CLAUDE_PROJECT_DIR:-.}"
SUBSCRIPTIONS = (
    Subscription(BEFORE_EDIT, "PreToolUse", _EDITORS),
    Subscription(BEFORE_SHELL, "PreToolUse", _SHELLS),
    Subscription(STOP, "Stop"),
)
EDIT_EVENTS = {"PreToolUse": BEFORE_EDIT, "PostToolUse": AFTER_EDIT}


def read(payload: Fields) -> Event:
    name, folder = text(payload, "hook_event_name"), folder_of(payload)
    if name in ("Stop", "SubagentStop"):
        return Event(STOP, folder, last_stop=bool(payload.get("stop_hook_active")))
    if name not in EDIT_EVENTS:
        return Event(OTHER)
    tool = text(payload, "tool_name")
    if tool in _EDITORS:
        return Event(EDIT_EVENTS[name], folder, [file_edit(folder, tool_input(payload))])
    if tool in _SHELLS and name == "PreToolUse":
        return Event(BEFORE_SHELL, folder, command=text(tool_input(payload), "command"))
    return Event(OTHER)


def reply(kind: str, answer: Answer) -> Reply:
    if answer.blocks:
        return Reply(stderr=answer.text + "\n", status=2)
    # A pass never says `allow`, which would skip the user's own permission prompt.
    if not answer.text:
        return Reply()
    if kind == STOP:
        return as_json(systemMessage=answer.text)
    return as_json(hookSpecificOutput={"hookEventName": "PreToolUse", "additionalContext": answer.text})


def settings_entry(subscription: Subscription, command: str) -> Fields:
    matcher = {"matcher": "|".join(subscription.tools)} if subscription.tools else {}
    return {**matcher, "hooks": [{"type": "command", "command": command}]}
