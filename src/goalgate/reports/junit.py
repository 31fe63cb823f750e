"""JUnit XML: a test case for each violation. Errors fail; warnings pass, with their text as output."""

from goalgate.core.verdict import Report
from goalgate.core.violation import Severity, Violation, errors
from goalgate.reports.escaping import markup
from goalgate.reports.text import violation_lines
from goalgate.reports.wording import NOT_JUDGED, findings, place


def render(report: Report) -> str:
    found = findings(report)
    # Some CI systems take a report with no test for a failure.
    cases = [_case(violation) for violation in found] or ['    <testcase classname="goalgate" name="no violations"/>']
    not_judged = sum(violation.check == NOT_JUDGED for violation in found)
    failures = len(errors(found)) - not_judged
    counts = f'name="goalgate" tests="{len(cases)}" failures="{failures}" errors="{not_judged}"'
    opening = ['<?xml version="1.0" encoding="UTF-8"?>', f"<testsuites {counts}>", f"  <testsuite {counts}>"]
    return "\n".join([*opening, *cases, "  </testsuite>", "</testsuites>", ""])


def _case(violation: Violation) -> str:
    name = markup(f"{violation.check} {place(violation)} {violation.symbol}")
    at = f' file="{markup(violation.path)}" line="{max(violation.line, 1)}"' if violation.path else ""
    check, text = markup(violation.check), markup("\n".join(violation_lines(violation)))
    if violation.severity == Severity.ERROR:
        tag = "error" if violation.check == NOT_JUDGED else "failure"
        body = f'<{tag} type="{check}" message="{markup(violation.message)}">{text}</{tag}>'
    else:
        body = f"<system-out>{text}</system-out>"
    return f'    <testcase classname="goalgate.{check}" name="{name}"{at}>{body}</testcase>'
