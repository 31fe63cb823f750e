"""Applies a patch in the `*** Begin Patch` format, in memory."""

from codecs import BOM_UTF8
from collections.abc import Sequence

from goalgate.agents.edits import on_disk
from goalgate.agents.events import Edit
from goalgate.agents.payload import encoded, resolved
from goalgate.core.errors import CannotJudge

_ADD = b"*** Add File: "
_DELETE = b"*** Delete File: "
_UPDATE = b"*** Update File: "
_MOVE = b"*** Move to: "
_END_OF_FILE = b"*** End of File"
_END = b"*** End Patch"


def patch_edits(folder: str, patch: str) -> list[Edit]:
    edits: dict[str, Edit] = {}
    for header, *body in _sections(encoded(patch)):
        path = _path_in(folder, header)
        if header.startswith(_ADD):
            edits[path] = Edit(path, _added(body))
            continue
        current = edits[path].content if path in edits else on_disk(path)
        content = None if header.startswith(_DELETE) or current is None else _updated(current, body)
        if body and body[0].startswith(_MOVE):
            destination = _path_in(folder, body[0])
            edits[path] = Edit(path, None)
            edits[destination] = Edit(destination, content, moved_from=path)
        else:
            edits[path] = Edit(path, content)
    if not edits:
        raise CannotJudge("the patch names no file to add, update or delete")
    return list(edits.values())


def _path_in(folder: str, header: bytes) -> str:
    return resolved(folder, header.partition(b": ")[2].strip().decode(errors="surrogatepass"))


def _sections(patch: bytes) -> list[list[bytes]]:
    """The lines for each file, beginning with their header."""
    sections: list[list[bytes]] = []
    in_update = False
    for line in patch.splitlines():
        # In an update a leading space marks context, which may well look like a header.
        marker = line if in_update else line.strip()
        if marker.rstrip() == _END:
            break
        if marker.startswith((_ADD, _DELETE, _UPDATE)):
            sections.append([marker])
            in_update = marker.startswith(_UPDATE)
        elif sections:
            sections[-1].append(line)
    return sections


def _added(body: Sequence[bytes]) -> bytes:
    return b"".join(line[1:] + b"\n" for line in body if line.startswith(b"+"))


def _updated(content: bytes, body: Sequence[bytes]) -> bytes:
    """The content after every hunk; unchanged if one does not fit, since the tool then fails."""
    lines = content.removeprefix(BOM_UTF8).splitlines()
    position = 0
    for anchor, *hunk in _hunks(body):
        if anchor:
            found = _find(lines, [anchor], position)
            if found is None:
                return content
            position = found + 1
        old, new = _old_and_new(hunk)
        if not old:
            lines += new
            continue
        start = max(len(lines) - len(old), 0) if _END_OF_FILE in hunk else position
        found = _find(lines, old, start)
        if found is None:
            return content
        lines[found : found + len(old)] = new
        position = found + len(new)
    return b"".join(line + b"\n" for line in lines)


def _old_and_new(hunk: Sequence[bytes]) -> tuple[list[bytes], list[bytes]]:
    """An empty line is context, except at the end of the hunk."""
    lines = list(hunk)
    while lines and not lines[-1]:
        lines.pop()
    old = [line[1:] for line in lines if not line or line.startswith((b" ", b"-"))]
    new = [line[1:] for line in lines if not line or line.startswith((b" ", b"+"))]
    return old, new


def _hunks(body: Sequence[bytes]) -> list[list[bytes]]:
    """Each hunk's lines, after the text that follows its `@@`."""
    hunks = [[b""]]
    for line in body:
        if line.startswith(b"@@"):
            hunks.append([line[3:]])
        else:
            hunks[-1].append(line)
    return hunks


def _find(lines: Sequence[bytes], wanted: Sequence[bytes], start: int) -> int | None:
    """An exact match if there is one; else one that differs only in the space around lines."""
    for normalise in (bytes, bytes.rstrip, bytes.strip):
        have, want = [normalise(line) for line in lines], [normalise(line) for line in wanted]
        for index in range(start, len(have) - len(want) + 1):
            if have[index] == want[0] and have[index : index + len(want)] == want:
                return index
    return None
