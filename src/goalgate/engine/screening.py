"""Applies the policy to what checks found: severities, suppressions and the baseline."""

from collections import Counter
from collections.abc import Collection, Iterable, Mapping

from goalgate.config import suppression_syntax
from goalgate.config.policy import Options
from goalgate.core.names import counted
from goalgate.core.violation import Key, Severity, Violation, ordered
from goalgate.source.project import Project

# Neither a comment nor the baseline can hold these back: they would hide other faults, or excuse themselves.
UNWAIVABLE = ("parses", "suppressions", "policy-not-weakened", "tests-not-weakened", "edit-allowed")
# Both checks report a failing test, and one entry stands for it.
RECORDED_UNDER = {"tests-passing": "pytest"}


def screen(
    project: Project,
    found: Iterable[Violation],
    checks: Collection[str],
    overrides: Mapping[str, Options] = {},
    renamed: Mapping[str, str] = {},
    stale: Mapping[Key, int] = {},
) -> tuple[list[Violation], list[str], dict[str, int]]:
    """What remains, notes, and how many were held back. `checks` ran; `renamed` gives files' new paths.

    `stale` are the baseline's entries whose violations the base does not have.
    """
    policy = project.policy
    violations = ordered(found)
    held_back: Counter[str] = Counter()
    if commented := project.mentioning(suppression_syntax.MARKER):
        from goalgate.engine.suppressions import suppress

        violations, held_back["suppressed"] = suppress(commented, violations, checks, UNWAIVABLE)
    labels = {}
    for check in {violation.check for violation in violations}:
        labels[check] = policy.options_for(check, overrides).get("severity"), policy.gates_of(check)
    allowance: Counter[Key] = Counter()
    lapsed: Counter[Key] = Counter()
    recorded_as = {RECORDED_UNDER.get(check, check) for check in checks if check not in UNWAIVABLE}
    for (check, path, symbol), count in policy.baseline.items():
        if check in recorded_as:
            unreal = stale.get((check, path, symbol), 0)
            allowance[check, renamed.get(path, path), symbol] += count - unreal
            lapsed[check, renamed.get(path, path), symbol] += unreal
    remaining = []
    held_lines: dict[Key, list[str]] = {}
    for violation in violations:
        severity, gates = labels[violation.check]
        violation = violation._replace(severity=Severity(severity or violation.severity), gates=gates)
        key = RECORDED_UNDER.get(violation.check, violation.check), violation.path, violation.symbol
        if violation.severity == Severity.ERROR and allowance.get(key):
            allowance[key] -= 1
            held_back["baseline"] += 1
            held_lines.setdefault(key, []).append(str(violation.line))
        elif twins := held_lines.get(key):
            step = f"The baseline holds one like it at line {', '.join(twins[:10])}; either may be the new one."
            remaining.append(violation._replace(remediation=(*violation.remediation, step)))
        elif lapsed.get(key):
            lapsed[key] -= 1
            step = "The baseline lists one like it, but that one was fixed before this change, so this one is new."
            remaining.append(violation._replace(remediation=(*violation.remediation, step)))
        else:
            remaining.append(violation)
    fixed = allowance.total() + lapsed.total()
    notes = [f"{counted(fixed, 'baselined violation')} fixed; `goalgate baseline --prune` drops them"] if fixed else []
    return remaining, notes, dict(+held_back)
