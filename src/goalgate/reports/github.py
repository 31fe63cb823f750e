"""GitHub Actions annotations. Only ten of each severity show in a step, so the step summary has the full list."""

from goalgate.core.verdict import Report
from goalgate.core.violation import Severity, Violation
from goalgate.reports.escaping import lines_of, log_lines
from goalgate.reports.text import closing_lines
from goalgate.reports.wording import findings, label, with_steps


def render(report: Report) -> str:
    listed = sorted(findings(report), key=lambda violation: violation.severity != Severity.ERROR)
    return "".join(map(_annotation, listed)) + log_lines(closing_lines(report))


def _annotation(violation: Violation) -> str:
    properties: dict[str, object] = {}
    if violation.path:
        properties = {"file": violation.path, "line": max(violation.line, 1), "col": max(violation.column, 1)}
        if violation.end_column > violation.column:
            properties["endColumn"] = violation.end_column
    properties["title"] = f"goalgate {label(violation)}"
    listed = ",".join(f"{name}={_property(str(value))}" for name, value in properties.items())
    return f"::{violation.severity} {listed}::{_data(with_steps(violation))}\n"


def _data(text: str) -> str:
    return "%0A".join(lines_of(text.replace("%", "%25").replace("\r", "%0D")))


def _property(text: str) -> str:
    return _data(text).replace(":", "%3A").replace(",", "%2C")
