"""The firing rule. Nothing here judges, reads or writes."""

from collections.abc import Container, Mapping
from typing import NamedTuple

from goalgate.net.model import START, Transition, Workflow


class Token(NamedTuple):
    # The latest states that the token has been in; it may have moved on to a hidden place since.
    states: tuple[str, ...] = ()
    # The latest guarded transitions that it came through.
    via: tuple[str, ...] = ()


Marking = dict[str, Token]


def initial() -> Marking:
    return {START: Token()}


def is_enabled(transition: Transition, marking: Container[str]) -> bool:
    return all(place in marking for place in transition.inputs)


def feeders(transition: Transition, marking: Marking) -> tuple[str, ...]:
    return tuple(dict.fromkeys(feeder for place in transition.inputs for feeder in marking[place].via))


def fire(workflow: Workflow, transition: Transition, marking: Marking) -> None:
    via = (transition.id,) if transition.is_guarded else feeders(transition, marking)
    states = tuple(dict.fromkeys(state for place in transition.inputs for state in marking.pop(place).states))
    for place in transition.outputs:
        marking[place] = Token((place,) if place in workflow.goals and workflow.goals[place].is_state else states, via)


def play(workflow: Workflow, fired: Container[str]) -> tuple[Marking, list[Transition]]:
    """The marking that these firings give, and those of them that had their tokens."""
    marking, played = initial(), []
    for transition in workflow.transitions:
        if transition.id in fired and is_enabled(transition, marking):
            fire(workflow, transition, marking)
            played.append(transition)
    return marking, played


def frontier(workflow: Workflow, fired: Container[str], blocked: Mapping[str, int]) -> list[Transition]:
    """The transitions that wait for a verdict. Of alternatives, it is the last one blocked, else the default."""
    marking, waiting = play(workflow, fired)[0], []
    for group in workflow.alternatives().values():
        if is_enabled(group[0], marking):
            likely = max(reversed(group), key=lambda transition: blocked.get(transition.id, 0))
            if likely.is_guarded or likely.id in blocked:
                waiting.append(likely)
            else:
                fire(workflow, likely, marking)
    return waiting


def open_places(workflow: Workflow, fired: Container[str]) -> set[str]:
    """The places that hold a token or can still get one."""
    found = set(play(workflow, fired)[0])
    for transition in workflow.transitions:
        if is_enabled(transition, found):
            found.update(transition.outputs)
    return found


def states_of(marking: Marking) -> list[str]:
    return list(dict.fromkeys(state for token in marking.values() for state in token.states))
