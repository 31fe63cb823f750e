"""The paths in a drawing of folders."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from goalgate.change.spec.markdown import Block

_ROW = r"(?P<indent>(?:[\s│├└─┬┣┗┃━|`+\\*]|-(?=[-\s]))*)(?:[📁📂📄] *)?(?P<name>[\w.][\w./-]*|\S+)(?P<comment>.*)"
_BRANCH = r"[├└┣┗][─━]|[|`+\\]--"
_BOX_CORNER = "[┌┐┘╔]"


class Entry(NamedTuple):
    line: int
    path: str
    comment: str


class _Row(NamedTuple):
    line: int
    indent: int
    name: str
    comment: str


class _Folder(NamedTuple):
    indent: int
    path: str


def entries_of(block: Block) -> list[Entry]:
    """Empty unless the block is a folder tree. A folder's path ends in a slash."""
    lines = block.text.expandtabs(4).rstrip().split("\n")
    has_branches = re.search(_BRANCH, block.text)
    begins_with_folder = lines[0].partition("#")[0].strip().endswith("/")
    if not (has_branches or begins_with_folder) or re.search(_BOX_CORNER, block.text):
        return []
    rows = []
    for number, line in enumerate(lines, block.line):
        match = re.match(_ROW, line)
        if match and match["name"] not in "│|" and not match["name"].startswith("#"):
            rows.append(_Row(number, len(match["indent"]), match["name"], match["comment"]))
    return list(_entries(rows))


def _entries(rows: list[_Row]) -> Iterator[Entry]:
    above: list[_Folder] = []
    for position, row in enumerate(rows):
        above = [folder for folder in above if folder.indent < row.indent]
        next_is_deeper = position + 1 < len(rows) and rows[position + 1].indent > row.indent
        is_folder = row.name.endswith("/") or (next_is_deeper and not row.name.endswith(".py"))
        name = row.name.removeprefix("./").rstrip("/")
        if is_folder:
            name += "/"
        path = above[-1].path if above else ""
        if name not in ("./", "/"):
            path += name
        if is_folder:
            above.append(_Folder(row.indent, path))
        if path:
            yield Entry(row.line, path, row.comment)
