"""The trace in words: what each record says, the tree of attempts, and the figures by gate."""

from collections.abc import Iterator, Sequence

from goalgate.core.names import counted
from goalgate.core.verdict import Report, Verdict
from goalgate.core.violation import Violation
from goalgate.reports import text
from goalgate.reports.escaping import lines_of, printable
from goalgate.reports.goal_tree import branches
from goalgate.reports.terminal import BLUE, BOLD, DIM, GREEN, RED, YELLOW, Terminal
from goalgate.trace.attempts import ATTEMPT, GateStats, rounds, still_held
from goalgate.trace.store import Json, Record, Trace
from goalgate.workflow.guards import violation_from

_VERDICT_STYLES = {Verdict.PASS: GREEN, Verdict.RETRY: YELLOW, Verdict.FATAL: RED, Verdict.CANNOT_JUDGE: RED}
_DIFF_STYLES = {"+": GREEN, "-": RED, "@": BLUE}
_SENTENCES = {
    "start": "started '{name}' on {branch}, with the workflow {workflow}",
    "approve": "{by} approved {goal}: {reason}",
    "resume": "{by} resumed the change: {reason}",
    "moved": "moved to the branch {branch}",
}


def violations_of(detail: Json) -> list[Violation]:
    return [violation_from(data) for data in detail.get("violations", ())]


def feedback(record: Record, detail: Json) -> str:
    """What the attempt was told; nothing for a clean pass."""
    report = Report(record.body.get("verdict", Verdict.PASS), violations_of(detail), error=detail.get("error", ""))
    return text.render(report._replace(unfolded=True)) if report.violations or report.verdict != Verdict.PASS else ""


def aim(record: Record) -> str:
    gates = ", ".join(record.body["gates"])
    return f"{record.body['goal']} (gate {gates})" if gates else str(record.body["goal"])


def outcome(record: Record, detail: Json) -> str:
    body = record.body
    if record.kind in _SENTENCES:
        return _SENTENCES[record.kind].format_map(body)
    if "verdict" not in body:
        return record.kind
    if body["verdict"] == Verdict.CANNOT_JUDGE:
        return f"could not judge: {lines_of(detail['error'])[0]}"
    facts = [body["verdict"]]
    if body["errors"]:
        checks = sorted({found["check"] for found in detail["violations"] if found["severity"] == "error"})
        facts.append(f"{counted(body['errors'], 'error')} ({', '.join(checks)})")
    facts += ["judged again"] * body["recheck"] + ["by the agent"] * bool(body.get("generated"))
    facts += [f"not applicable: {body['skipped']}"] if body.get("skipped") else []
    return ", ".join(facts)


def tree_lines(trace: Trace, records: Sequence[Record], terminal: Terminal) -> Iterator[str]:
    def entry(record: Record, first: str, below: str) -> list[str]:
        style = _VERDICT_STYLES.get(record.body.get("verdict", ""), "")
        words = printable(f"#{record.id} {outcome(record, trace.detail(record))}")
        return terminal.painted(style, words, first, below + "  ")

    [start], *others = rounds(records)
    yield from entry(start, "", "")
    for number, siblings in enumerate(others, 1):
        branch, trunk = branches(terminal, number == len(others))
        if "transition" not in siblings[0].body:
            yield from entry(siblings[0], branch, trunk)
            continue
        fed_by = ", ".join(f"#{parent}" for parent in siblings[0].body["parents"])
        yield from terminal.painted(BOLD, printable(f"{aim(siblings[0])}, after {fed_by}"), branch, trunk + "    ")
        held = ", ".join(f"#{record.id}" for record in siblings if still_held(record))
        tries = [record for record in siblings if not still_held(record)]
        for record in tries:
            twig, below = branches(terminal, record is tries[-1] and not held)
            yield from entry(record, trunk + twig, trunk + below)
        if held:
            twig, below = branches(terminal, last=True)
            yield from terminal.painted(DIM, f"still held at {held}", trunk + twig, trunk + below + "  ")


def record_lines(record: Record, detail: Json, diff: str, terminal: Terminal) -> Iterator[str]:
    about = f"{aim(record)}: " if record.kind == ATTEMPT else ""
    yield from terminal.painted(BOLD, printable(f"#{record.id} {about}{outcome(record, detail)}"), rest="  ")
    yield terminal.paint(DIM, record.body["time"])
    parts = {"Prompt": detail.get("prompt"), "The agent's output": detail.get("output"), "Diff": diff}
    for title, content in {**parts, "Feedback": feedback(record, detail)}.items():
        if content:
            yield from ("", terminal.paint(BOLD, f"{title}:"))
            for line in lines_of(content):
                yield terminal.paint(_DIFF_STYLES.get(line[:1], "") * (title == "Diff"), terminal.encodable(line))


def stats_lines(stats: Sequence[GateStats]) -> Iterator[str]:
    rows = [["gate", "attempts", "passed", "retried", "fatal", "not judged", "pass rate", "first try", "per pass"]]
    for gate, *counts, pass_rate, first_try, per_pass in stats:
        figures = zip((pass_rate, first_try, per_pass), (".0%", ".0%", ".1f"), strict=True)
        shown = ["-" if figure is None else format(figure, form) for figure, form in figures]
        rows.append([printable(gate), *map(str, counts), *shown])
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    for name, *cells in rows:
        yield "  ".join([name.ljust(widths[0]), *map(str.rjust, cells, widths[1:])])
