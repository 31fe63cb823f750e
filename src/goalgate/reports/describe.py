"""A workflow in words, derived from its YAML: one goal, or the whole task that it sets an agent."""

from collections.abc import Iterable, Sequence

from goalgate.checks.check import Input
from goalgate.checks.registry import traits_of
from goalgate.config.policy import Policy
from goalgate.net.model import CONDITIONS, Goal, Transition, Workflow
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
    inside = f", inside {goal.parent}" if goal.parent else ""
    lines = [goal.aim, f"A goal of the workflow {workflow.name}{inside}."]
    if goal.terminal == "failure":
        lines.append("A fatal verdict, or running out of retries, leads here; a person goes on with `goalgate resume`.")
    lines += _section("It is made up of these goals:", goal.children)
    lines += _section("It is met when:", _requirements(entering, policy))
    shortcuts = [step for step in entering if step.when and not step.is_guarded]
    lines += _section("It does not apply when:", map(_condition, shortcuts))
    if goal.terminal != "failure":
        lines += ["", f"May be edited: {editable([goal])}.", f"Retries before a person must step in: {goal.budget}."]
    return "\n".join(lines) + "\n"


def peas(workflow: Workflow, policy: Policy) -> str:
    """The performance measure, environment, actuators and sensors of an agent that follows the workflow."""
    guarded = [step for step in workflow.transitions if step.is_guarded]
    goals = [workflow.goals[name] for name in dict.fromkeys(step.goal for step in guarded)]
    measures = [f"Reach {workflow.goals[workflow.root].aim}"]
    measures += [f"{goal.aim} (budget {goal.budget})" for goal in goals]
    lines = [f"The workflow {workflow.name}"]
    lines += _section("Performance measure", measures)
    lines += _section("Environment", _environment(workflow, guarded, policy))
    lines += _section("Actuators", _actuators(goals))
    lines += _section("Sensors", dict.fromkeys(_requirements(guarded, policy)))
    return "\n".join(lines) + "\n"


def _environment(workflow: Workflow, steps: Sequence[Transition], policy: Policy) -> list[str]:
    gates: list[str] = []
    for step in steps:
        gates += step.gates
    reads: set[Input] = set()
    tools = []
    for check in policy.checks_of(gates):
        traits = traits_of(check, policy, Store())
        reads.update(traits.reads)
        if traits.runs_tools:
            tools.append(check)
    inputs = ", ".join(words for kind, words in _INPUTS.items() if kind in reads)
    lines = [f"A git branch, seen whole: {inputs or 'its files'}"]
    if workflow.spec:
        lines.append(f"The spec's sections: {', '.join(workflow.spec)}")
    if tools:
        lines.append(f"The project's own Python environment, for {', '.join(tools)}")
    return lines + [f"A person, who approves {step.goal}" for step in steps if step.approval]


def _actuators(goals: Iterable[Goal]) -> list[str]:
    by_editable: dict[str, list[str]] = {}
    for goal in goals:
        by_editable.setdefault(editable([goal]), []).append(goal.name)
    return [f"Edit {what}, for {', '.join(names)}" for what, names in by_editable.items()]


def _requirements(steps: Iterable[Transition], policy: Policy) -> list[str]:
    lines: list[str] = []
    for step in steps:
        lines += guards_in_words(step, policy)
    return lines


def _condition(step: Transition) -> str:
    return CONDITIONS.get(str(step.when), f"the change has {step.when}")


def _section(title: str, items: Iterable[str]) -> list[str]:
    listed = [f"  - {item}" for item in items]
    return ["", title, *listed] if listed else []
