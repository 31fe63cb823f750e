"""The phrases that every format shares."""

from collections.abc import Iterable

from goalgate.core.names import counted
from goalgate.core.verdict import Report, Verdict
from goalgate.core.violation import Severity, Violation, errors

VERDICTS = {
    Verdict.PASS: "Passed",
    Verdict.RETRY: "Blocked",
    Verdict.CANNOT_JUDGE: "Could not judge",
    Verdict.FATAL: "A person must step in",
}
NOT_JUDGED = "could-not-judge"
_CAUSES = {"baseline": "in the baseline"}


def label(violation: Violation) -> str:
    return " ".join([*violation.gates[:1], violation.check])


def place(violation: Violation) -> str:
    if not violation.path or violation.line < 1:
        return violation.path
    return f"{violation.path}:{violation.line}:{max(violation.column, 1)}"


def steps(violation: Violation) -> list[str]:
    return [f"{number}. {step}" for number, step in enumerate(violation.remediation, 1)]


def with_steps(violation: Violation) -> str:
    return "\n".join([violation.message, *steps(violation)])


def summary(report: Report) -> str:
    if report.error:
        return f"{VERDICTS[Verdict.CANNOT_JUDGE]}: {report.error}"
    blocking = len(errors(report.violations))
    counts = [(blocking, "error"), (len(report.violations) - blocking, "warning")]
    found = " and ".join(counted(number, noun) for number, noun in counts if number)
    found = found or ("no violations" if report.verdict == Verdict.PASS and report.state is None else "")
    checked = f" ({counted(report.files, 'file')} checked)" if report.files else ""
    held = ", ".join(f"{n:,} {_CAUSES.get(cause, cause)}" for cause, n in report.held_back.items() if n)
    return f"{VERDICTS[report.verdict]}{found and ': '}{found}{checked}." + (f" Held back: {held}." if held else "")


def by_check(violations: Iterable[Violation]) -> dict[str, list[Violation]]:
    """Checks that block come first, as do the errors within each."""
    groups: dict[str, list[Violation]] = {}
    for violation in sorted(violations, key=lambda v: (v.severity != Severity.ERROR, v.check != "parses", label(v))):
        groups.setdefault(violation.check, []).append(violation)
    return groups


def findings(report: Report) -> list[Violation]:
    """For formats that are only a list, where an empty one reads as a pass: what is not a pass has an error."""
    if report.verdict == Verdict.PASS or (report.verdict == Verdict.RETRY and errors(report.violations)):
        return list(report.violations)
    check = NOT_JUDGED if report.verdict == Verdict.CANNOT_JUDGE else "verdict"
    remedy = (report.next_step,) if report.next_step else ()
    return [Violation("", 0, 0, report.verdict, summary(report), remedy, check=check), *report.violations]
