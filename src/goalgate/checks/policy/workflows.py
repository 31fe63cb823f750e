"""Workflows, compared by what a change must pass on its way to the root goal."""

from collections.abc import Collection, Iterator

from goalgate.checks.policy.config import looser_options, scripts
from goalgate.checks.policy.sides import Side, Sides
from goalgate.config.policy import Options, Policy
from goalgate.core.errors import CannotJudge
from goalgate.core.violation import Violation
from goalgate.net.model import Condition, Transition, Workflow
from goalgate.net.reading import read_workflow, workflow_names


def workflows(sides: Sides) -> Iterator[Violation]:
    old, new = sides.old, sides.new
    known = {name: found for name in {old.policy.workflow, *workflow_names(old.root)} if (found := _read(old, name))}
    if old.policy.workflow != new.policy.workflow and old.policy.workflow in known:
        chosen = read_workflow(new.root, new.policy.workflow, new.policy, (new.policy.config_file, 0))
        for how in _looser(sides, known[old.policy.workflow], chosen):
            message = f"the config moves from workflow {old.policy.workflow} to {chosen.name}, which {how}"
            yield sides.loosened(new.policy.config_file, "workflow", message, ("workflow",))
    for name, was in sorted(known.items()):
        for transition in was.transitions:
            yield from scripts(sides, transition.command, f"the goal {transition.goal}")
        if path := next((path for path in was.files if path in sides.edited), None):
            # A workflow that is gone can let nothing through, unless it is the one that every change falls back on.
            is_needed = name == new.policy.workflow
            now = read_workflow(new.root, name, new.policy) if is_needed else _read(new, name)
            for how in _looser(sides, was, now) if now else ():
                yield sides.loosened(path, f"workflows.{name}", f"workflow {name} {how}")
    # Any later spec may name a new workflow, so it must ask at least what all the old ones do.
    floors = [_required(was, old.policy, ()) for was in known.values()]
    for name in sorted(set(workflow_names(new.root)) - known.keys() - {new.policy.workflow}):
        if (now := _read(new, name)) and (lacking := set.intersection(*floors) - _required(now, new.policy, ())):
            path = next((path for path in now.files if path in sides.edited), now.files[0])
            message = f"the new workflow {name}, which any spec may choose, does without {', '.join(sorted(lacking))}"
            yield sides.loosened(path, f"workflows.{name}", message, step="Make it extend a workflow that has them.")


def _read(side: Side, name: str) -> Workflow | None:
    """None for a file that is not a sound workflow: it can judge no change."""
    try:
        return read_workflow(side.root, name, side.policy)
    except CannotJudge:
        return None


def _looser(sides: Sides, old: Workflow, new: Workflow) -> Iterator[str]:
    conditions = list(dict.fromkeys(t.when for workflow in (old, new) for t in workflow.transitions if t.when))
    for holding in ([], *([condition] for condition in conditions), conditions):
        if lost := _required(old, sides.old.policy, holding) - _required(new, sides.new.policy, holding):
            when = f" when {' and '.join(map(str, holding))}" if holding else ""
            yield f"no longer requires {', '.join(sorted(lost))}{when}"
            return
    if sections := [section for section in old.spec if section not in new.spec]:
        yield f"drops the spec's section {sections[0]}"
    if old.new_behaviour and not new.new_behaviour:
        yield "no longer takes a change to intend new behaviour"
    for name in (name for name in old.goals if name in new.goals):
        was, now = old.goals[name], new.goals[name]
        if now.budget > was.budget:
            yield f"allows {now.budget} retries at {name}, up from {was.budget}"
            return
        if was.edit is not None and (now.edit is None or not set(now.edit) <= set(was.edit)):
            yield f"allows more to be edited at {name}"
            return
    for name in (name for name in old.goals if name in new.goals):
        for check, options in new.goals[name].checks.items():
            configured = sides.old.policy.checks.get(check, {})
            before = {**configured, **old.goals[name].checks.get(check, {})}
            for _, how in looser_options(check, before, {**configured, **options}):
                yield f"loosens {check} at {name}: {how}"


def _required(workflow: Workflow, policy: Policy, holding: Collection[Condition]) -> set[str]:
    """The guards that no way to the root goal avoids, when just these conditions hold."""
    needs: dict[str, set[str]] = {}
    produced = {place for transition in workflow.transitions for place in transition.outputs}
    for inputs, alternatives in workflow.alternatives().items():
        taken = next((t for t in alternatives if t.when is None or t.when in holding), None)
        if taken and all(place in needs or place not in produced for place in inputs):
            guards = _guards(workflow, taken, policy).union(*(needs.get(place, ()) for place in inputs))
            for place in taken.outputs:
                needs[place] = needs.get(place, guards) & guards
    return needs.get(workflow.root, workflow.guards(policy))


def _guards(workflow: Workflow, transition: Transition, policy: Policy) -> set[str]:
    options: dict[str, Options] = {}
    for goal in workflow.lineage(transition.goal)[::-1]:
        options |= goal.checks
    checks = set()
    for check in policy.checks_of(transition.gates):
        # A check that a goal relaxes does not count as required there.
        configured = policy.checks.get(check, {})
        if not any(looser_options(check, configured, {**configured, **options.get(check, {})})):
            checks.add(check)
    command = {f"`{transition.command}`"} if transition.command else set()
    return checks | command | ({f"approval of {transition.goal}"} if transition.approval else set())
