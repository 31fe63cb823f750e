"""The change leaves the rules that judge it at least as strict as they were on the base.

The cheapest way past a check is to turn it off. These all count as loosening: goalgate.yaml, a gate, a rule, a
workflow or an import contract that asks less; a grown baseline; looser pytest, mypy, ruff or black settings, in
whichever file; a changed goalgate line in CI, pre-commit, a justfile or an agent's settings; a new suppression or a
blanket `type: ignore` or `noqa`; an injected dependency that loses its annotation; and source that leaves its layer,
passes for test code, or hides behind a link or an exclusion. Tightening is free. So is first adopting goalgate, which
may excuse old violations but none that the same change adds. A person lets a loosening through with
`--allow-policy-change`.
"""

from collections.abc import Iterator

from goalgate.change.adoption import is_adoption
from goalgate.change.change import Change, Outcome
from goalgate.checks.loosening import config, hiding, layers
from goalgate.checks.loosening.adoption import smuggled
from goalgate.checks.loosening.annotations import annotations
from goalgate.checks.loosening.callers import callers
from goalgate.checks.loosening.comments import comments
from goalgate.checks.loosening.contracts import contracts
from goalgate.checks.loosening.sides import Sides
from goalgate.checks.loosening.tools import tools
from goalgate.checks.loosening.workflows import workflows
from goalgate.config.policy import Options
from goalgate.core.violation import ERROR, Violation, errors, ordered


def check_change(change: Change, options: Options) -> Outcome:
    adopting = is_adoption(change.repository, change.base, change.tree)
    found = ordered(_loosenings(Sides(change), adopting)) if change.edits else []
    notes = ["this change adopts goalgate, so its config and baseline are taken as they are"] if adopting else []
    if not change.intent.allow_policy_change:
        return Outcome(found, notes)
    notes += [f"allowed by --allow-policy-change: {allowed.path}: {allowed.message}" for allowed in errors(found)]
    return Outcome([violation for violation in found if violation.severity != ERROR], notes)


def _loosenings(sides: Sides, adopting: bool) -> Iterator[Violation]:
    own = (config.settings, config.docs, config.gates, config.baseline, workflows, layers.reassigned, layers.moved)
    for compare in (
        *((smuggled,) if adopting else own),
        hiding.disguised,
        hiding.linked,
        contracts,
        callers,
        annotations,
    ):
        yield from compare(sides)
    yield from hiding.unread(sides, adopting)
    yield from tools(sides, adopting)
    yield from comments(sides, adopting)
