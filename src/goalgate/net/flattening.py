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


def flatten(name: str, file: Located, policy: Policy, files: tuple[str, ...]) -> Workflow:
    root = Located(*file.place)
    root.merge(file)
    root.setdefault("net", "main")
    flattener = _Flattener(file.get("nets", Located()), policy)
    flattener.count(root, ())
    for net in flattener.nets:
        if not flattener.uses[net] and flattener.nets.places[net][0] == file.place[0]:
            raise flattener.nets.error(net, f"no goal holds the net '{net}', so its goals are unreachable")
    top = file.get("goal", "DONE")
    flattener.add_goal(top, root, Goal("", "", "", (), "", True, DEFAULT_BUDGET, None, {}))
    flattener.add_net(top, root, START)
    transitions = tuple(flattener.transitions)
    return Workflow(
        name, top, flattener.goals, transitions, plain(file.get("spec", {})), file.get("new_behaviour", True), files
    )


class _Flattener:
    def __init__(self, nets: Located, policy: Policy) -> None:
        self.nets, self.policy = nets, policy
        self.goals: dict[str, Goal] = {}
        self.transitions: list[Transition] = []
        self.uses: Counter[str] = Counter()
        self.names: Counter[str] = Counter()
        self.hidden_below: set[str] = set()

    def count(self, owner: Located, enclosing: tuple[str, ...]) -> None:
        """See how often each net and goal name is used, refusing a net that could never be unfolded."""
        net = owner["net"]
        if net not in self.nets:
            raise owner.error("net", unknown("net", net, self.nets))
        if net in enclosing:
            raise owner.error("net", f"the net '{net}' contains itself: {' -> '.join((*enclosing, net))}")
        goals = self.nets[net].get("goals", {})
        self.uses[net] += 1
        self.names.update(list(goals))
        if self.names.total() > MAX_GOALS or len(enclosing) >= MAX_NESTING:
            limits = f"{MAX_GOALS} goals, nested {MAX_NESTING} deep"
            raise owner.error("net", f"the workflow is past the limit of {limits}")
        for goal in goals.values():
            if "net" in goal:
                self.count(goal, (*enclosing, net))

    def add_goal(self, name: str, written: Located, parent: Goal) -> None:
        if name in self.goals or name == START:
            raise written.error("", f"the name '{name}' is taken")
        written.require_patterns("edit")
        written.require_patterns("reads")
        for kind in written.get("edit", ()):
            if kind.isalpha() and kind not in EDIT_KINDS and (match := nearest(kind, EDIT_KINDS, 0.75)):
                raise written.error(
                    "edit", f"unknown kind of file '{kind}'; did you mean '{match}', or the path '/{kind}'?"
                )
        known_checks = [*self.policy.checks_of(self.policy.gates), *self.policy.rules]
        for check in written.get("checks", ()):
            if check not in known_checks:
                raise written["checks"].error(check, unknown("check", check, known_checks))
        is_hidden = parent.name in self.hidden_below
        if is_hidden or written.get("opaque"):
            self.hidden_below.add(name)
        self.goals[name] = Goal(
            name=name,
            about=written.get("about", ""),
            parent=parent.name,
            children=(),
            terminal=written.get("terminal", ""),
            is_state=not is_hidden and ("net" not in written or written.get("opaque", False)),
            budget=written.get("budget", parent.budget),
            edit=tuple(written["edit"]) if "edit" in written else parent.edit,
            checks={**parent.checks, **plain(written.get("checks", {}))},
        )

    def add_net(self, owner: str, written_owner: Located, start: str) -> None:
        net = self.nets[written_owner["net"]]
        goals = net.get("goals", Located(*net.place))
        names = {goal: goal if self.names[goal] == 1 else f"{owner}/{goal}" for goal in goals}
        for goal, written in goals.items():
            self.add_goal(names[goal], written, self.goals[owner])
        self.goals[owner] = self.goals[owner]._replace(children=tuple(names.values()))
        arcs = sound_order(net, [self.arc(written, goals) for written in net.get("transitions", ())])
        names[START] = start
        # A sub-net's transitions follow the last transition into its goal.
        last_into = {output: arc for arc in arcs for output in arc.outputs}
        defaults = {arc.inputs: arc.outputs for arc in arcs}
        for arc in arcs:
            self.add_arc(arc, goals, names, defaults[arc.inputs])
            for goal in arc.outputs:
                if last_into[goal] is arc and "net" in goals[goal]:
                    self.add_net(names[goal], goals[goal], f"{names[goal]}/start")
        for goal, written in goals.items():
            if written.get("terminal") == "success":
                self.transitions.append(self.guarded(Transition((names[goal],), (owner,), owner), written_owner))

    def arc(self, written: Located, goals: Located) -> Arc:
        for key in ("from", "to"):
            for goal in written.get(key, ()):
                if goal not in goals and (key, goal) != ("from", START):
                    raise written.error(key, unknown("goal", goal, goals))
        return Arc(tuple(sorted(set(written.get("from") or [START]))), tuple(dict.fromkeys(written["to"])), written)

    def add_arc(self, arc: Arc, goals: Located, names: dict[str, str], default: tuple[str, ...]) -> None:
        """`default` is where the token goes when no condition holds."""
        written = arc.written
        inputs = tuple(names[goal] for goal in arc.inputs)
        step = Transition(inputs, (), names[arc.outputs[0]], self.gate(written, "gate"), when=_condition(written))
        lanes = written["to"] if isinstance(written["to"], Located) else Located()
        if step.when and not step.gates and not lanes and len(default) == 1 and arc.outputs == default:
            # A second way into the same goal says that it does not apply, so its guards and sub-net are skipped.
            self.transitions.append(step._replace(outputs=(step.goal,)))
        elif len(arc.outputs) == 1 and not lanes:
            self.transitions.append(self.entering(step, goals[arc.outputs[0]]))
        else:
            places = tuple(
                f"{names[goal]}/after {' + '.join(inputs)} {step.when or ''}".strip() for goal in arc.outputs
            )
            self.transitions.append(step._replace(outputs=places))
            for goal, place in zip(arc.outputs, places, strict=True):
                lane = Transition((place,), (), names[goal], self.gate(lanes, goal))
                self.transitions.append(self.entering(lane, goals[goal]))

    def entering(self, step: Transition, goal: Located) -> Transition:
        if "net" in goal:
            return step._replace(outputs=(f"{step.goal}/start",))
        return self.guarded(step._replace(outputs=(step.goal,)), goal)

    def guarded(self, step: Transition, goal: Located) -> Transition:
        return step._replace(
            gates=step.gates + self.gate(goal, "gate"),
            command=goal.get("run", ""),
            approval=goal.get("approval", False),
            reads=tuple(goal.get("reads", ())),
        )

    def gate(self, written: Located, key: str) -> tuple[str, ...]:
        if key in written and written[key] not in self.policy.gates:
            raise written.error(key, unknown("gate", written[key], self.policy.gates))
        return (written[key],) if key in written else ()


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
