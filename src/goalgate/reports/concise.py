"""One line for each violation, in the shape that editors parse: `path:line:column: severity[check] message`."""

from goalgate.core.verdict import Report
from goalgate.reports.escaping import lines_of, log_lines, printable
from goalgate.reports.wording import findings


def render(report: Report) -> str:
    lines = []
    for violation in findings(report):
        at = f"{violation.path}:{max(violation.line, 1)}:{max(violation.column, 1)}" if violation.path else "goalgate"
        lines.append(printable(f"{at}: {violation.severity}[{violation.check}] ") + lines_of(violation.message)[0])
    return log_lines(lines)
