"""GitLab's Code Quality report."""

from goalgate.core.verdict import Report
from goalgate.core.violation import Severity, Violation
from goalgate.reports.escaping import json_text
from goalgate.reports.fingerprints import identified
from goalgate.reports.wording import NOT_JUDGED, with_steps


def render(report: Report) -> str:
    return json_text([_issue(*found) for found in identified(report)])


def _issue(violation: Violation, fingerprint: str) -> dict[str, object]:
    usual = "major" if violation.severity == Severity.ERROR else "minor"
    return {
        "check_name": violation.check,
        "description": with_steps(violation),
        "fingerprint": fingerprint,
        "severity": "blocker" if violation.check == NOT_JUDGED else usual,
        "location": {"path": violation.path, "lines": {"begin": violation.line}},
    }
