"""Cursor. It does not document the arguments of its edit tools, so an edit is judged again once it is made."""

from goalgate.agents.edits import file_edit, target
from goalgate.agents.events import (
    AFTER_EDIT,
    BEFORE_EDIT,
    BEFORE_SHELL,
    OTHER,
    STOP,
    Answer,
    Edit,
    Event,
    Reply,
    Subscription,
    as_json,
)
from goalgate.agents.payload import Fields, resolved, text, tool_input

_EDITORS = ("Write", "StrReplace", "Edit", "Delete")
_EDIT_EVENTS = {"preToolUse": BEFORE_EDIT, "postToolUse": AFTER_EDIT}
# Cursor counts follow-ups over a whole conversation, not one turn.
_MAX_FOLLOW_UPS = 3

SETTINGS = ".cursor/hooks.json"
REQUIRED_SETTINGS = {"version": 1}
PROJECT_FOLDER = "${CURSOR_PROJECT_DIR:-.}"
SUBSCRIPTIONS = (
    Subscription(BEFORE_EDIT, "preToolUse", ["Write", "Delete"]),
    Subscription(BEFORE_SHELL, "preToolUse", ["Shell"]),
    Subscription(AFTER_EDIT, "postToolUse", ["Write"]),
    Subscription(STOP, "stop"),
)


def read(payload: Fields) -> Event:
    name, folder = text(payload, "hook_event_name"), _folder(payload)
    if name in ("stop", "subagentStop"):
        return _stop(payload, folder)
    if name == "beforeShellExecution":
        return Event(BEFORE_SHELL, folder, command=text(payload, "command"))
    if name not in _EDIT_EVENTS:
        return Event(OTHER)
    tool = text(payload, "tool_name")
    if tool in _EDITORS:
        arguments = tool_input(payload)
        edit = Edit(target(folder, arguments), None) if tool == "Delete" else file_edit(folder, arguments)
        return Event(_EDIT_EVENTS[name], folder, [edit])
    if tool == "Shell" and name == "preToolUse":
        arguments = tool_input(payload)
        folder = resolved(folder, text(arguments, "working_directory", default=""))
        return Event(BEFORE_SHELL, folder, command=text(arguments, "command"))
    return Event(OTHER)


def _stop(payload: Fields, folder: str) -> Event:
    if payload.get("status", "completed") != "completed":
        return Event(OTHER)
    follow_ups = payload.get("loop_count", 0)
    return Event(STOP, folder, last_stop=not isinstance(follow_ups, int) or follow_ups >= _MAX_FOLLOW_UPS)


def _folder(payload: Fields) -> str:
    roots = payload.get("workspace_roots")
    first_root = roots[0] if isinstance(roots, list) and roots else ""
    return resolved(".", text({"cwd": payload.get("cwd") or first_root}, "cwd"))


def reply(kind: str, answer: Answer) -> Reply:
    if not answer.blocks:
        return as_json(permission="allow") if kind in (BEFORE_EDIT, BEFORE_SHELL) else as_json()
    if kind == STOP:
        return as_json(followup_message=answer.text)
    if kind == AFTER_EDIT:
        return as_json(additional_context=answer.text)
    return as_json(permission="deny", user_message=answer.text.partition("\n")[0], agent_message=answer.text)


def settings_entry(subscription: Subscription, command: str) -> Fields:
    entry: dict[str, object] = {"command": command}
    if subscription.tools:
        entry["matcher"] = "|".join(subscription.tools)
    if subscription.kind == BEFORE_EDIT:
        entry["failClosed"] = True
    return entry
