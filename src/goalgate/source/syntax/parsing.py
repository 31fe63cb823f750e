"""From a file's bytes to a syntax tree, whichever Python it was written for."""

import ast
import sys
import warnings
from importlib.util import decode_source
from typing import NamedTuple

from goalgate.source.files.scanning import MAX_BYTES
from goalgate.source.syntax.type_syntax import without_type_syntax

_FAILURES = (SyntaxError, ValueError, LookupError, RecursionError, MemoryError)

# The checked code's own invalid escapes are not goalgate's to warn about.
warnings.filterwarnings("ignore", module="<unknown>")


class SyntaxProblem(NamedTuple):
    message: str
    line: int = 1
    column: int = 1


def parse(source: bytes) -> ast.Module | SyntaxProblem:
    if len(source) > MAX_BYTES:
        return SyntaxProblem(f"it is larger than the limit of {MAX_BYTES:,} bytes")
    try:
        text = _parsable_text(source)
    except _FAILURES as error:
        line = source.count(b"\n", 0, error.start) + 1 if isinstance(error, UnicodeDecodeError) else 1
        return SyntaxProblem("it is not UTF-8, and has no coding line that says what it is", line)
    try:
        return ast.parse(text)
    except (RecursionError, MemoryError):
        return SyntaxProblem("it is nested deeper than Python's parser allows")
    except SyntaxError as error:
        from goalgate.source.syntax.newer_syntax import parse_newer_syntax

        outcome = parse_newer_syntax(text, error)
        if isinstance(outcome, SyntaxError):
            return SyntaxProblem(outcome.msg, outcome.lineno or 1, max(outcome.offset or 1, 1))
        return outcome
    except ValueError as error:
        return SyntaxProblem(str(error))


def _parsable_text(source: bytes) -> str:
    text = decode_source(source)
    return without_type_syntax(text) if sys.version_info < (3, 13) else text


def surely_parses(source: bytes) -> bool:
    """A quicker yes than `parse`, since it builds no Python objects for the tree."""
    from symtable import symtable

    try:
        return len(source) <= MAX_BYTES and bool(symtable(_parsable_text(source), "<unknown>", "exec"))
    except _FAILURES:
        return False


def source_lines(source: bytes) -> list[str]:
    try:
        return decode_source(source).split("\n")
    except _FAILURES:
        return source.decode(errors="replace").split("\n")
