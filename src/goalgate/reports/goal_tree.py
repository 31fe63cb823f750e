"""The goals as a tree that shows at a glance where a change stands."""

from collections.abc import Iterator
from typing import NamedTuple

from goalgate.core.names import counted
from goalgate.core.verdict import GoalView
from goalgate.reports.escaping import printable
from goalgate.reports.terminal import CYAN, DIM, GREEN, PIPE, RED, YELLOW, Terminal, columns


class _Mark(NamedTuple):
    drawn: str
    in_ascii: str
    style: str


# Each status has its own mark, so that none depends on colour.
_MARKS = {
    "met": _Mark("✓", "[x]", GREEN),
    "active": _Mark("▶", "[>]", CYAN),
    "stale": _Mark("↻", "[~]", YELLOW),
    "not applicable": _Mark("-", "[-]", DIM),
    "failed": _Mark("✗", "[!]", RED),
    "pending": _Mark("○", "[ ]", DIM),
}


def branches(terminal: Terminal, last: bool) -> tuple[str, str]:
    """What goes before a child in a tree, and before the lines below it."""
    if terminal.draws:
        return ("└─ ", "   ") if last else ("├─ ", "│  ")
    return ("`- ", "   ") if last else ("|- ", "|  ")


def _status_text(goal: GoalView) -> str:
    text = goal.status
    if goal.status not in ("met", "pending", "not applicable"):
        if goal.gate:
            text += f", gate {goal.gate}"
        if goal.attempts_left is not None:
            text += f", {counted(goal.attempts_left, 'attempt')} left"
    if goal.detail:
        text += f": {goal.detail}"
    return printable(text)


def tree_lines(goal: GoalView, terminal: Terminal = PIPE, first: str = "", below: str = "") -> Iterator[str]:
    """`first` goes before the goal's own line, and `below` before every line under it."""
    mark = _MARKS[goal.status]
    name = f"{mark.drawn if terminal.draws else mark.in_ascii} {terminal.encodable(printable(goal.name))}"
    head = terminal.paint(DIM, first) + terminal.paint(mark.style, name)
    status = _status_text(goal)
    status_style = DIM if mark.style in (GREEN, DIM) else ""
    if not terminal.width or columns(f"{first}{name}  {status}") <= terminal.width:
        yield f"{head}  {terminal.paint(status_style, status)}"
    else:
        yield head
        if status not in ("met", "pending"):
            _, trunk = branches(terminal, last=not goal.children)
            yield from terminal.painted(status_style, status, below + trunk, below + trunk)
    for number, child in enumerate(goal.children, 1):
        branch, trunk = branches(terminal, number == len(goal.children))
        yield from tree_lines(child, terminal, below + branch, below + trunk)
