"""The paths in a drawing of folders."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from goalgate.change.spec.markdown import Block

_ENTRY = r"((?:[\s│├└─┬┣┗┃━|`+\\*]|-(?=[-\s]))*)(?:[📁📂📄] *)?([\w.][\w./-]*|\S+)(.*)"


class Entry(NamedTuple):
    line: int
    path: str
    comment: str


def entries_of(block: Block) -> list[Entry]:
    """Empty unless the block is a folder tree. A folder's path ends in a slash."""
    lines = block.text.expandtabs(4).rstrip().split("\n")
    is_drawn = sum(bool(re.search(r"[├└┣┗][─━]|[|`+\\]--", line)) for line in lines) > 0
    if not (is_drawn or lines[0].partition("#")[0].strip().endswith("/")) or re.search("[┌┐┘╔]", block.text):
        return []
    rows = [(n, m) for n, line in enumerate(lines, block.line) if (m := re.match(_ENTRY, line)) and m[2] not in "│|"]
    return list(_entries([(number, len(row[1]), row[2], row[3]) for number, row in rows if row[2][0] != "#"]))


def _entries(rows: list[tuple[int, int, str, str]]) -> Iterator[Entry]:
    above: list[tuple[int, str]] = []
    for index, (line, depth, name, comment) in enumerate(rows):
        above = [folder for folder in above if folder[0] < depth]
        has_children = index + 1 < len(rows) and rows[index + 1][1] > depth and not name.endswith(".py")
        name = name.removeprefix("./").rstrip("/") + "/" * (has_children or name.endswith("/"))
        path = (above[-1][1] if above else "") + ("" if name in ("./", "/") else name)
        if name.endswith("/"):
            above.append((depth, path))
        if path:
            yield Entry(line, path, comment)
