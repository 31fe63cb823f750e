"""Violations in files that are not Python."""

from collections.abc import Iterable, Sequence

from goalgate.config.policy import yaml_files
from goalgate.core.files import read_bytes
from goalgate.core.violation import Severity, Violation
from goalgate.source.project import Project


def in_text(
    path: str,
    lines: Sequence[str],
    line: int,
    symbol: str,
    message: str,
    remediation: Iterable[str],
    severity: Severity = Severity.ERROR,
    marked: str = "",
) -> Violation:
    """A violation on a line, pointing at `marked` if the line holds it."""
    text = lines[line - 1].rstrip() if 0 < line <= len(lines) else ""
    shown = marked if marked and marked in text else text.lstrip()
    column = text.find(shown) + 1
    return Violation(
        path,
        line,
        column,
        symbol,
        message,
        tuple(remediation),
        severity,
        excerpt=text[:500],
        end_column=column + len(shown),
    )


def line_holding(lines: Sequence[str], *texts: str) -> int:
    """The first line with the first of these texts that occurs at all."""
    for text in texts:
        for number, line in enumerate(lines, 1):
            if text in line:
                return number
    return 1


def in_policy(project: Project, written: str, symbol: str, message: str, remediation: Iterable[str]) -> Violation:
    """A violation of the whole project, placed at the line of YAML that asks for the check."""
    root, config_file = project.root, project.policy.config_file
    for path in (*yaml_files(root, "gates"), *yaml_files(root, "workflows")):
        lines = (read_bytes(f"{root}/{path}") or b"").decode("utf-8-sig", "replace").splitlines()
        if any(written in line for line in lines):
            return in_text(path, lines, line_holding(lines, written), symbol, message, remediation)
    return in_text(config_file, [], 1, symbol, message, remediation)
