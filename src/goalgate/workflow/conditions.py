"""The conditions on which a net branches."""

from goalgate.change.change import Change
from goalgate.core.names import matches_path
from goalgate.net.model import CONDITIONS, KIND_CONDITIONS, Condition, Workflow

_KIND_NOTE = "kind of change"


def reason_if_holds(condition: Condition, change: Change) -> str | None:
    if condition.kind in KIND_CONDITIONS:
        return CONDITIONS[condition.kind] if _is_of_kind(condition.kind, change) else None
    if condition.kind == "nothing-to-wire":
        from goalgate.checks.architecture.container_specified import nothing_to_wire

        return nothing_to_wire(change)
    paths = [path for edit in change.edits for path in (edit.old_path, edit.new_path)]
    is_touched = any(matches_path(path, condition.paths) for path in paths if path)
    patterns = ", ".join(condition.paths)
    if condition.kind == "changed":
        return f"the change touches {patterns}" if is_touched else None
    return None if is_touched else f"the change does not touch {patterns}"


def _is_of_kind(condition: str, change: Change) -> bool:
    from goalgate.change.diff.behaviour import behaviour_changed
    from goalgate.change.kind import Kind, kind_of

    if condition == "fix":
        return kind_of(change).kind is Kind.FIX
    if condition == "refactor":
        return kind_of(change).kind in (Kind.REFACTOR, Kind.REMOVAL)
    if behaviour_changed(change):
        return False
    # A change in progress may have its failing test and none of its code yet.
    return not change.intent.new_behaviour or kind_of(change).kind in (Kind.NO_CHANGE, Kind.REMOVAL)


def note_on_kind(workflow: Workflow, change: Change, may_run_tests: bool) -> list[str]:
    """Nothing for a workflow that treats every kind alike. The note is kept, so that asking again costs nothing."""
    if not any(step.when and step.when.kind in KIND_CONDITIONS for step in workflow.transitions):
        return []
    stamp = change.base, change.tree, change.intent.new_behaviour
    kept: tuple[object, str] | None = change.store.get(_KIND_NOTE)
    if kept and kept[0] == stamp:
        return [kept[1]]
    from goalgate.change.kind import kind_of, kind_without_running

    found = kind_of(change) if may_run_tests or change.knows("kind") else kind_without_running(change)
    if found is None:
        return ["kind of change: not known until `goalgate advance` has run the changed tests on the base"]
    change.store.put(_KIND_NOTE, (stamp, str(found)))
    return [str(found)]
