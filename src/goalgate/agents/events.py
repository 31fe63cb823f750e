"""What an agent is about to do, and the answer to it, apart from any one agent's wire format."""

import json
from collections.abc import Sequence
from typing import NamedTuple

BEFORE_EDIT = "before edit"
AFTER_EDIT = "after edit"
BEFORE_SHELL = "before shell"
STOP = "stop"
OTHER = "other"


class Edit(NamedTuple):
    path: str
    # What the file would hold; None if it would be gone.
    content: bytes | None
    moved_from: str = ""


class Event(NamedTuple):
    kind: str
    folder: str = "."
    edits: Sequence[Edit] = ()
    command: str = ""
    # The agent was sent back already, and must be let go this time.
    last_stop: bool = False
    # The hook's own --config, from `folder`.
    config: str | None = None


class Answer(NamedTuple):
    blocks: bool = False
    text: str = ""


class Reply(NamedTuple):
    stdout: str = ""
    stderr: str = ""
    status: int = 0


class Subscription(NamedTuple):
    """One entry of an agent's settings: its name for an event, and for the tools of interest."""

    kind: str
    event: str
    tools: Sequence[str] = ()


def as_json(**fields: object) -> Reply:
    return Reply(json.dumps(fields) + "\n")
