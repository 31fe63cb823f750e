"""The trace in words: what each record says, and the tree of attempts."""

from collections.abc import Iterator, Mapping, Sequence

from goalgate.core.names import counted
from goalgate.core.verdict import Report, Verdict
from goalgate.core.violation import errors
from goalgate.reports import text
from goalgate.reports.escaping import lines_of, printable
from goalgate.reports.goal_tree import branches
from goalgate.reports.terminal import BLUE, BOLD, DIM, GREEN, RED, YELLOW, Terminal
from goalgate.trace.attempts import Round, outline
from goalgate.trace.records import AgentEdit, Approval, Attempt, Detail, Kind, Moved, Record, Resume, Start
from goalgate.trace.store import Trace

_VERDICT_STYLES = {Verdict.PASS: GREEN, Verdict.RETRY: YELLOW, Verdict.FATAL: RED, Verdict.CANNOT_JUDGE: RED}
_DIFF_STYLES = {"+": GREEN, "-": RED, "@": BLUE}


def feedback(record: Record, detail: Detail) -> str:
    """What the attempt was told; nothing for a clean pass."""
    if not isinstance(record, Attempt) or (record.verdict == Verdict.PASS and not detail.violations):
        return ""
    return text.render(Report(record.verdict, detail.violations, error=detail.error, unfolded=True))


def goal_and_gates(attempt: Attempt) -> str:
    if not attempt.gates:
        return attempt.goal
    return f"{attempt.goal} (gate {', '.join(attempt.gates)})"


def what_happened(record: Record, detail: Detail) -> str:
    match record:
        case Start():
            return f"started '{record.name}' on {record.branch}, with the workflow {record.workflow}"
        case Approval():
            return f"{record.by} approved {record.goal}: {record.reason}"
        case Resume():
            return f"{record.by} resumed the change: {record.reason}"
        case Moved():
            return f"moved to the branch {record.branch}"
        case AgentEdit():
            return record.kind.value
        case Attempt():
            return _verdict_in_words(record, detail)


def _verdict_in_words(attempt: Attempt, detail: Detail) -> str:
    if attempt.verdict == Verdict.CANNOT_JUDGE:
        return f"could not judge: {lines_of(detail.error)[0]}"
    facts = [attempt.verdict.value]
    if attempt.errors:
        checks = sorted({violation.check for violation in errors(detail.violations)})
        facts.append(f"{counted(attempt.errors, 'error')} ({', '.join(checks)})")
    if attempt.recheck:
        facts.append("judged again")
    if attempt.generated:
        facts.append("by the agent")
    if attempt.skipped:
        facts.append(f"not applicable: {attempt.skipped}")
    return ", ".join(facts)


def tree_lines(trace: Trace, records: Sequence[Record], terminal: Terminal) -> Iterator[str]:
    """For the records of one change."""
    start, *later = records
    yield from _entry_lines(trace, start, terminal, "", "")
    entries = outline(later)
    for entry in entries:
        first, below = branches(terminal, last=entry is entries[-1])
        if isinstance(entry, Round):
            yield from _round_lines(trace, entry, terminal, first, below)
        else:
            yield from _entry_lines(trace, entry, terminal, first, below)


def _entry_lines(trace: Trace, record: Record, terminal: Terminal, first: str, below: str) -> list[str]:
    """`first` goes before the first line, and `below` before the others."""
    style = _VERDICT_STYLES[record.verdict] if isinstance(record, Attempt) else ""
    words = printable(f"#{record.id} {what_happened(record, trace.detail(record))}")
    return terminal.painted(style, words, first, below + "  ")


def _round_lines(trace: Trace, siblings: Round, terminal: Terminal, first: str, below: str) -> Iterator[str]:
    parents = ", ".join(f"#{parent}" for parent in siblings.first.parents)
    heading = printable(f"{goal_and_gates(siblings.first)}, after {parents}")
    yield from terminal.painted(BOLD, heading, first, below + "    ")
    tries = siblings.tries
    held_at = ", ".join(f"#{attempt.id}" for attempt in siblings.confirmations)
    for attempt in tries:
        child_first, child_below = branches(terminal, last=attempt is tries[-1] and not held_at)
        yield from _entry_lines(trace, attempt, terminal, below + child_first, below + child_below)
    if held_at:
        child_first, child_below = branches(terminal, last=True)
        yield from terminal.painted(DIM, f"still held at {held_at}", below + child_first, below + child_below + "  ")


def record_lines(record: Record, detail: Detail, diff: str, terminal: Terminal) -> Iterator[str]:
    heading = what_happened(record, detail)
    if isinstance(record, Attempt) and record.kind == Kind.ATTEMPT:
        heading = f"{goal_and_gates(record)}: {heading}"
    yield from terminal.painted(BOLD, printable(f"#{record.id} {heading}"), rest="  ")
    yield terminal.paint(DIM, record.time)
    if detail.generation:
        yield from _section("Prompt", detail.generation.prompt, terminal)
        yield from _section("The agent's output", detail.generation.output, terminal)
    yield from _section("Diff", diff, terminal, _DIFF_STYLES)
    yield from _section("Feedback", feedback(record, detail), terminal)


def _section(title: str, content: str, terminal: Terminal, styles: Mapping[str, str] = {}) -> Iterator[str]:
    """`styles` go by a line's first character."""
    if not content:
        return
    yield ""
    yield terminal.paint(BOLD, f"{title}:")
    for line in lines_of(content):
        yield terminal.paint(styles.get(line[:1], ""), terminal.encodable(line))
