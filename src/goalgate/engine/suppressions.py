"""A `# goalgate: ignore[check-id] reason` comment must give a reason, and must match a violation.

It covers its own line or, on a line by itself, the next line of code.
"""

import io
import re
import tokenize
from collections.abc import Collection, Sequence
from contextlib import suppress as ignoring
from typing import NamedTuple

from goalgate.checks.registry import CHECKS
from goalgate.config import suppression_syntax
from goalgate.core.errors import unknown
from goalgate.core.violation import Severity, Violation, ordered
from goalgate.source.module import Module

_ID = "suppressions"
_COMMENT = rf"#\s*{suppression_syntax.DIRECTIVE}([^#]*)"


class Suppression(NamedTuple):
    line: int
    covers: tuple[int, ...]
    checks: tuple[str, ...]
    reason: str


def suppressions_in(module: Module) -> list[Suppression]:
    return module.facts("suppressions", lambda: _read("\n".join(module.lines)))


def _read(text: str) -> list[Suppression]:
    found: list[Suppression] = []
    # Comments on lines of their own, which cover the next line of code.
    awaiting_code: list[Suppression] = []
    statement_start = 0
    with ignoring(tokenize.TokenError, SyntaxError):
        for token in tokenize.generate_tokens(io.StringIO(text).readline):
            line, _ = token.start
            if token.type == tokenize.COMMENT:
                comment = _parse(token.string, line)
                if comment and token.line.lstrip().startswith("#"):
                    awaiting_code.append(comment)
                elif comment:
                    found.append(comment._replace(covers=(line, statement_start)))
            elif token.type == tokenize.NEWLINE:
                statement_start = 0
            elif token.string.strip():
                statement_start = statement_start or line
                if awaiting_code:
                    found += [comment._replace(covers=(line,)) for comment in awaiting_code]
                    awaiting_code = []
    return found + awaiting_code


def _parse(comment: str, line: int) -> Suppression | None:
    match = re.search(_COMMENT, comment)
    if not match:
        return None
    checks, reason = match[1] or "", match[2]
    return Suppression(line, covers=(), checks=tuple(checks.replace(",", " ").split()), reason=reason.strip(" -:"))


def suppress(
    modules: Sequence[Module], violations: list[Violation], ran: Collection[str], unwaivable: Collection[str]
) -> tuple[list[Violation], int]:
    """The violations that remain, with any faults in the comments themselves, and how many were suppressed."""
    present = {(violation.path, violation.line, violation.check) for violation in violations}
    covered = set()
    faults = []
    for module in modules:
        known = [*CHECKS, *module.project.policy.rules]
        for comment in suppressions_in(module):
            if problem := _why_incomplete(comment):
                faults.append(_fault(module, comment, problem, Severity.ERROR))
                continue
            for check in comment.checks:
                hits = {(module.path, line, check) for line in comment.covers} & present
                if check in unwaivable:
                    faults.append(_fault(module, comment, f"{check} cannot be suppressed", Severity.ERROR))
                elif check not in known:
                    faults.append(_fault(module, comment, unknown("check", check, known), Severity.ERROR))
                elif hits:
                    covered |= hits
                elif check in ran:
                    faults.append(_fault(module, comment, f"this suppression of {check} is unused", Severity.WARNING))
    remaining = [each for each in violations if (each.path, each.line, each.check) not in covered]
    return ordered(remaining + faults), len(violations) - len(remaining)


def _why_incomplete(comment: Suppression) -> str | None:
    if not comment.checks:
        return "this suppression names no check"
    if not comment.reason:
        return "this suppression gives no reason"
    return None


def _fault(module: Module, comment: Suppression, message: str, severity: Severity) -> Violation:
    steps = ["Remove the comment, and fix any violation that it was written for."]
    if severity == Severity.ERROR:
        steps.append("A suppression that a person has agreed to reads `# goalgate: ignore[check-id] reason`.")
    return module.violation(comment.line, ",".join(comment.checks), message, steps, severity)._replace(check=_ID)
