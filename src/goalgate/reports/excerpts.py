"""A source line, with the offending span marked."""

from goalgate.core.violation import Violation
from goalgate.reports.escaping import printable
from goalgate.reports.terminal import PIPE, Terminal, clipped, columns

_WIDEST = 160


def split_excerpt(violation: Violation) -> tuple[str, str, str]:
    """The printable text before the span, in it and after it."""
    text, start = violation.excerpt, max(violation.column - 1, 0)
    end = violation.end_column - 1 if violation.end_column > violation.column else len(text)
    before, span, after = printable(text[:start]), printable(text[start:end]), printable(text[end:])
    # A cut inside a run of `#` would hide a CI log command from `printable`.
    if before + span + after != printable(text):
        return "", printable(text), ""
    return before, span, after


def marked_lines(violation: Violation, terminal: Terminal = PIPE, indent: int = 0) -> tuple[str, str]:
    """The line, cut around the span where it is too wide, and the carets to go under it."""
    before, span, after = map(terminal.encodable, split_excerpt(violation))
    room = max((terminal.width or _WIDEST) - indent, 12)
    if columns(before + span + after) > room:
        # The text after the span needs room only for its `...`.
        room_before = room - columns(span) - min(columns(after), 3)
        before = clipped(before.lstrip(), max(room_before, room // 3), keep_end=True)
    line = clipped(before + span + after, room)
    if not span:
        return line, ""
    carets = "^" * min(columns(span), room - columns(before))
    return line, " " * columns(before) + carets
