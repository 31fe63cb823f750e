"""Subscribes `goalgate hook` to an agent's events."""

import json
import os

from goalgate.agents import registry
from goalgate.agents.events import BEFORE_EDIT, Subscription
from goalgate.core.files import read_text
from goalgate.install.json_editing import JsonFile
from goalgate.install.plan import Plan, Site
from goalgate.install.search_path import MISSING, notes_on_search, search_path


def plan(name: str, site: Site) -> Plan:
    agent = registry.load(name)
    text = read_text(site.root, agent.SETTINGS) or ""
    settings = JsonFile(text, agent.SETTINGS)
    for key, value in getattr(agent, "REQUIRED_SETTINGS", {}).items():
        settings.set_default([key], value)
    call = f"goalgate hook {name}"
    # Two subscriptions can share an event, so all are looked for before any is added.
    missing = [
        subscription
        for subscription in agent.SUBSCRIPTIONS
        if call not in json.dumps(settings.get(["hooks", subscription.event]))
    ]
    for subscription in missing:
        command = _command(call, subscription, search_path(site.root, agent.PROJECT_FOLDER))
        settings.append(["hooks", subscription.event], agent.settings_entry(subscription, command))
    notes = [*notes_on_search(site.root), "Restart the agent, and trust the project's hooks if it asks."]
    return Plan(os.path.join(site.root, agent.SETTINGS), settings.text, text, notes)


def _command(call: str, subscription: Subscription, path: str) -> str:
    # An agent takes a missing program as a pass, so edits are refused instead. The shell stays open to install
    # goalgate with, and stopping stays possible.
    status = 2 if subscription.kind == BEFORE_EDIT else 1
    require_goalgate = f"command -v goalgate >/dev/null || {{ echo '{MISSING}' >&2; exit {status}; }}"
    return f'PATH="{path}"; {require_goalgate}; exec {call}'
