"""The silencing comments that a change adds."""

from collections.abc import Iterator

from goalgate.change.diff.before import project_before
from goalgate.checks.policy.sides import Sides
from goalgate.checks.policy.silencers import added_silencers, violation_for
from goalgate.core.violation import Violation


def silencing_comments(sides: Sides, adopting: bool) -> Iterator[Violation]:
    edits = sides.change.edits
    before, after = project_before(sides.change), sides.change.project
    old = [before.module(edit.old_path) for edit in edits if edit.old_path in before.files]
    new = [after.module(edit.new_path) for edit in edits if edit.new_path in after.files]
    for added in added_silencers(old, new, sides.moves.moved):
        if not (adopting and added.is_suppression):
            yield violation_for(added)
