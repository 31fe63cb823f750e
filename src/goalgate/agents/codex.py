"""Codex. Its events and replies are Claude Code's; its edits are patches."""

from goalgate.agents import claude
from goalgate.agents.events import BEFORE_EDIT, BEFORE_SHELL, STOP, Answer, Event, Reply, Subscription, as_json
from goalgate.agents.patches import patch_edits
from goalgate.agents.payload import Fields, folder_of, text, tool_input

SETTINGS = ".codex/hooks.json"
PROJECT_FOLDER = "$(git rev-parse --show-toplevel 2>/dev/null || pwd)"
SUBSCRIPTIONS = (
    Subscription(BEFORE_EDIT, "PreToolUse", ["apply_patch"]),
    Subscription(BEFORE_SHELL, "PreToolUse", ["Bash"]),
    Subscription(STOP, "Stop"),
)

settings_entry = claude.settings_entry


def read(payload: Fields) -> Event:
    kind = claude.EDIT_EVENTS.get(text(payload, "hook_event_name"))
    if not kind or payload.get("tool_name") != "apply_patch":
        return claude.read(payload)
    folder = folder_of(payload)
    patch = text(tool_input(payload), "command")
    return Event(kind, folder, patch_edits(folder, patch))


def reply(kind: str, answer: Answer) -> Reply:
    if kind == STOP and not answer.text:
        return as_json()
    return claude.reply(kind, answer)
