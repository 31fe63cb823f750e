"""What the agent is told: short, in the order to act on, and ending with the next command."""

from collections.abc import Sequence

from goalgate.core.violation import EDIT_ALLOWED, Violation
from goalgate.reports.escaping import printable
from goalgate.reports.wording import label, place, steps

_SHOWN = 5
# Together these stay under the 10,000 characters at which Claude Code cuts a message.
_MAX_LINE, _MAX_BODY = 600, 7000
# Each of these hides or causes other violations, so it is fixed first.
_FIRST = (EDIT_ALLOWED, "parses", "imports-resolve", "dependency-direction", "domain-is-pure")


def message(headline: str, next_step: str, violations: Sequence[Violation] = ()) -> str:
    ranked = sorted(violations, key=lambda v: _FIRST.index(v.check) if v.check in _FIRST else len(_FIRST))
    entries: list[str] = []
    for violation in ranked[:_SHOWN]:
        entry = _entry(violation)
        if entries and sum(map(len, entries)) + len(entry) > _MAX_BODY:
            break
        entries.append(entry)
    rest = [f"... and {len(ranked) - len(entries)} more."] if len(ranked) > len(entries) else []
    return "\n".join([_line(f"goalgate: {headline}"), *entries, *rest, _line(f"Next: {next_step}")])


def _entry(violation: Violation) -> str:
    excerpt = [f"  > {violation.excerpt.strip()}"] if violation.excerpt.strip() else []
    remedy = [f"  {step}" for step in steps(violation)[:4]]
    return "\n".join(map(_line, [f"{place(violation)} [{label(violation)}] {violation.message}", *excerpt, *remedy]))


def _line(text: str) -> str:
    shown = printable(text[: _MAX_LINE + 1])
    return shown if len(shown) <= _MAX_LINE else shown[:_MAX_LINE] + "..."
