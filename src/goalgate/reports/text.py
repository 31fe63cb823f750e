"""The report for people and agents."""

from goalgate.core.verdict import GoalView, Report


def render(report: Report) -> str:
    lines = [f"error: {report.error}"] if report.error else []
    for violation in report.violations:
        lines += [f"{violation.severity}[{violation.check}]: {violation.message}"]
        lines += [
            f"  {violation.path}:{violation.line}:{violation.column}",
            f"  {violation.line} | {violation.excerpt}",
        ]
        lines += [f"  {number}. {step}" for number, step in enumerate(violation.remediation, 1)]
    lines += _tree(report.goals, "") if report.goals else []
    return "\n".join([*lines, *report.notes, report.verdict, report.next_step]).rstrip() + "\n"


def _tree(goal: GoalView, indent: str) -> list[str]:
    below = [line for child in goal.children for line in _tree(child, indent + "  ")]
    return [f"{indent}{goal.name} {goal.status} {goal.detail}", *below]
