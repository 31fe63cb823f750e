"""The report for people and agents: violations by check, then the goals, the verdict and the next step."""

from collections.abc import Iterator, Sequence

from goalgate.checks.check import traits_from
from goalgate.checks.registry import CHECKS, load
from goalgate.core.names import counted
from goalgate.core.verdict import Report, Verdict
from goalgate.core.violation import Severity, Violation
from goalgate.reports.escaping import lines_of, log_lines, printable
from goalgate.reports.excerpts import marked_lines
from goalgate.reports.terminal import BLUE, BOLD, CYAN, DIM, GREEN, PIPE, RED, YELLOW, Terminal
from goalgate.reports.wording import by_check, label, place, steps, summary

# A check with more violations than the first number shows only the second.
_FOLD_ABOVE, _SHOWN_WHEN_FOLDED = 10, 5
_FILES_NAMED = 3


def render(report: Report, terminal: Terminal = PIPE) -> str:
    blocks: list[list[str]] = []
    for group in by_check(report.violations).values():
        shown = group if report.unfolded or len(group) <= _FOLD_ABOVE else group[:_SHOWN_WHEN_FOLDED]
        blocks += [violation_lines(violation, terminal) for violation in shown]
        if folded := group[len(shown) :]:
            blocks.append(terminal.painted(BOLD, _fold(folded, report), rest="  "))
    if report.goals:
        from goalgate.reports.goal_tree import tree_lines

        blocks.append(list(tree_lines(report.goals, terminal)))
    blocks.append(closing_lines(report, terminal))
    return "\n".join(log_lines(block) for block in blocks)


def violation_lines(violation: Violation, terminal: Terminal = PIPE) -> list[str]:
    style = RED if violation.severity == Severity.ERROR else YELLOW
    headline, *details = lines_of(violation.message)
    tag = printable(f"{violation.severity}[{label(violation)}]")
    opening, *continued = terminal.wrap(f"{tag}: {headline}", rest="    ")
    lines = [terminal.paint(style, opening[: len(tag)]) + terminal.paint(BOLD, opening[len(tag) :])]
    lines += [terminal.paint(BOLD, line) for line in continued]
    if violation.path:
        lines.append("  " + terminal.paint(BLUE, terminal.encodable(printable(place(violation)))))
    lines += _excerpt_lines(violation, details, terminal, style)
    for step in steps(violation):
        lines += _paragraph(step, terminal, style="", first="  ", rest="     ")
    return lines


def _excerpt_lines(violation: Violation, details: list[str], terminal: Terminal, style: str) -> Iterator[str]:
    """The source line, its carets and the rest of the message, behind one margin."""
    has_excerpt = bool(violation.excerpt.strip())
    number = (str(violation.line) if has_excerpt else "").rjust(5)
    margin = terminal.paint(DIM, " " * len(number) + " |")
    if has_excerpt:
        source, carets = marked_lines(violation, terminal, len(number) + len(" | "))
        yield terminal.paint(DIM, f"{number} |") + f" {source}"
        if carets:
            yield f"{margin} {terminal.paint(style, carets)}"
    for line in details:
        yield f"{margin} {terminal.encodable(line)}".rstrip()


def closing_lines(report: Report, terminal: Terminal = PIPE) -> list[str]:
    lines: list[str] = []
    for note in report.notes:
        lines += _paragraph(f"note: {note}", terminal, DIM)
    passed = report.verdict == Verdict.PASS
    found_nothing = passed and not report.violations and not any(report.held_back.values())
    # With nothing found, a change's next step says more than "Passed" would.
    says_what_is_next = report.state is not None and report.next_step
    if not (found_nothing and says_what_is_next):
        lines += _paragraph(summary(report), terminal, GREEN if passed else RED)
    if report.next_step:
        lines += _paragraph(f"Next: {report.next_step}", terminal, CYAN)
    return lines


def _paragraph(text: str, terminal: Terminal, style: str, first: str = "", rest: str = "  ") -> Iterator[str]:
    for number, line in enumerate(lines_of(text)):
        yield from terminal.painted(style, line, rest if number else first, rest)


def _fold(folded: Sequence[Violation], report: Report) -> str:
    from shlex import quote

    check = folded[0].check
    paths = list(dict.fromkeys(violation.path for violation in folded if violation.path))
    where = counted(len(paths), "file") if len(paths) > _FILES_NAMED else ", ".join(paths)
    is_static = traits_from(load(check)).is_static if check in CHECKS else report.state is None
    how = f"`goalgate check --check {quote(check)}` shows" if is_static else "`--format concise` lists"
    in_files = f" in {where}" if where else ""
    return printable(f"... and {len(folded):,} more of {check}{in_files}; {how} them all.")
