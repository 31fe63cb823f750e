"""The goals as a tree that shows at a glance where a change stands."""

from collections.abc import Iterator

from goalgate.core.names import counted
from goalgate.core.verdict import GoalView
from goalgate.reports.escaping import printable
from goalgate.reports.terminal import CYAN, DIM, GREEN, PIPE, RED, YELLOW, Terminal, columns

# Each status has its own mark, so that none depends on colour: drawn, in ASCII, and its style.
_MARKS = {
    "met": ("✓", "[x]", GREEN),
    "active": ("▶", "[>]", CYAN),
    "stale": ("↻", "[~]", YELLOW),
    "not applicable": ("-", "[-]", DIM),
    "failed": ("✗", "[!]", RED),
    "pending": ("○", "[ ]", DIM),
}


def branches(terminal: Terminal, last: bool) -> tuple[str, str]:
    """What goes before a child in a tree, and before the lines below it."""
    if terminal.draws:
        return ("└─ ", "   ") if last else ("├─ ", "│  ")
    return ("`- ", "   ") if last else ("|- ", "|  ")


def standing(goal: GoalView) -> str:
    facts = [goal.status]
    if goal.status not in ("met", "pending", "not applicable"):
        facts += [f"gate {goal.gate}"] * bool(goal.gate)
        facts += [] if goal.attempts_left is None else [f"{counted(goal.attempts_left, 'attempt')} left"]
    return printable(", ".join(facts) + (f": {goal.detail}" if goal.detail else ""))


def tree_lines(goal: GoalView, terminal: Terminal = PIPE, first: str = "", below: str = "") -> Iterator[str]:
    drawn, plain, style = _MARKS[goal.status]
    name = f"{drawn if terminal.draws else plain} {terminal.encodable(printable(goal.name))}"
    head, text = terminal.paint(DIM, first) + terminal.paint(style, name), standing(goal)
    quiet = DIM if style in (GREEN, DIM) else ""
    if not terminal.width or columns(f"{first}{name}  {text}") <= terminal.width:
        yield f"{head}  {terminal.paint(quiet, text)}"
    else:
        yield head
        if text not in ("met", "pending"):
            margin = below + (branches(terminal, False)[1] if goal.children else "   ")
            yield from terminal.painted(quiet, text, margin, margin)
    for number, child in enumerate(goal.children, 1):
        branch, trunk = branches(terminal, number == len(goal.children))
        yield from tree_lines(child, terminal, below + branch, below + trunk)
