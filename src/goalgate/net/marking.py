"""How tokens move through a net; `model` defines the terms. Nothing here judges, reads or writes."""

from collections.abc import Container, Iterable, Mapping
from itertools import chain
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
    """The ids of the latest guarded transitions that this one's tokens came through."""
    return _merged(marking[place].via for place in transition.inputs)


def fire(workflow: Workflow, transition: Transition, marking: Marking) -> None:
    """Move the tokens of an enabled transition, changing the marking in place."""
    via = (transition.id,) if transition.is_guarded else feeders(transition, marking)
    taken = [marking.pop(place) for place in transition.inputs]
    earlier_states = _merged(token.states for token in taken)
    for place in transition.outputs:
        is_state = place in workflow.goals and workflow.goals[place].is_state
        marking[place] = Token((place,) if is_state else earlier_states, via)


def play(workflow: Workflow, fired: Container[str]) -> tuple[Marking, list[Transition]]:
    """The marking that these firings give, and those of them that had their tokens."""
    marking = initial()
    played = []
    for transition in workflow.transitions:
        if transition.id in fired and is_enabled(transition, marking):
            fire(workflow, transition, marking)
            played.append(transition)
    return marking, played


def frontier(workflow: Workflow, fired: Container[str], blocked: Mapping[str, int]) -> list[Transition]:
    """The transitions that wait for a verdict. Of alternatives, it is the last one blocked, else the default."""
    marking, _ = play(workflow, fired)
    waiting = []
    for group in workflow.alternatives().values():
        if not is_enabled(group[0], marking):
            continue
        # The default comes last, so reversing makes it win a tie.
        likely = max(reversed(group), key=lambda transition: blocked.get(transition.id, 0))
        if likely.is_guarded or likely.id in blocked:
            waiting.append(likely)
        else:
            fire(workflow, likely, marking)
    return waiting


def open_places(workflow: Workflow, fired: Container[str]) -> set[str]:
    """The places that hold a token or can still get one."""
    marking, _ = play(workflow, fired)
    found = set(marking)
    for transition in workflow.transitions:
        if is_enabled(transition, found):
            found.update(transition.outputs)
    return found


def states_of(marking: Marking) -> list[str]:
    return list(_merged(token.states for token in marking.values()))


def _merged(groups: Iterable[tuple[str, ...]]) -> tuple[str, ...]:
    """The names of all the groups in order, each once."""
    return tuple(dict.fromkeys(chain.from_iterable(groups)))
