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
    touched = any(matches_path(path, condition.paths) for edit in change.edits for path in edit[:2] if path)
    if touched != (condition.kind == "changed"):
        return None
    return f"the change {'touches' if touched else 'does not touch'} {', '.join(condition.paths)}"
