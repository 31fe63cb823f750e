"""Proves that a net always ends, with one token, on a terminal goal, and can reach every goal."""

from bisect import insort
from collections import Counter
from collections.abc import Iterator
from graphlib import CycleError, TopologicalSorter
from typing import NamedTuple

from goalgate.config.yaml_reader import Located
from goalgate.net.model import START

MAX_MARKINGS = 20_000


class Arc(NamedTuple):
    """A transition as it was written in one net."""

    inputs: tuple[str, ...]
    outputs: tuple[str, ...]
    written: Located


def sound_order(net: Located, arcs: list[Arc]) -> list[Arc]:
    """The transitions of a sound net, each after those that can feed it."""
    goals = net.get("goals", Located(*net.place))
    groups: dict[tuple[str, ...], list[Arc]] = {}
    for arc in arcs:
        groups.setdefault(arc.inputs, []).append(arc)
    _check_shape(net, goals, groups)
    ordered = _order(groups)
    _explore(goals, ordered)
    return [arc for group in ordered for arc in group]


def _check_shape(net: Located, goals: Located, groups: dict[tuple[str, ...], list[Arc]]) -> None:
    if not any(goal.get("terminal") == "success" for goal in goals.values()):
        raise net.error("goals", "this net never ends: mark its last goal with `terminal: success`")
    taken: dict[str, tuple[str, ...]] = {}
    for inputs, group in groups.items():
        group.sort(key=lambda arc: "when" not in arc.written)
        last = group[-1].written
        if "when" in last:
            raise last.error("when", f"a dead end: add a transition from {_list(inputs)} for when no condition holds")
        if len(group) > 1 and "when" not in group[-2].written:
            problem = f"a second transition from {_list(inputs)} needs a `when`; for a fork, write `to: [A, B]`"
            raise last.error("from", problem)
        for goal in inputs:
            if taken.setdefault(goal, inputs) != inputs:
                raise last.error("from", f"two transitions with different inputs compete for the token of {goal}")
            if goal != START and "terminal" in goals[goal]:
                raise last.error("from", f"{goal} is terminal, so no transition can leave it")
        for arc in group:
            if not arc.outputs:
                raise arc.written.error("to", "a dead end: this transition leads to no goal")
    entered = {goal for group in groups.values() for arc in group for goal in arc.outputs}
    for name, goal in goals.items():
        if name not in entered and goal.get("terminal") != "failure":
            raise goals.error(name, f"{name} is unreachable: no transition leads to it")
        if name not in taken and "terminal" not in goal:
            raise goals.error(name, f"{name} is a dead end: no transition leaves it, and it is not terminal")


def _order(groups: dict[tuple[str, ...], list[Arc]]) -> list[list[Arc]]:
    leaving = {goal: inputs for inputs in groups for goal in inputs}
    sorter: TopologicalSorter[tuple[str, ...]] = TopologicalSorter(dict.fromkeys(groups, ()))
    for inputs, group in groups.items():
        for following in (leaving[goal] for arc in group for goal in arc.outputs if goal in leaving):
            sorter.add(following, inputs)
    try:
        return [groups[inputs] for inputs in sorter.static_order()]
    except CycleError as error:
        loop = " -> ".join(map(_list, error.args[1]))
        problem = f"the net loops ({loop}); a goal is retried until it holds, so it needs no way back"
        raise groups[error.args[1][-2]][0].written.error("to", problem) from None


def _depth_first(ordered: list[list[Arc]]) -> Iterator[list[Arc]]:
    """Finishing the newest branch first lets its alternatives merge again before another branch multiplies them."""
    leaving = {goal: number for number, group in enumerate(ordered) for goal in group[0].inputs}
    fed = [[leaving[goal] for arc in group for goal in arc.outputs if goal in leaving] for group in ordered]
    unfed = Counter(number for numbers in fed for number in numbers)
    ready = [number for number in range(len(ordered)) if not unfed[number]]
    while ready:
        yield ordered[number := ready.pop()]
        for following in fed[number]:
            unfed[following] -= 1
            if not unfed[following]:
                insort(ready, following)


def _explore(goals: Located, ordered: list[list[Arc]]) -> None:
    """Play every choice. Concurrent steps commute, so one order of them stands for all."""
    markings = [frozenset([START])]
    for group in _depth_first(ordered):
        inputs, written = frozenset(group[0].inputs), group[0].written
        if not any(inputs <= marking for marking in markings):
            raise written.error(
                "from", f"this join can never fire: {_list(group[0].inputs)} never hold tokens together"
            )
        following = set()
        for marking in markings:
            if not inputs.isdisjoint(marking) and not inputs <= marking:
                lacking = _list(tuple(sorted(inputs - marking)))
                raise written.error("from", f"this join can wait for ever: on one branch {lacking} gets no token")
            for arc in group if inputs <= marking else ():
                if twice := (marking - inputs).intersection(arc.outputs):
                    raise arc.written.error(
                        "to", f"{min(twice)} gets two tokens; join the branches with `from: [A, B]`"
                    )
                if not any(goals[goal].get("terminal") == "failure" for goal in arc.outputs):
                    following.add(marking - inputs | frozenset(arc.outputs))
            following.update([marking] * inputs.isdisjoint(marking))
        if len(markings := list(following)) > MAX_MARKINGS:
            raise written.error("from", f"this net is past the limit of {MAX_MARKINGS:,} combinations of branches")
    if not markings:
        raise goals.error("", "every path through this net ends in failure")
    for marking in sorted(markings, key=sorted):
        if len(marking) > 1:
            raise goals.error(
                max(marking), f"the net ends with tokens on {_list(tuple(sorted(marking)))}; join them first"
            )


def _list(goals: tuple[str, ...]) -> str:
    return " and ".join(goals)
