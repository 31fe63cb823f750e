"""Turns a workflow's nested nets into one flat net, and its goals into a tree."""

from collections import Counter

from goalgate.config.policy import Policy
from goalgate.config.yaml_reader import Located, plain
from goalgate.core.errors import nearest, unknown
from goalgate.net.model import CONDITIONS, EDIT_KINDS, START, Condition, Goal, Transition, Workflow
from goalgate.net.soundness import Arc, sound_order

MAX_GOALS = 2000
MAX_NESTING = 100
DEFAULT_BUDGET = 5

# What the root goal inherits from.
_ABOVE_ROOT = Goal(
    name="", about="", parent="", children=(), terminal="", is_state=True, budget=DEFAULT_BUDGET, edit=None, checks={}
)


def flatten(name: str, file: Located, policy: Policy, files: tuple[str, ...]) -> Workflow:
    root = Located(*file.place)
    root.merge(file)
    root.setdefault("net", "main")
    flattener = _Flattener(file.get("nets", Located()), policy)
    flattener.count_uses(root, enclosing=())
    for net in flattener.nets:
        # A net that is inherited from another file may go unused.
        path, _ = flattener.nets.places[net]
        if net not in flattener.used_nets and path == file.path:
            raise flattener.nets.error(net, f"no goal uses the net '{net}', so its goals are unreachable")
    top = file.get("goal", "DONE")
    flattener.add_goal(top, root, _ABOVE_ROOT)
    flattener.add_net(top, root, START)
    return Workflow(
        name=name,
        root=top,
        goals=flattener.goals,
        transitions=tuple(flattener.transitions),
        spec=plain(file.get("spec", {})),
        new_behaviour=file.get("new_behaviour", True),
        files=files,
    )


