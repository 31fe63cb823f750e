"""Proves that a net always ends, with one token, on a terminal goal, and can reach every goal."""

from bisect import insort
from collections import Counter
from collections.abc import Iterable, Iterator
from graphlib import CycleError, TopologicalSorter
from itertools import chain
from typing import NamedTuple

from goalgate.config.yaml_reader import Located
from goalgate.net.model import START

MAX_MARKINGS = 20_000


class Arc(NamedTuple):
    """A transition as it was written in one net."""

    inputs: tuple[str, ...]
    outputs: tuple[str, ...]
    written: Located


# The transitions that have the same inputs, and so are alternatives, by those inputs.
_Groups = dict[tuple[str, ...], list[Arc]]
# The goals that hold a token.
_Marking = frozenset[str]


def sound_order(net: Located, arcs: list[Arc]) -> list[Arc]:
    """The transitions of a sound net, each after those that can feed it."""
    goals = net.get("goals", Located(*net.place))
    if not any(goal.get("terminal") == "success" for goal in goals.values()):
        raise net.error("goals", "this net never ends: mark its last goal with `terminal: success`")
    groups: _Groups = {}
    for arc in arcs:
        groups.setdefault(arc.inputs, []).append(arc)
    # The alternative with no condition goes last in its group.
    for group in groups.values():
        group.sort(key=lambda arc: "when" not in arc.written)
    _check_transitions(goals, groups)
    _check_goals(goals, arcs)
    ordered = _order(groups)
    _explore(goals, ordered)
    return list(chain.from_iterable(ordered))


def _check_transitions(goals: Located, groups: _Groups) -> None:
    left: set[str] = set()
    for inputs, group in groups.items():
        _require_one_default(inputs, group)
        default = group[-1].written
        for goal in inputs:
            if goal in left:
                problem = f"{goal} is in two different `from` lists; all transitions that leave it need the same one"
                raise default.error("from", problem)
            left.add(goal)
            if goal != START and "terminal" in goals[goal]:
                raise default.error("from", f"{goal} is terminal, so no transition can leave it")
        for arc in group:
            if not arc.outputs:
                raise arc.written.error("to", "a dead end: this transition leads to no goal")


def _require_one_default(inputs: tuple[str, ...], group: list[Arc]) -> None:
    last = group[-1].written
    defaults = [arc for arc in group if "when" not in arc.written]
    if not defaults:
        raise last.error("when", f"a dead end: add a transition from {_list(inputs)} for when no condition holds")
    if len(defaults) > 1:
        problem = f"a second transition from {_list(inputs)} needs a `when`; to take both, write `to: [A, B]`"
        raise last.error("from", problem)


def _check_goals(goals: Located, arcs: list[Arc]) -> None:
    entered: set[str] = set()
    left: set[str] = set()
    for arc in arcs:
        entered.update(arc.outputs)
        left.update(arc.inputs)
    for name, goal in goals.items():
        if name not in entered and goal.get("terminal") != "failure":
            raise goals.error(name, f"{name} is unreachable: no transition leads to it")
        if name not in left and "terminal" not in goal:
            raise goals.error(name, f"{name} is a dead end: no transition leaves it, and it is not terminal")


def _successors(groups: list[list[Arc]]) -> list[list[int]]:
    """For each group, the indexes of the groups that it feeds: one for each output that leads there."""
    leaving: dict[str, int] = {}
    for index, group in enumerate(groups):
        leaving.update(dict.fromkeys(group[0].inputs, index))
    successors = []
    for group in groups:
        outputs = chain.from_iterable(arc.outputs for arc in group)
        successors.append([leaving[goal] for goal in outputs if goal in leaving])
    return successors


def _order(groups: _Groups) -> list[list[Arc]]:
    """Each group after those that feed it."""
    unordered = list(groups.values())
    sorter: TopologicalSorter[int] = TopologicalSorter(dict.fromkeys(range(len(unordered)), ()))
    for index, successors in enumerate(_successors(unordered)):
        for successor in successors:
            sorter.add(successor, index)
    try:
        return [unordered[index] for index in sorter.static_order()]
    except CycleError as error:
        # The cycle ends with the group that it began with, so the one before that leads back.
        cycle: list[Arc] = [unordered[index][0] for index in error.args[1]]
        loop = " -> ".join(_list(arc.inputs) for arc in cycle)
        problem = f"the net loops ({loop}); a goal is retried until it is reached, so it needs no way back"
        raise cycle[-2].written.error("to", problem) from None


def _depth_first(ordered: list[list[Arc]]) -> Iterator[list[Arc]]:
    """Finishing the newest branch first lets its alternatives merge again before another branch multiplies them."""
    successors = _successors(ordered)
    feeders_left = Counter(chain.from_iterable(successors))
    ready = [index for index in range(len(ordered)) if not feeders_left[index]]
    while ready:
        index = ready.pop()
        yield ordered[index]
        for successor in successors[index]:
            feeders_left[successor] -= 1
            if not feeders_left[successor]:
                insort(ready, successor)


def _explore(goals: Located, ordered: list[list[Arc]]) -> None:
    """Play every choice. Concurrent steps commute, so one order of them stands for all."""
    markings = {frozenset([START])}
    for group in _depth_first(ordered):
        markings = _markings_after(group, markings, goals)
        if len(markings) > MAX_MARKINGS:
            problem = f"this net is past the limit of {MAX_MARKINGS:,} combinations of branches"
            raise group[0].written.error("from", problem)
    if not markings:
        raise goals.error("", "every path through this net ends in failure")
    for marking in sorted(markings, key=sorted):
        if len(marking) > 1:
            problem = f"the net ends with separate branches at {_list(sorted(marking))}; join them first"
            raise goals.error(max(marking), problem)


def _markings_after(group: list[Arc], markings: set[_Marking], goals: Located) -> set[_Marking]:
    """Every marking that there can be once these alternatives have had their turn. Paths that fail are dropped."""
    inputs = frozenset(group[0].inputs)
    written = group[0].written
    if not any(inputs <= marking for marking in markings):
        problem = f"this transition can never be taken: no path reaches {_list(group[0].inputs)} together"
        raise written.error("from", problem)
    following = set()
    for marking in markings:
        if inputs.isdisjoint(marking):
            following.add(marking)
        elif inputs <= marking:
            following.update(_outcomes(group, marking - inputs, goals))
        else:
            lacking = _list(sorted(inputs - marking))
            raise written.error("from", f"this transition can wait for ever: one path never reaches {lacking}")
    return following


def _outcomes(group: list[Arc], other_tokens: _Marking, goals: Located) -> Iterator[_Marking]:
    """The marking after each alternative that does not end in failure."""
    for arc in group:
        if twice := other_tokens.intersection(arc.outputs):
            problem = f"{min(twice)} is reached by two branches at once; join them with `from: [A, B]`"
            raise arc.written.error("to", problem)
        if not any(goals[goal].get("terminal") == "failure" for goal in arc.outputs):
            yield other_tokens.union(arc.outputs)


def _list(goals: Iterable[str]) -> str:
    return " and ".join(goals)
