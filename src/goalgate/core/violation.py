"""The one diagnostic type."""

from collections.abc import Iterable
from enum import StrEnum
from typing import NamedTuple


class Severity(StrEnum):
    ERROR = "error"
    WARNING = "warning"
    # A warning that is usually fine. It is shown only where its check is asked for by name, or given a severity.
    MINOR = "minor"
    # Only a config says this; no violation has it.
    OFF = "off"


# The check that the workflow itself makes on an edit; it is in no gate.
EDIT_ALLOWED = "edit-allowed"


# A check, a path and a symbol: what the baseline knows a violation by.
Key = tuple[str, str, str]


class Violation(NamedTuple):
    path: str
    line: int
    column: int
    # Names the offender. With `check` and `path` it is the baseline's key, so it holds no position or prose.
    symbol: str
    message: str
    remediation: tuple[str, ...]
    severity: Severity = Severity.ERROR
    excerpt: str = ""
    end_column: int = 0
    # Other files whose content makes this a violation; `validate-edit` on one of them reports it.
    causes: tuple[str, ...] = ()
    # Set by whatever runs the check.
    check: str = ""
    gates: tuple[str, ...] = ()

    @property
    def key(self) -> Key:
        return self.check, self.path, self.symbol


def errors(violations: Iterable[Violation]) -> list[Violation]:
    return [violation for violation in violations if violation.severity == Severity.ERROR]


def ordered(violations: Iterable[Violation]) -> list[Violation]:
    return sorted(set(violations), key=lambda v: (v.path, v.line, v.column, v.check, v))
