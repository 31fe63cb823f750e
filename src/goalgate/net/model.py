"""A workflow as plain values: its goal tree, and its nets flattened into one Petri net.

A *place* is a goal, or a hidden point between goals. A *token* on a place says that the change has got that far; there
are several when branches are worked on side by side. A *transition* takes the tokens from its input places and puts
one on each output place, which is called *firing*. Its *guard* is what must pass first: gates, a command, an approval.
The *marking* is the set of places that hold a token.
"""

from collections.abc import Iterable, Mapping
from typing import NamedTuple

from goalgate.config.policy import Options, Policy

START = "start"
# What each built-in condition says when it holds.
CONDITIONS = {
    "no-behaviour-change": "the change alters no behaviour",
    "refactor": "the change is a refactor or a removal",
    "fix": "the change is a fix",
    "nothing-to-wire": "there is nothing to wire",
}
# Those that ask for the kind of the change.
KIND_CONDITIONS = ("no-behaviour-change", "refactor", "fix")
EDIT_KINDS = {
    "spec": "the spec",
    "docs": "the docs",
    "tests": "tests and .feature files",
    "structure": "types, ports, wiring, NotImplementedError skeletons and refactors",
    "source": "any production code",
}


class Goal(NamedTuple):
    # A sub-net that is used twice gives its goals the names `PARENT/NAME`.
    name: str
    about: str
    parent: str
    children: tuple[str, ...]
    # "success", "failure" or empty.
    terminal: str
    # Whether `state` names this goal when it holds a token.
    is_state: bool
    budget: int
    # Kinds from EDIT_KINDS, and path patterns; None allows any edit.
    edit: tuple[str, ...] | None
    checks: Mapping[str, Options]

    @property
    def aim(self) -> str:
        return f"{self.name}: {self.about.rstrip('.')}" if self.about else self.name


class Condition(NamedTuple):
    # A key of CONDITIONS, or "changed" or "unchanged" with paths.
    kind: str
    paths: tuple[str, ...] = ()

    def __str__(self) -> str:
        return " ".join((self.kind, *self.paths))


class Transition(NamedTuple):
    # Places: goals, and hidden ones such as `GOAL/start`. Transitions with the same inputs are alternatives.
    inputs: tuple[str, ...]
    outputs: tuple[str, ...]
    # The goal that is being worked on while this is enabled.
    goal: str
    gates: tuple[str, ...] = ()
    command: str = ""
    approval: bool = False
    # The paths on which the command and the approval depend.
    reads: tuple[str, ...] = ()
    when: Condition | None = None

    @property
    def id(self) -> str:
        path = f"{' + '.join(self.inputs)} > {' + '.join(self.outputs)}"
        return f"{path} when {self.when}" if self.when else path

    @property
    def is_guarded(self) -> bool:
        return bool(self.gates or self.command or self.approval)


# The alternatives that take each place's token.
Leaving = Mapping[str, list[Transition]]


class Workflow(NamedTuple):
    name: str
    root: str
    goals: Mapping[str, Goal]
    # Each comes after all that can feed it; of alternatives, the one with no condition comes last.
    transitions: tuple[Transition, ...]
    # The spec's sections, each with its prompt.
    spec: Mapping[str, str]
    new_behaviour: bool
    # The project's files that it was read from, or would be if they existed.
    files: tuple[str, ...]

    def alternatives(self) -> dict[tuple[str, ...], list[Transition]]:
        """The transitions, grouped by their inputs. At most one of each group fires."""
        groups: dict[tuple[str, ...], list[Transition]] = {}
        for transition in self.transitions:
            groups.setdefault(transition.inputs, []).append(transition)
        return groups

    def leaving(self) -> Leaving:
        found = {}
        for inputs, group in self.alternatives().items():
            found.update(dict.fromkeys(inputs, group))
        return found

    def guards(self, policy: Policy) -> set[str]:
        """Everything that may judge a change: check ids, commands, and `approval of GOAL`."""
        found: set[str] = set()
        for transition in self.transitions:
            found.update(policy.checks_of(transition.gates))
            if transition.command:
                found.add(transition.command)
            if transition.approval:
                found.add(f"approval of {transition.goal}")
        return found

    def lineage(self, goal: str) -> list[Goal]:
        """The goal, then each one that contains it."""
        found = []
        while goal in self.goals:
            found.append(self.goals[goal])
            goal = self.goals[goal].parent
        return found

    def failure_state(self, goal: str) -> str:
        """Where a fatal verdict on a goal leads: the failure state of the nearest net that has one."""
        for outer in self.lineage(goal):
            for name in (outer.name, *outer.children):
                if self.goals[name].terminal == "failure":
                    return name
        return "FAILED"

    def leading_to(self, places: Iterable[str]) -> set[str]:
        """The ids of the transitions that can feed these places, with their alternatives."""
        wanted = set(places)
        found: set[str] = set()
        for inputs, group in reversed(self.alternatives().items()):
            if any(not wanted.isdisjoint(transition.outputs) for transition in group):
                wanted.update(inputs)
                found.update(transition.id for transition in group)
        return found
