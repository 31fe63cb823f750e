"""Markdown, for a pull request comment or a step summary."""

import re
from collections.abc import Iterable

from goalgate.core.names import counted
from goalgate.core.verdict import Report
from goalgate.core.violation import Violation
from goalgate.reports.escaping import lines_of, log_lines, markup, printable
from goalgate.reports.excerpts import marked_lines
from goalgate.reports.goal_tree import tree_lines
from goalgate.reports.wording import VERDICTS, by_check, label, place, summary

# GitHub drops a step summary of more than 1 MiB.
_MAX_BYTES = 900_000
_FOLD_ABOVE = 10
# An underscore inside a word means nothing, and names are easier to read and to search for without its escape.
_SPECIAL = r"[\\`*\[\]|~$#]|(?<![^\W_])_|_(?![^\W_])|:(?=//)|(?<=www)\."


def render(report: Report) -> str:
    blocks = [f"## goalgate: {VERDICTS[report.verdict].lower()}", _inline(summary(report))]
    if report.goals:
        blocks.append(_verbatim(tree_lines(report.goals)))
    room, left_out = _MAX_BYTES, 0
    for group in by_check(report.violations).values():
        entries = []
        for entry in map(_entry, group):
            room -= len(entry.encode())
            if room > 0:
                entries.append(entry)
        left_out += len(group) - len(entries)
        blocks += [f"### {_inline(label(group[0]))} ({len(group):,})", *_folded(entries)]
    if left_out:
        blocks.append(f"No room for {counted(left_out, 'more violation')}; `--format json` has them all.")
    blocks += [f"Note: {_inline(note)}" for note in report.notes]
    if report.next_step:
        blocks.append(f"**Next:** {_inline(report.next_step)}")
    return log_lines("\n\n".join(blocks).split("\n"))


def _folded(entries: list[str]) -> list[str]:
    shown, hidden = entries[:_FOLD_ABOVE], entries[_FOLD_ABOVE:]
    if not hidden:
        return shown
    return [*shown, f"<details><summary>{len(hidden):,} more</summary>", *hidden, "</details>"]


def _entry(violation: Violation) -> str:
    headline, *details = lines_of(violation.message)
    at = f" at {_inline(printable(place(violation)))}" if violation.path else ""
    parts = [f"**{violation.severity}**{at}: {_inline(headline)}"]
    if violation.excerpt.strip():
        details = [*marked_lines(violation), *details]
    if details:
        parts.append(_verbatim(details))
    if violation.remediation:
        # A step that began with `-` or `1.` would open a list of its own.
        steps = [re.sub(r"^(\d*)([-+.)])", r"\1\\\2", _inline(step)) for step in violation.remediation]
        parts.append("\n".join(f"{number}. {step}" for number, step in enumerate(steps, 1)))
    return "\n\n".join(parts)


def _inline(text: str) -> str:
    escaped = re.sub(_SPECIAL, r"\\\g<0>", " ".join(lines_of(text)).strip())
    # The word joiner keeps a decorator's name from notifying the user of that name.
    escaped = escaped.replace("&", "&amp;").replace("<", "&lt;").replace(">", "&gt;").replace("@", "@&#8288;")
    return re.sub(r"\\`([^`]+)\\`", r"<code>\1</code>", escaped)


def _verbatim(lines: Iterable[str]) -> str:
    """Unlike a fence, escaped HTML cannot be closed by its content."""
    return "<pre>\n" + "\n".join(map(markup, lines)) + "\n</pre>"
