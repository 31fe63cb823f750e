"""Every agent whose hooks goalgate supports. Each is one module, imported when it is asked for."""

from collections.abc import Sequence
from importlib import import_module
from typing import Protocol, cast

from goalgate.agents.events import Answer, Event, Reply, Subscription
from goalgate.agents.payload import Fields
from goalgate.core.errors import CannotJudge, unknown

AGENTS = ("claude", "codex", "gemini", "cursor")


class Agent(Protocol):
    """A module may also define REQUIRED_SETTINGS: the keys that its settings file must have beside `hooks`."""

    SETTINGS: str
    # A shell expression for the folder that the agent was started in.
    PROJECT_FOLDER: str
    SUBSCRIPTIONS: Sequence[Subscription]

    def read(self, payload: Fields) -> Event: ...

    def reply(self, kind: str, answer: Answer) -> Reply: ...

    def settings_entry(self, subscription: Subscription, command: str) -> Fields: ...


def load(name: str) -> Agent:
    if name not in AGENTS:
        raise CannotJudge(unknown("agent", name, AGENTS))
    return cast(Agent, import_module(f"goalgate.agents.{name}"))
