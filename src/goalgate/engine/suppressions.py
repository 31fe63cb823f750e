"""A `# goalgate: ignore[check-id] reason` comment gives its reason, and holds something back.

It covers its own line or, standing alone, the next line of code.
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
    standing_alone: list[int] = []
    statement_start = 0
    with ignoring(tokenize.TokenError, SyntaxError):
        for token in tokenize.generate_tokens(io.StringIO(text).readline):
            line = token.start[0]
            if token.type == tokenize.COMMENT:
                if match := re.search(_COMMENT, token.string):
                    checks = tuple((match[1] or "").replace(",", " ").split())
                    is_alone = token.line.lstrip().startswith("#")
                    standing_alone += [len(found)] * is_alone
                    found.append(
                        Suppression(line, () if is_alone else (line, statement_start), checks, match[2].strip(" -:"))
                    )
            elif token.type == tokenize.NEWLINE:
                statement_start = 0
            elif token.string.strip():
                statement_start = statement_start or line
                for index in standing_alone:
                    found[index] = found[index]._replace(covers=(line,))
                standing_alone = []
    return found


def suppress(
    modules: Sequence[Module], violations: list[Violation], ran: Collection[str], unwaivable: Collection[str]
) -> tuple[list[Violation], int]:
    """The violations that remain, with any faults in the comments themselves, and how many were held back."""
    present = {(violation.path, violation.line, violation.check) for violation in violations}
    covered = set()
    faults = []
    for module in modules:
        known = [*CHECKS, *module.project.policy.rules]
        for comment in suppressions_in(module):
            if not comment.checks or not comment.reason:
                problem = "this suppression gives no reason" if comment.checks else "this suppression names no check"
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
    remaining = [v for v in violations if (v.path, v.line, v.check) not in covered]
    return ordered(remaining + faults), len(violations) - len(remaining)


def _fault(module: Module, comment: Suppression, message: str, severity: Severity) -> Violation:
    steps = ["Remove the comment, and fix any violation that it was written for."]
    if severity == Severity.ERROR:
        steps.append("A suppression that a person has agreed to reads `# goalgate: ignore[check-id] reason`.")
    return module.violation(comment.line, ",".join(comment.checks), message, steps, severity)._replace(check=_ID)
