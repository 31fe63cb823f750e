"""A workflow's goals, nested as its nets are, with their gates and the marking."""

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
_TOKEN = "● "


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
        self.workflow, self.tokens = workflow, status.state or ()
        self.statuses = {view.name: view.status for view in _views(status.goals)}
        self.ids = {name: f"g{number}" for number, name in enumerate(workflow.goals)}
        self.edges: dict[tuple[str, str], Edge] = {}
        # By goal: the forks, joins and start of its sub-net; what guards it; and when it does not apply.
        self.junctions: dict[str, list[Node]] = {name: [] for name in workflow.goals}
        self.guards: dict[str, dict[str, None]] = {name: {} for name in workflow.goals}
        self.skips: dict[str, list[str]] = {name: [] for name in workflow.goals}

        # The hidden place at the head of each lane of a fork, and the goal that the lane leads to.
        self.lanes = {place: step.goal for step in workflow.transitions for place in step.inputs if "/after " in place}
        for number, group in enumerate(workflow.alternatives().values()):
            self._connect(group, f"t{number}")

    def node(self, goal: Goal) -> Node:
        has_token, status = goal.name in self.tokens, self.statuses.get(goal.name, "")
        tone = _TONES.get(status, model.PLAIN)
        if goal.terminal == "failure":
            status, tone = "failure state", model.BAD if has_token else model.IDLE
        detail = ", ".join(filter(None, [*self.guards[goal.name], status]))
        label = [_TOKEN * has_token + goal.name, *filter(None, [detail]), *self.skips[goal.name]]
        inner = [self.node(self.workflow.goals[name]) for name in goal.children]
        shape = ROUND if goal.terminal and not inner else BOX
        return Node(self.ids[goal.name], label, tone, shape, [*inner[:1], *self.junctions[goal.name], *inner[1:]])

    def _targets(self, step: Transition) -> list[str]:
        return [self.lanes.get(place, step.goal) for place in step.outputs]

    def _connect(self, group: list[Transition], name: str) -> None:
        inputs, usual = group[0].inputs, group[-1]
        owner = self.workflow.goals[usual.goal].parent
        for step in group:
            guards = [f"gate {gate}" for gate in step.gates]
            guards += ["command"] * bool(step.command) + ["approval"] * step.approval
            self.guards[step.goal].update(dict.fromkeys(guards))
            if step.when and not step.is_guarded and self._targets(step) == self._targets(usual) == [step.goal]:
                self.skips[step.goal].append(f"unless {step.when}")
        branches = [step for step in group if step is usual or f"unless {step.when}" not in self.skips[step.goal]]
        goals = [self.workflow.goals[place] for place in inputs if place in self.workflow.goals]
        if inputs[0] in self.lanes or (goals and goals[0].parent != owner):
            # A lane is drawn as its fork's edge, and the way out of a sub-net as the box around it.
            return
        source = self.ids[inputs[0]] if goals else ""
        if len(goals) > 1 or (not goals and len(branches) > 1):
            source = self._junction(owner, name, "join" if goals else "start")
            for goal in goals:
                self._edge(self.ids[goal.name], source)
        for number, step in enumerate(branches):
            label, origin = f"when {step.when}" if step.when else "otherwise" * (len(branches) > 1), source
            if len(step.outputs) > 1:
                origin = self._junction(owner, f"{name}_{number}", "fork")
                self._edge(source, origin, label)
            for target in self._targets(step):
                self._edge(origin, self.ids[target], label * (origin == source))

    def _junction(self, owner: str, name: str, kind: str) -> str:
        self.junctions[owner].append(Node(name, [kind], shape=BAR))
        return name

    def _edge(self, source: str, target: str, label: str = "") -> None:
        if source:
            earlier = self.edges.get((source, target), Edge(source, target)).label
            self.edges[source, target] = Edge(source, target, [*earlier, *filter(None, [label])])
