"""A workflow's goals, nested as its nets are, with their gates and the current state."""

from collections.abc import Iterator

from goalgate.core.verdict import GoalView, Report
from goalgate.net.model import Goal, Transition, Workflow
from goalgate.reports.diagrams import model
from goalgate.reports.diagrams.model import BAR, BOX, ROUND, Diagram, Edge, Node
from goalgate.workflow.status import GoalStatus

_TONES: dict[str, str] = {
    GoalStatus.MET: model.GOOD,
    GoalStatus.ACTIVE: model.CURRENT,
    GoalStatus.STALE: model.DOUBTFUL,
    GoalStatus.FAILED: model.BAD,
    GoalStatus.NOT_APPLICABLE: model.IDLE,
}
_STATE_MARK = "● "


def net_diagram(workflow: Workflow, status: Report) -> Diagram:
    net = _Net(workflow, status)
    return Diagram("net", [net.node(workflow.goals[workflow.root])], list(net.edges.values()))


def _views(view: GoalView | None) -> Iterator[GoalView]:
    if view:
        yield view
        for child in view.children:
            yield from _views(child)


class _Net:
    def __init__(self, workflow: Workflow, status: Report) -> None:
        self.workflow, self.state = workflow, status.state or ()
        self.statuses = {view.name: view.status for view in _views(status.goals)}
        self.ids = {name: f"g{number}" for number, name in enumerate(workflow.goals)}
        self.edges: dict[tuple[str, str], Edge] = {}
        # By goal: the forks, joins and start of its sub-net; what guards it; and when it does not apply.
        self.junctions: dict[str, list[Node]] = {name: [] for name in workflow.goals}
        self.guards: dict[str, dict[str, None]] = {name: {} for name in workflow.goals}
        self.skips: dict[str, list[str]] = {name: [] for name in workflow.goals}

        # The hidden place at the head of each lane of a fork, and the goal that the lane leads to.
        self.lanes: dict[str, str] = {}
        for step in workflow.transitions:
            self.lanes.update({place: step.goal for place in step.inputs if "/after " in place})
        for number, group in enumerate(workflow.alternatives().values()):
            self._connect(group, f"t{number}")

    def node(self, goal: Goal) -> Node:
        is_current = goal.name in self.state
        status = self.statuses.get(goal.name, "")
        tone = _TONES.get(status, model.PLAIN)
        if goal.terminal == "failure":
            status = "failure state"
            tone = model.BAD if is_current else model.IDLE
        label = [_STATE_MARK + goal.name if is_current else goal.name]
        if detail := ", ".join(filter(None, [*self.guards[goal.name], status])):
            label.append(detail)
        label += self.skips[goal.name]
        inner = [self.node(self.workflow.goals[name]) for name in goal.children]
        shape = ROUND if goal.terminal and not inner else BOX
        # Junctions go after the first goal, since DOT draws an edge into a sub-net to its first node.
        return Node(self.ids[goal.name], label, tone, shape, [*inner[:1], *self.junctions[goal.name], *inner[1:]])

    def _targets(self, step: Transition) -> list[str]:
        return [self.lanes.get(place, step.goal) for place in step.outputs]

    def _connect(self, group: list[Transition], name: str) -> None:
        """Draw one group of alternatives. `name` begins the ids of its junctions."""
        default = group[-1]
        self._label_goals(group)
        owner = self.workflow.goals[default.goal].parent
        sources = [self.workflow.goals[place] for place in default.inputs if place in self.workflow.goals]
        is_lane = default.inputs[0] in self.lanes
        leaves_sub_net = bool(sources) and sources[0].parent != owner
        if is_lane or leaves_sub_net:
            # A lane is drawn as its fork's edge, and the way out of a sub-net as the box around it.
            return
        branches = [step for step in group if step is default or f"unless {step.when}" not in self.skips[step.goal]]
        has_choice = len(branches) > 1
        source = self._source_node(sources, owner, name, has_choice)
        for number, step in enumerate(branches):
            self._draw_branch(step, source, owner, f"{name}_{number}", has_choice)

    def _label_goals(self, group: list[Transition]) -> None:
        """Note what guards each goal. An alternative that only skips the goal becomes a line of its label."""
        default = group[-1]
        for step in group:
            self.guards[step.goal].update(dict.fromkeys(_guards_of(step)))
            if step.when and not step.is_guarded and self._targets(step) == self._targets(default) == [step.goal]:
                self.skips[step.goal].append(f"unless {step.when}")

    def _source_node(self, sources: list[Goal], owner: str, name: str, has_choice: bool) -> str:
        """The id of the node that the branches leave from; empty at the start of a net that does not branch there."""
        if not sources:
            return self._junction(owner, name, "start") if has_choice else ""
        if len(sources) == 1:
            return self.ids[sources[0].name]
        join = self._junction(owner, name, "join")
        for goal in sources:
            self._edge(self.ids[goal.name], join)
        return join

    def _draw_branch(self, step: Transition, source: str, owner: str, fork_name: str, has_choice: bool) -> None:
        label = ""
        if step.when:
            label = f"when {step.when}"
        elif has_choice:
            label = "otherwise"
        if len(step.outputs) > 1:
            fork = self._junction(owner, fork_name, "fork")
            self._edge(source, fork, label)
            source, label = fork, ""
        for target in self._targets(step):
            self._edge(source, self.ids[target], label)

    def _junction(self, owner: str, name: str, kind: str) -> str:
        self.junctions[owner].append(Node(name, [kind], shape=BAR))
        return name

    def _edge(self, source: str, target: str, label: str = "") -> None:
        if not source:
            return
        edge = self.edges.setdefault((source, target), Edge(source, target))
        if label:
            self.edges[source, target] = edge._replace(label=[*edge.label, label])


def _guards_of(step: Transition) -> list[str]:
    guards = [f"gate {gate}" for gate in step.gates]
    if step.command:
        guards.append("command")
    if step.approval:
        guards.append("approval")
    return guards
