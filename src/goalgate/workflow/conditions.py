"""The conditions on which a net branches."""

from goalgate.change.change import Change
from goalgate.core.names import matches_path
from goalgate.net.model import CONDITIONS, Condition


def reason_if_holds(condition: Condition, change: Change) -> str | None:
    if condition.kind == "no-behaviour-change":
        if change.intent.new_behaviour:
            return None
        from goalgate.change.diff.behaviour import behaviour_changed

        return None if behaviour_changed(change) else CONDITIONS[condition.kind]
    if condition.kind == "nothing-to-wire":
        from goalgate.checks.architecture.container_specified import nothing_to_wire

        return nothing_to_wire(change)
    paths = [path for edit in change.edits for path in (edit.old_path, edit.new_path)]
    is_touched = any(matches_path(path, condition.paths) for path in paths if path)
    patterns = ", ".join(condition.paths)
    if condition.kind == "changed":
        return f"the change touches {patterns}" if is_touched else None
    return None if is_touched else f"the change does not touch {patterns}"
