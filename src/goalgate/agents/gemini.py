"""Gemini CLI. Stdout is always one JSON object."""

from goalgate.agents import claude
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
from goalgate.agents.payload import Fields, folder_of, resolved, text, tool_input

_EDITORS = ("write_file", "replace")
_SHELL = "run_shell_command"
_EDIT_EVENTS = {"BeforeTool": BEFORE_EDIT, "AfterTool": AFTER_EDIT}

SETTINGS = ".gemini/settings.json"
PROJECT_FOLDER = "${GEMINI_PROJECT_DIR:-.}"
SUBSCRIPTIONS = (
    Subscription(BEFORE_EDIT, "BeforeTool", _EDITORS),
    Subscription(BEFORE_SHELL, "BeforeTool", [_SHELL]),
    # `replace` corrects text that does not quite match, so what it writes may not be what was judged.
    Subscription(AFTER_EDIT, "AfterTool", ["replace"]),
    Subscription(STOP, "AfterAgent"),
)

settings_entry = claude.settings_entry


def read(payload: Fields) -> Event:
    name, folder = text(payload, "hook_event_name"), folder_of(payload)
    if name == "AfterAgent":
        return Event(STOP, folder, last_stop=bool(payload.get("stop_hook_active")))
    if name not in _EDIT_EVENTS:
        return Event(OTHER)
    tool = text(payload, "tool_name")
    if tool in _EDITORS:
        # `replace` fails unless it expects as many matches as there are, so it always replaces them all.
        return Event(_EDIT_EVENTS[name], folder, [file_edit(folder, tool_input(payload), replace_all=True)])
    if tool == _SHELL and name == "BeforeTool":
        arguments = tool_input(payload)
        folder = resolved(folder, text(arguments, "dir_path", "directory", default=""))
        return Event(BEFORE_SHELL, folder, command=text(arguments, "command"))
    return Event(OTHER)


def reply(kind: str, answer: Answer) -> Reply:
    if not answer.text:
        return as_json()
    if kind == AFTER_EDIT:
        # Denying here would hide the tool's result, and the agent would take its edit to have failed.
        return as_json(hookSpecificOutput={"hookEventName": "AfterTool", "additionalContext": answer.text})
    return as_json(decision="deny", reason=answer.text) if answer.blocks else as_json(systemMessage=answer.text)
