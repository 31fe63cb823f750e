"""Violations in files that are not Python."""

from collections.abc import Iterable, Sequence

from goalgate.core.violation import ERROR, Violation


def in_text(
    path: str,
    lines: Sequence[str],
    line: int,
    symbol: str,
    message: str,
    remediation: Iterable[str],
    severity: str = ERROR,
    marked: str = "",
) -> Violation:
    """A violation on a line, pointing at `marked` if the line holds it."""
    text = lines[line - 1].rstrip() if 0 < line <= len(lines) else ""
    shown = marked if marked and marked in text else text.lstrip()
    column = text.find(shown) + 1
    return Violation(path, line, column, symbol, message, tuple(remediation), severity, text[:500], column + len(shown))


def line_holding(lines: Sequence[str], *texts: str) -> int:
    """The first line with the first of these texts that occurs at all."""
    return next((number for text in texts for number, line in enumerate(lines, 1) if text in line), 1)
