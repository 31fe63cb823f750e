"""Workflows, compared by what a change must pass on its way to the root goal."""

from collections.abc import Collection, Iterable, Iterator

from goalgate.checks.policy.gates import edited_scripts
from goalgate.checks.policy.options import looser_options
from goalgate.checks.policy.sides import Side, Sides
from goalgate.config.policy import Options, Policy
from goalgate.core.errors import CannotJudge
from goalgate.core.violation import Violation
from goalgate.net.model import Condition, Transition, Workflow
from goalgate.net.reading import read_workflow, workflow_names


def loosened_workflows(sides: Sides) -> Iterator[Violation]:
    old_workflows = {}
    for name in sorted({sides.old.policy.workflow, *workflow_names(sides.old.root)}):
        if workflow := _read(sides.old, name):
            old_workflows[name] = workflow
    yield from _looser_default(sides, old_workflows)
    for name, workflow in old_workflows.items():
        for transition in workflow.transitions:
            yield from edited_scripts(sides, transition.command, f"the goal {transition.goal}")
        yield from _edited_workflow(sides, name, workflow)
    yield from _added_workflows(sides, old_workflows)


def _looser_default(sides: Sides, old_workflows: dict[str, Workflow]) -> Iterator[Violation]:
    old, new = sides.old.policy, sides.new.policy
    if old.workflow == new.workflow or old.workflow not in old_workflows:
        return
    chosen = read_workflow(sides.new.root, new.workflow, new, (new.config_file, 0))
    for how in _looser(sides, old_workflows[old.workflow], chosen):
        message = f"the config moves from workflow {old.workflow} to {chosen.name}, which {how}"
        yield sides.violation(new.config_file, "workflow", message, ("workflow",))


def _edited_workflow(sides: Sides, name: str, old: Workflow) -> Iterator[Violation]:
    path = _edited_file(sides, old)
    if not path:
        return
    # A workflow that is gone can let nothing through, unless it is the one that every change falls back on.
    is_default = name == sides.new.policy.workflow
    new = read_workflow(sides.new.root, name, sides.new.policy) if is_default else _read(sides.new, name)
    if new:
        for how in _looser(sides, old, new):
            yield sides.violation(path, f"workflows.{name}", f"workflow {name} {how}")


def _added_workflows(sides: Sides, old_workflows: dict[str, Workflow]) -> Iterator[Violation]:
    """Any later spec may name a new workflow, so it must ask at least what all the old ones do."""
    old_requirements = [_required(workflow, sides.old.policy, ()) for workflow in old_workflows.values()]
    added = set(workflow_names(sides.new.root)) - old_workflows.keys() - {sides.new.policy.workflow}
    for name in sorted(added):
        workflow = _read(sides.new, name)
        if not workflow or not old_requirements:
            continue
        if lacking := set.intersection(*old_requirements) - _required(workflow, sides.new.policy, ()):
            path = _edited_file(sides, workflow) or workflow.files[0]
            message = f"the new workflow {name}, which any spec may choose, does without {', '.join(sorted(lacking))}"
            yield sides.violation(path, f"workflows.{name}", message, step="Make it extend a workflow that has them.")


def _edited_file(sides: Sides, workflow: Workflow) -> str | None:
    return next((path for path in workflow.files if path in sides.edited), None)


def _read(side: Side, name: str) -> Workflow | None:
    """None for a file that is not a valid workflow: it can judge no change."""
    try:
        return read_workflow(side.root, name, side.policy)
    except CannotJudge:
        return None


def _looser(sides: Sides, old: Workflow, new: Workflow) -> Iterator[str]:
    if lost := _lost_requirements(sides, old, new):
        yield lost
        return
    if sections := [section for section in old.spec if section not in new.spec]:
        yield f"drops the spec's section {sections[0]}"
    if old.new_behaviour and not new.new_behaviour:
        yield "no longer assumes that a change adds new behaviour"
    if limit := _looser_limit(old, new):
        yield limit
        return
    yield from _looser_check_options(sides, old, new)


def _lost_requirements(sides: Sides, old: Workflow, new: Workflow) -> str | None:
    """Compares the two with no condition true, with each one alone, and with all of them."""
    transitions = (*old.transitions, *new.transitions)
    conditions = list(dict.fromkeys(transition.when for transition in transitions if transition.when))
    each_alone = [[condition] for condition in conditions]
    for true_conditions in ([], *each_alone, conditions):
        lost = _required(old, sides.old.policy, true_conditions) - _required(new, sides.new.policy, true_conditions)
        if lost:
            when = f" when {' and '.join(map(str, true_conditions))}" if true_conditions else ""
            return f"no longer requires {', '.join(sorted(lost))}{when}"
    return None


def _shared_goals(old: Workflow, new: Workflow) -> list[str]:
    return [name for name in old.goals if name in new.goals]


def _looser_limit(old: Workflow, new: Workflow) -> str | None:
    for name in _shared_goals(old, new):
        was, now = old.goals[name], new.goals[name]
        if now.budget > was.budget:
            return f"allows {now.budget} retries at {name}, up from {was.budget}"
        if was.edit is not None and (now.edit is None or not set(now.edit) <= set(was.edit)):
            return f"allows more to be edited at {name}"
    return None


def _looser_check_options(sides: Sides, old: Workflow, new: Workflow) -> Iterator[str]:
    for name in _shared_goals(old, new):
        for check, options in new.goals[name].checks.items():
            configured = sides.old.policy.checks.get(check, {})
            before = {**configured, **old.goals[name].checks.get(check, {})}
            for _, how in looser_options(check, before, {**configured, **options}):
                yield f"loosens {check} at {name}: {how}"


def _required(workflow: Workflow, policy: Policy, true_conditions: Collection[Condition]) -> set[str]:
    """The checks, commands and approvals that no way to the root goal avoids, when just these conditions are true."""
    required_to_reach: dict[str, set[str]] = {}
    produced = {place for transition in workflow.transitions for place in transition.outputs}
    for inputs, alternatives in workflow.alternatives().items():
        taken = _first_applicable(alternatives, true_conditions)
        is_reachable = all(place in required_to_reach or place not in produced for place in inputs)
        if not taken or not is_reachable:
            continue
        required = _required_by(workflow, taken, policy)
        for place in inputs:
            required |= required_to_reach.get(place, set())
        for place in taken.outputs:
            # Where there are several ways to a place, only what they all require counts.
            required_to_reach[place] = required_to_reach.get(place, required) & required
    return required_to_reach.get(workflow.root, workflow.guards(policy))


def _first_applicable(alternatives: Iterable[Transition], true_conditions: Collection[Condition]) -> Transition | None:
    return next((each for each in alternatives if each.when is None or each.when in true_conditions), None)


def _required_by(workflow: Workflow, transition: Transition, policy: Policy) -> set[str]:
    options: dict[str, Options] = {}
    for goal in reversed(workflow.lineage(transition.goal)):
        options |= goal.checks
    required = set()
    for check in policy.checks_of(transition.gates):
        # A check that a goal relaxes does not count as required there.
        configured = policy.checks.get(check, {})
        if not any(looser_options(check, configured, {**configured, **options.get(check, {})})):
            required.add(check)
    if transition.command:
        required.add(f"`{transition.command}`")
    if transition.approval:
        required.add(f"approval of {transition.goal}")
    return required
