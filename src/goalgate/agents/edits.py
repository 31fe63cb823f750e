"""Works out what a file would hold after a tool that writes it whole, or replaces text in it."""

import os

from goalgate.agents.events import Edit
from goalgate.agents.payload import MAX_BYTES, Fields, encoded, mapping, resolved, text
from goalgate.core.errors import CannotJudge
from goalgate.core.files import read_bytes


def on_disk(path: str) -> bytes | None:
    return read_bytes(path, MAX_BYTES) if os.path.isfile(path) else None


def target(folder: str, arguments: Fields) -> str:
    return resolved(folder, text(arguments, "file_path", "notebook_path", "path"))


def file_edit(folder: str, arguments: Fields, replace_all: bool = False) -> Edit:
    """Where the outcome cannot be foreseen the content stays as it is, and only the path is judged."""
    path = target(folder, arguments)
    if "content" in arguments or "contents" in arguments:
        return Edit(path, encoded(text(arguments, "content", "contents")))
    steps = arguments.get("edits", [arguments] if "old_string" in arguments else [])
    if not isinstance(steps, list):
        raise CannotJudge("the hook's input needs a list in 'edits'")
    content = on_disk(path)
    for step in steps:
        content = _replaced(content, mapping(step, "each of 'edits'"), replace_all)
    return Edit(path, content)


def _replaced(content: bytes | None, step: Fields, replace_all: bool) -> bytes | None:
    old, new = encoded(text(step, "old_string")), encoded(text(step, "new_string"))
    if not old:
        # This creates a file, or fills an empty one; any other file stays as it is.
        return content if content and content.strip() else new
    if content is None:
        return None
    if old not in content:
        # Agents see and send bare line feeds, whatever the file has.
        content, old = content.replace(b"\r\n", b"\n"), old.replace(b"\r\n", b"\n")
    count = content.count(old) if replace_all or step.get("replace_all") else 1
    if count * len(new) > MAX_BYTES:
        raise CannotJudge(f"the edit would make the file larger than the limit of {MAX_BYTES:,} bytes")
    return content.replace(old, new, count)
