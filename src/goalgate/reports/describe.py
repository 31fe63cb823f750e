"""A workflow in words, derived from its YAML: one goal, or the whole task that it sets an agent."""

from collections.abc import Iterable

from goalgate.checks.check import Input
from goalgate.checks.registry import traits_of
from goalgate.config.policy import Policy
from goalgate.net.model import CONDITIONS, Transition, Workflow
from goalgate.source.cache.store import Store
from goalgate.workflow.goal_wording import editable, guards_in_words

_INPUTS = {
    Input.PYTHON: "the Python files",
    Input.CODE: "every file but prose",
    Input.SPEC: "the spec",
    Input.DOCS: "the docs",
}


def describe_goal(workflow: Workflow, name: str, policy: Policy) -> str:
    goal = workflow.goals[name]
    entering = [transition for transition in workflow.transitions if transition.goal == name]
    lines = [goal.aim, f"A goal of the workflow {workflow.name}" + (f", inside {goal.parent}." if goal.parent else ".")]
    if goal.terminal == "failure":
        lines.append("A fatal verdict or a spent budget leads here; a person goes on with `goalgate resume`.")
    lines += _section("Met when its sub-net ends:", goal.children)
    lines += _section("It is met when:", (line for step in entering for line in guards_in_words(step, policy)))
    lines += _section("It does not apply when:", map(_condition, (s for s in entering if s.when and not s.is_guarded)))
    if goal.terminal != "failure":
        lines += ["", f"May be edited: {editable([goal])}.", f"Retries before a person must step in: {goal.budget}."]
    return "\n".join(lines) + "\n"


def peas(workflow: Workflow, policy: Policy) -> str:
    """The performance measure, environment, actuators and sensors of an agent that follows the workflow."""
    guarded = [step for step in workflow.transitions if step.is_guarded]
    goals = [workflow.goals[name] for name in dict.fromkeys(step.goal for step in guarded)]
    checks = policy.checks_of(gate for step in guarded for gate in step.gates)
    reads = {kind for check in checks for kind in traits_of(check, policy, Store()).reads}
    tools = [check for check in checks if traits_of(check, policy, Store()).runs_tools]
    environment = [
        "A git branch, seen whole: " + (", ".join(_INPUTS[kind] for kind in _INPUTS if kind in reads) or "its files"),
        *([f"The spec's sections: {', '.join(workflow.spec)}"] if workflow.spec else []),
        *([f"The project's own Python environment, for {', '.join(tools)}"] if tools else []),
        *(f"A person, who approves {step.goal}" for step in guarded if step.approval),
    ]
    by_edit: dict[str, list[str]] = {}
    for goal in goals:
        by_edit.setdefault(editable([goal]), []).append(goal.name)
    lines = [f"The workflow {workflow.name}"]
    lines += _section(
        "Performance measure",
        [f"Reach {workflow.goals[workflow.root].aim}", *(f"{goal.aim} (budget {goal.budget})" for goal in goals)],
    )
    lines += _section("Environment", environment)
    lines += _section("Actuators", (f"Edit {what}, for {', '.join(names)}" for what, names in by_edit.items()))
    lines += _section("Sensors", dict.fromkeys(line for step in guarded for line in guards_in_words(step, policy)))
    return "\n".join(lines) + "\n"


def _condition(step: Transition) -> str:
    return CONDITIONS.get(str(step.when), f"the change has {step.when}")


def _section(title: str, items: Iterable[str]) -> list[str]:
    listed = [f"  - {item}" for item in items]
    return ["", title, *listed] if listed else []
