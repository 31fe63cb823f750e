"""A change's spec, and the scenarios that are written in it."""

from goalgate.change.change import Change
from goalgate.change.spec.scenarios import Scenario
from goalgate.change.spec.sections import BEHAVIOURS, Spec, read_spec
from goalgate.change.spec.typed_scenarios import typed_scenarios


def spec_of(change: Change) -> Spec | None:
    return change.once("spec", lambda: read_spec(change.project.root, change.intent.spec, change.intent.sections))


def scenarios_in_spec(change: Change) -> list[Scenario]:
    spec = spec_of(change)
    section = spec.section(BEHAVIOURS) if spec else None
    return typed_scenarios(section.lines) if section else []
