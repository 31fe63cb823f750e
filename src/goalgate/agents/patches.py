"""Applies a patch in the `*** Begin Patch` format, in memory."""

from collections.abc import Sequence

from goalgate.agents.edits import on_disk
from goalgate.agents.events import Edit
from goalgate.agents.payload import encoded, resolved
from goalgate.core.errors import CannotJudge

_ADD, _DELETE, _UPDATE = b"*** Add File: ", b"*** Delete File: ", b"*** Update File: "
_MOVE, _END_OF_FILE, _END = b"*** Move to: ", b"*** End of File", b"*** End Patch"


def patch_edits(folder: str, patch: str) -> list[Edit]:
    edits: dict[str, Edit] = {}
    for header, *body in _sections(encoded(patch)):
        path = _named(folder, header)
        if header.startswith(_ADD):
            edits[path] = Edit(path, b"".join(line[1:] + b"\n" for line in body if line.startswith(b"+")))
            continue
        current = edits[path].content if path in edits else on_disk(path)
        content = None if header.startswith(_DELETE) or current is None else _updated(current, body)
        if body and body[0].startswith(_MOVE):
            destination = _named(folder, body[0])
            edits[path] = Edit(path, None)
            edits[destination] = Edit(destination, content, moved_from=path)
        else:
            edits[path] = Edit(path, content)
    if not edits:
        raise CannotJudge("the patch names no file to add, update or delete")
    return list(edits.values())


def _named(folder: str, header: bytes) -> str:
    return resolved(folder, header.partition(b": ")[2].strip().decode(errors="surrogatepass"))


def _sections(patch: bytes) -> list[list[bytes]]:
    sections: list[list[bytes]] = []
    for line in patch.splitlines():
        # In an update a leading space marks context, which may well look like a header.
        marker = line if sections and sections[-1][0].startswith(_UPDATE) else line.strip()
        if marker.rstrip() == _END:
            break
        if marker.startswith((_ADD, _DELETE, _UPDATE)):
            sections.append([marker])
        elif sections:
            sections[-1].append(line)
    return sections


def _updated(content: bytes, body: Sequence[bytes]) -> bytes:
    """The content after every hunk; unchanged if one does not fit, since the tool then fails."""
    lines, position = content.removeprefix(b"\xef\xbb\xbf").splitlines(), 0
    for anchor, *hunk in _hunks(body):
        if anchor:
            if (found := _find(lines, [anchor], position)) is None:
                return content
            position = found + 1
        while hunk and not hunk[-1]:
            hunk.pop()
        old = [line[1:] for line in hunk if line[:1] in b" -"]
        new = [line[1:] for line in hunk if line[:1] in b" +"]
        if not old:
            lines += new
            continue
        start = max(len(lines) - len(old), 0) if _END_OF_FILE in hunk else position
        if (found := _find(lines, old, start)) is None:
            return content
        lines[found : found + len(old)] = new
        position = found + len(new)
    return b"".join(line + b"\n" for line in lines)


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
    for loosen in (bytes, bytes.rstrip, bytes.strip):
        have, want = [loosen(line) for line in lines], [loosen(line) for line in wanted]
        for index in range(start, len(have) - len(want) + 1):
            if have[index] == want[0] and have[index : index + len(want)] == want:
                return index
    return None