class _Flattener:
    """A parameter named `written` is a goal or a transition as it stands in the YAML."""

    def __init__(self, nets: Located, policy: Policy) -> None:
        self.nets, self.policy = nets, policy
        self.goals: dict[str, Goal] = {}
        self.transitions: list[Transition] = []
        self.used_nets: set[str] = set()
        self.name_counts: Counter[str] = Counter()
        # The goals whose sub-goals are not reported as states: opaque ones, and all inside those.
        self.hidden_below: set[str] = set()

    def count_uses(self, owner: Located, enclosing: tuple[str, ...]) -> None:
        """See which nets are used, and how often each goal name is, refusing a net that could never be unfolded."""
        net = owner["net"]
        if net not in self.nets:
            raise owner.error("net", unknown("net", net, self.nets))
        if net in enclosing:
            raise owner.error("net", f"the net '{net}' contains itself: {' -> '.join((*enclosing, net))}")
        goals = self.nets[net].get("goals", {})
        self.used_nets.add(net)
        self.name_counts.update(list(goals))
        if self.name_counts.total() > MAX_GOALS or len(enclosing) >= MAX_NESTING:
            limits = f"{MAX_GOALS} goals, nested {MAX_NESTING} deep"
            raise owner.error("net", f"the workflow is past the limit of {limits}")
        for goal in goals.values():
            if "net" in goal:
                self.count_uses(goal, (*enclosing, net))

    def add_goal(self, name: str, written: Located, parent: Goal) -> None:
        if name in self.goals or name == START:
            raise written.error("", f"the name '{name}' is taken")
        self.validate_goal(written)
        is_hidden = parent.name in self.hidden_below
        if is_hidden or written.get("opaque"):
            self.hidden_below.add(name)
        # An ordinary goal with a sub-net is reported through its sub-goals.
        is_one_state = "net" not in written or written.get("opaque", False)
        self.goals[name] = Goal(
            name=name,
            about=written.get("about", ""),
            parent=parent.name,
            children=(),
            terminal=written.get("terminal", ""),
            is_state=is_one_state and not is_hidden,
            budget=written.get("budget", parent.budget),
            edit=tuple(written["edit"]) if "edit" in written else parent.edit,
            checks={**parent.checks, **plain(written.get("checks", {}))},
        )

    def validate_goal(self, written: Located) -> None:
        written.require_patterns("edit")
        written.require_patterns("reads")
        for kind in written.get("edit", ()):
            if kind.isalpha() and kind not in EDIT_KINDS and (match := nearest(kind, EDIT_KINDS, 0.75)):
                problem = f"unknown kind of file '{kind}'; did you mean '{match}', or the path '/{kind}'?"
                raise written.error("edit", problem)
        known_checks = [*self.policy.checks_of(self.policy.gates), *self.policy.rules]
        for check in written.get("checks", ()):
            if check not in known_checks:
                raise written["checks"].error(check, unknown("check", check, known_checks))

    def add_net(self, owner: str, written_owner: Located, start: str) -> None:
        """Add the goals and transitions of a goal's net, which begins at the place `start`."""
        net = self.nets[written_owner["net"]]
        goals = net.get("goals", Located(*net.place))
        names = self.add_sub_goals(owner, goals)
        names[START] = start
        arcs = sound_order(net, [_read_arc(written, goals) for written in net.get("transitions", ())])
        # Of the alternatives from the same inputs, the one with no condition comes last, and so is kept.
        defaults = {arc.inputs: arc.outputs for arc in arcs}
        last_into: dict[str, Arc] = {}
        for arc in arcs:
            last_into.update(dict.fromkeys(arc.outputs, arc))
        for arc in arcs:
            self.add_arc(arc, goals, names, defaults[arc.inputs])
            # A sub-net's transitions follow the last transition into its goal.
            for goal in arc.outputs:
                if last_into[goal] is arc and "net" in goals[goal]:
                    self.add_net(names[goal], goals[goal], f"{names[goal]}/start")
        for goal, written in goals.items():
            if written.get("terminal") == "success":
                finish = Transition(inputs=(names[goal],), outputs=(owner,), goal=owner)
                self.transitions.append(self.guarded(finish, written_owner))

    def add_sub_goals(self, owner: str, goals: Located) -> dict[str, str]:
        """Gives the name that each has in the flat net: `OWNER/NAME` where its own name is used more than once."""
        names = {}
        for goal, written in goals.items():
            names[goal] = goal if self.name_counts[goal] == 1 else f"{owner}/{goal}"
            self.add_goal(names[goal], written, self.goals[owner])
        self.goals[owner] = self.goals[owner]._replace(children=tuple(names.values()))
        return names

    def add_arc(self, arc: Arc, goals: Located, names: dict[str, str], default: tuple[str, ...]) -> None:
        """`default` is where the token goes when no condition holds."""
        first_output = arc.outputs[0]
        step = Transition(
            inputs=tuple(names[goal] for goal in arc.inputs),
            outputs=(),
            goal=names[first_output],
            gates=self.gate(arc.written, "gate"),
            when=_condition(arc.written),
        )
        # `to` may be a mapping, which gives each branch a gate of its own.
        branch_gates = arc.written["to"] if isinstance(arc.written["to"], Located) else Located()
        if branch_gates or len(arc.outputs) > 1:
            self.add_fork(step, arc.outputs, goals, names, branch_gates)
        elif step.when and not step.gates and arc.outputs == default:
            # A second way into the same goal says that it does not apply, so its guards and sub-net are skipped.
            self.transitions.append(step._replace(outputs=(step.goal,)))
        else:
            self.transitions.append(self.entering(step, goals[first_output]))

    def add_fork(
        self, step: Transition, outputs: tuple[str, ...], goals: Located, names: dict[str, str], branch_gates: Located
    ) -> None:
        """The step leads to a hidden place for each branch, so that each goal is then entered on its own."""
        origin = f"after {' + '.join(step.inputs)} {step.when or ''}"
        places = tuple(f"{names[goal]}/{origin}".strip() for goal in outputs)
        self.transitions.append(step._replace(outputs=places))
        for goal, place in zip(outputs, places, strict=True):
            branch = Transition(inputs=(place,), outputs=(), goal=names[goal], gates=self.gate(branch_gates, goal))
            self.transitions.append(self.entering(branch, goals[goal]))

    def entering(self, step: Transition, goal: Located) -> Transition:
        """The step, leading to its goal. A goal with a sub-net is entered at the start, and guarded at the end."""
        if "net" in goal:
            return step._replace(outputs=(f"{step.goal}/start",))
        return self.guarded(step._replace(outputs=(step.goal,)), goal)

    def guarded(self, step: Transition, goal: Located) -> Transition:
        """The step, with the goal's own gate, command and approval."""
        return step._replace(
            gates=step.gates + self.gate(goal, "gate"),
            command=goal.get("run", ""),
            approval=goal.get("approval", False),
            reads=tuple(goal.get("reads", ())),
        )

    def gate(self, written: Located, key: str) -> tuple[str, ...]:
        """The gate that a key names, if the key is there."""
        if key not in written:
            return ()
        if written[key] not in self.policy.gates:
            raise written.error(key, unknown("gate", written[key], self.policy.gates))
        return (written[key],)


def _read_arc(written: Located, goals: Located) -> Arc:
    for goal in written.get("from", ()):
        if goal not in goals and goal != START:
            raise written.error("from", unknown("goal", goal, goals))
    for goal in written["to"]:
        if goal not in goals:
            raise written.error("to", unknown("goal", goal, goals))
    inputs = sorted(set(written.get("from") or [START]))
    outputs = dict.fromkeys(written["to"])
    return Arc(tuple(inputs), tuple(outputs), written)


def _condition(written: Located) -> Condition | None:
    when = written.get("when")
    if when is None:
        return None
    if isinstance(when, str):
        if when not in CONDITIONS:
            raise written.error("when", unknown("condition", when, CONDITIONS))
        return Condition(when)
    if len(when) != 1:
        raise written.error("when", "give exactly one of 'changed' and 'unchanged'")
    [(kind, paths)] = when.items()
    when.require_patterns(kind)
    return Condition(kind, tuple(paths))
