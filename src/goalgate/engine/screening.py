"""Applies the policy to what checks found: severities, suppressions and the baseline."""

from collections import Counter
from collections.abc import Collection, Iterable, Mapping
from typing import NamedTuple

from goalgate.config import suppression_syntax
from goalgate.config.policy import Options, Policy
from goalgate.core.names import counted
from goalgate.core.violation import Key, Severity, Violation, ordered
from goalgate.source.project import Project

# Neither a comment nor the baseline can excuse these: they would hide other faults, or excuse themselves.
UNWAIVABLE = ("parses", "suppressions", "policy-not-weakened", "tests-not-weakened", "edit-allowed")
# Both checks report a failing test, and one entry stands for it.
RECORDED_UNDER = {"tests-passing": "pytest"}
_MOST_LINES_SHOWN = 10


class Findings(NamedTuple):
    violations: list[Violation]
    notes: list[str]
    # How many violations are not reported, by the reason: `suppressed` or `baseline`.
    held_back: dict[str, int]


def screen(
    project: Project,
    found: Iterable[Violation],
    checks: Collection[str],
    overrides: Mapping[str, Options] = {},
    renamed: Mapping[str, str] = {},
    stale: Mapping[Key, int] = {},
) -> Findings:
    """`checks` are those that ran, and `renamed` gives the new paths of moved files.

    `stale` are the baseline's entries whose violations the base does not have.
    """
    violations = ordered(found)
    suppressed = 0
    if commented := project.mentioning(suppression_syntax.MARKER):
        from goalgate.engine.suppressions import suppress

        violations, suppressed = suppress(commented, violations, checks, UNWAIVABLE)
    violations = _with_severity_and_gates(project.policy, violations, overrides)
    baseline = _Baseline(project.policy.baseline, checks, renamed, stale)
    remaining = baseline.filter(violations)
    notes = []
    if fixed := baseline.unused():
        notes.append(f"{counted(fixed, 'baselined violation')} fixed; `goalgate baseline --prune` drops them")
    counts = {"suppressed": suppressed, "baseline": len(violations) - len(remaining)}
    return Findings(remaining, notes, {reason: count for reason, count in counts.items() if count > 0})


def _with_severity_and_gates(
    policy: Policy, violations: list[Violation], overrides: Mapping[str, Options]
) -> list[Violation]:
    checks = {violation.check for violation in violations}
    severities = {check: policy.options_for(check, overrides).get("severity") for check in checks}
    gates = {check: policy.gates_of(check) for check in checks}
    return [
        violation._replace(
            severity=Severity(severities[violation.check] or violation.severity), gates=gates[violation.check]
        )
        for violation in violations
    ]


class _Baseline:
    """The entries of the checks that ran. Each one excuses a single error."""

    def __init__(
        self, entries: Mapping[Key, int], checks: Collection[str], renamed: Mapping[str, str], stale: Mapping[Key, int]
    ) -> None:
        self._valid: Counter[Key] = Counter()
        self._stale: Counter[Key] = Counter()
        recorded_as = {RECORDED_UNDER.get(check, check) for check in checks if check not in UNWAIVABLE}
        for (check, path, symbol), count in entries.items():
            if check in recorded_as:
                stale_count = stale.get((check, path, symbol), 0)
                key = check, renamed.get(path, path), symbol
                self._valid[key] += count - stale_count
                self._stale[key] += stale_count

    def filter(self, violations: list[Violation]) -> list[Violation]:
        """The violations that no entry excuses. This uses the entries up."""
        remaining = []
        excused_lines: dict[Key, list[str]] = {}
        for violation in violations:
            key = RECORDED_UNDER.get(violation.check, violation.check), violation.path, violation.symbol
            if violation.severity == Severity.ERROR and self._valid.get(key):
                self._valid[key] -= 1
                excused_lines.setdefault(key, []).append(str(violation.line))
            elif key in excused_lines:
                lines = ", ".join(excused_lines[key][:_MOST_LINES_SHOWN])
                step = f"The baseline holds one like it at line {lines}; either may be the new one."
                remaining.append(_with_step(violation, step))
            elif self._stale.get(key):
                self._stale[key] -= 1
                step = "The baseline lists one like it, but that one was fixed before this change, so this one is new."
                remaining.append(_with_step(violation, step))
            else:
                remaining.append(violation)
        return remaining

    def unused(self) -> int:
        return self._valid.total() + self._stale.total()


def _with_step(violation: Violation, step: str) -> Violation:
    return violation._replace(remediation=(*violation.remediation, step))
