"""The change leaves the rules that judge it at least as strict as they were on the base.

The cheapest way past a check is to turn it off. These all count as loosening: goalgate.yaml, a gate, a rule, a
workflow, an import contract or a tach.toml that asks less; a grown baseline; looser settings for pytest, mypy, ruff,
black or coverage.py, in whichever file; a changed goalgate line in CI, pre-commit, a justfile or an agent's settings; a
test step whose failure no longer counts; a new suppression or a blanket `type: ignore` or `noqa`; an injected
dependency that loses its annotation; and source that leaves its layer, passes for test code, or hides behind a link or
an exclusion. Tightening is free. So is first adopting goalgate, which may excuse old violations but none that the same
change adds. A person lets a loosening through with `--allow-policy-change`.
"""

from goalgate.change.adoption import is_adoption
from goalgate.change.change import Change, Outcome
from goalgate.checks.loosening import config, hiding, layers
from goalgate.checks.loosening.adoption import smuggled
from goalgate.checks.loosening.annotations import annotations
from goalgate.checks.loosening.callers import callers
from goalgate.checks.loosening.ci_steps import ci_steps
from goalgate.checks.loosening.comments import comments
from goalgate.checks.loosening.contracts import contracts
from goalgate.checks.loosening.coverage_settings import coverage
from goalgate.checks.loosening.sides import Sides
from goalgate.checks.loosening.tools import tools
from goalgate.checks.loosening.workflows import workflows
from goalgate.config.policy import Options
from goalgate.core.violation import ERROR, Violation, errors, ordered


def check_change(change: Change, options: Options) -> Outcome:
    found, notes = loosenings(change), []
    if _is_adopting(change):
        notes.append("this change adopts goalgate, so its config and baseline are taken as they are")
    if not change.intent.allow_policy_change:
        return Outcome(found, notes)
    notes += [f"allowed by --allow-policy-change: {allowed.path}: {allowed.message}" for allowed in errors(found)]
    return Outcome([violation for violation in found if violation.severity != ERROR], notes)


def _is_adopting(change: Change) -> bool:
    return change.once("adopting", lambda: is_adoption(change.repository, change.base, change.tree))


def loosenings(change: Change) -> list[Violation]:
    if not change.edits and not change.outer_edits:
        return []
    sides, adopting = Sides(change), _is_adopting(change)
    own = (config.settings, config.docs, config.gates, config.baseline, workflows, layers.reassigned, layers.moved)
    comparisons = (*((smuggled,) if adopting else own), hiding.linked, contracts, callers, ci_steps, coverage)
    found = [violation for compare in comparisons for violation in compare(sides)]
    return ordered([*found, *hiding.unread(sides, adopting), *tools(sides, adopting), *loosened_code(change)])


def loosened_code(change: Change) -> list[Violation]:
    """Those that lie in the Python files alone, and are found without a checkout of the base."""
    sides = Sides(change)
    return [*hiding.disguised(sides), *annotations(sides), *comments(sides, _is_adopting(change))]
