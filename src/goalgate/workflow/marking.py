"""The firing rule. Nothing here judges, reads or writes."""

from collections.abc import Container, Mapping
from typing import NamedTuple

from goalgate.config.net import START, Transition, Workflow


class Token(NamedTuple):
    # The latest states that the token has been in; it may have moved on to a hidden place since.
    states: tuple[str, ...] = ()
    # The latest guarded transitions that it came through.
    via: tuple[str, ...] = ()


Marking = Mapping[str, Token]
INITIAL: Marking = {START: Token()}


def is_enabled(transition: Transition, marking: Marking) -> bool:
    return all(place in marking for place in transition.inputs)


def fire(workflow: Workflow, transition: Transition, marking: Marking) -> Marking:
    taken = [marking[place] for place in transition.inputs]
    states = tuple(dict.fromkeys(state for token in taken for state in token.states))
    via = (transition.id,) if transition.is_guarded else tuple(dict.fromkeys(v for token in taken for v in token.via))
    after = {place: token for place, token in marking.items() if place not in transition.inputs}
    for place in transition.outputs:
        after[place] = Token((place,) if place in workflow.goals and workflow.goals[place].is_state else states, via)
    return after


def play(workflow: Workflow, fired: Container[str], look_ahead: bool = False) -> tuple[Marking, list[Transition]]:
    """The marking that these firings give, and those of them that had their tokens.

    `look_ahead` also takes the steps that need no verdict, to show which goals will be judged next.
    """
    marking, played = INITIAL, []
    for group in workflow.alternatives().values():
        chosen = next((transition for transition in group if transition.id in fired), None)
        if chosen is None and look_ahead and not group[-1].is_guarded:
            chosen = group[-1]
        if chosen and is_enabled(chosen, marking):
            marking = fire(workflow, chosen, marking)
            played.append(chosen)
    return marking, played


def frontier(workflow: Workflow, fired: Container[str]) -> list[Transition]:
    """The transitions that wait for a verdict."""
    marking, _ = play(workflow, fired, look_ahead=True)
    return [group[-1] for group in workflow.alternatives().values() if is_enabled(group[-1], marking)]


def states_of(marking: Marking) -> list[str]:
    return list(dict.fromkeys(state for token in marking.values() for state in token.states))
