"""Whether a violation is about what a change edits."""

from collections.abc import Iterable

from goalgate.change.change import Change
from goalgate.core.violation import Severity, Violation


def without_old_warnings(change: Change, violations: Iterable[Violation]) -> list[Violation]:
    """For checks of the whole project: a warning stays only on a line that the base does not have."""
    edits = {edit.new_path: edit for edit in change.edits}
    old_lines: dict[str, set[str]] = {}
    kept = []
    for violation in violations:
        edit = edits.get(violation.path)
        if violation.severity is Severity.WARNING and edit is None:
            continue
        if violation.severity is Severity.WARNING and edit and edit.old_path:
            if edit.path not in old_lines:
                text = change.repository.read(edit.old_blob).decode(errors="replace")
                old_lines[edit.path] = {line.strip() for line in text.splitlines()}
            if violation.excerpt.strip() in old_lines[edit.path]:
                continue
        kept.append(violation)
    return kept
