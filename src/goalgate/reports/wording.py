"""The phrases that every format shares."""

from collections.abc import Iterable, Sequence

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
    text = VERDICTS[report.verdict]
    if report.violations:
        text += f": {_counts(report.violations)}"
    elif report.verdict == Verdict.PASS and report.state is None:
        text += ": no violations"
    if report.files:
        text += f" ({counted(report.files, 'file')} checked)"
    ignored = [f"{count:,} {_CAUSES.get(cause, cause)}" for cause, count in report.held_back.items() if count]
    if ignored:
        text += f". Not shown: {', '.join(ignored)}"
    return f"{text}."


def _counts(violations: Sequence[Violation]) -> str:
    error_count = len(errors(violations))
    counts = {"error": error_count, "warning": len(violations) - error_count}
    return " and ".join(counted(count, noun) for noun, count in counts.items() if count)


def by_check(violations: Iterable[Violation]) -> dict[str, list[Violation]]:
    """Checks that block come first, as do the errors within each."""
    groups: dict[str, list[Violation]] = {}
    for violation in sorted(violations, key=_errors_and_syntax_first):
        groups.setdefault(violation.check, []).append(violation)
    return groups


def _errors_and_syntax_first(violation: Violation) -> tuple[bool, bool, str]:
    return violation.severity != Severity.ERROR, violation.check != "parses", label(violation)


def findings(report: Report) -> list[Violation]:
    """For formats that are only a list, where an empty one reads as a pass: what is not a pass has an error."""
    if report.verdict == Verdict.PASS or (report.verdict == Verdict.RETRY and errors(report.violations)):
        return list(report.violations)
    check = NOT_JUDGED if report.verdict == Verdict.CANNOT_JUDGE else "verdict"
    remedy = (report.next_step,) if report.next_step else ()
    return [Violation("", 0, 0, report.verdict, summary(report), remedy, check=check), *report.violations]
