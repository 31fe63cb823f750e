"""What the agent is told: short, in the order to act on, and ending with the next command."""

from collections.abc import Sequence

from goalgate.core.violation import EDIT_ALLOWED, Violation
from goalgate.reports.escaping import printable
from goalgate.reports.wording import label, place, steps

_MAX_VIOLATIONS = 5
_MAX_STEPS = 4
# Together these stay under the 10,000 characters at which Claude Code cuts a message.
_MAX_LINE = 600
_MAX_BODY = 7000
# Each of these hides or causes other violations, so it is fixed first.
_FIRST = (EDIT_ALLOWED, "parses", "imports-resolve", "dependency-direction", "domain-is-pure")


def message(headline: str, next_step: str, violations: Sequence[Violation] = ()) -> str:
    entries: list[str] = []
    for violation in sorted(violations, key=_priority)[:_MAX_VIOLATIONS]:
        entry = _entry(violation)
        if entries and sum(map(len, entries)) + len(entry) > _MAX_BODY:
            break
        entries.append(entry)
    if omitted := len(violations) - len(entries):
        entries.append(f"... and {omitted} more.")
    return "\n".join([_line(f"goalgate: {headline}"), *entries, _line(f"Next: {next_step}")])


def _priority(violation: Violation) -> int:
    return _FIRST.index(violation.check) if violation.check in _FIRST else len(_FIRST)


def _entry(violation: Violation) -> str:
    lines = [f"{place(violation)} [{label(violation)}] {violation.message}"]
    if excerpt := violation.excerpt.strip():
        lines.append(f"  > {excerpt}")
    lines += [f"  {step}" for step in steps(violation)[:_MAX_STEPS]]
    return "\n".join(map(_line, lines))


def _line(text: str) -> str:
    shown = printable(text[: _MAX_LINE + 1])
    return shown if len(shown) <= _MAX_LINE else shown[:_MAX_LINE] + "..."
