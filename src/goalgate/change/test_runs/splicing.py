"""Replaces spans of a Python file, and keeps its encoding."""

from collections.abc import Iterable
from io import BytesIO
from tokenize import detect_encoding
from typing import NamedTuple

from goalgate.source.syntax.parsing import source_lines


class Splice(NamedTuple):
    """Positions are as `ast` gives them: lines from 1, and columns in bytes of UTF-8."""

    line: int
    column: int
    end_line: int
    end_column: int
    text: str


def spliced(content: bytes, splices: Iterable[Splice]) -> bytes:
    lines = [line.encode() + b"\n" for line in source_lines(content)]
    # From the end, so that no splice moves one that is yet to be made.
    for splice in sorted(splices, reverse=True):
        before = lines[splice.line - 1][: splice.column]
        after = lines[splice.end_line - 1][splice.end_column :]
        lines[splice.line - 1 : splice.end_line] = [before + splice.text.encode() + after]
    encoding, _ = detect_encoding(BytesIO(content).readline)
    return b"".join(lines).decode().encode(encoding)
