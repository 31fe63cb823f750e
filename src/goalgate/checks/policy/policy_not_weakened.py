"""The change leaves the rules that judge it at least as strict as they were on the base.

The cheapest way past a check is to turn it off. These all count as loosening: goalgate.yaml, a gate, a rule, a
workflow, an import contract or a tach.toml that asks less; a grown baseline; looser settings for pytest, mypy, ruff,
black or coverage.py, in whichever file; a changed goalgate line in CI, pre-commit, a justfile or an agent's settings; a
test step whose failure no longer counts; a new suppression or a blanket `type: ignore` or `noqa`; an injected
dependency that loses its annotation; and source that leaves its layer, passes for test code, or hides behind a link or
an exclusion. Tightening is free. So is first adopting goalgate, which may excuse old violations but none that the same
change adds. A person lets a loosening through with `--allow-policy-change`.
"""

from goalgate.change.change import Change, Outcome
from goalgate.change.diff.adoption import is_adoption
from goalgate.checks.check import Examples, PolicyCheck, StaticChecks
from goalgate.checks.policy import config, hiding, layers
from goalgate.checks.policy.adoption import smuggled
from goalgate.checks.policy.annotations import annotations
from goalgate.checks.policy.callers import callers
from goalgate.checks.policy.ci_steps import ci_steps
from goalgate.checks.policy.comments import comments
from goalgate.checks.policy.contracts import contracts
from goalgate.checks.policy.coverage_settings import coverage
from goalgate.checks.policy.sides import Sides
from goalgate.checks.policy.tools import tools
from goalgate.checks.policy.workflows import workflows
from goalgate.core.violation import Severity, Violation, errors, ordered


def check_change(change: Change, static_checks: StaticChecks) -> Outcome:
    found, notes = loosenings(change, static_checks), []
    if _is_adopting(change):
        notes.append("this change adopts goalgate, so its config and baseline are taken as they are")
    if not change.intent.allow_policy_change:
        return Outcome(found, notes)
    notes += [f"allowed by --allow-policy-change: {allowed.path}: {allowed.message}" for allowed in errors(found)]
    return Outcome([violation for violation in found if violation.severity != Severity.ERROR], notes)


def _is_adopting(change: Change) -> bool:
    return change.once("adopting", lambda: is_adoption(change.repository, change.base, change.tree))


def loosenings(change: Change, static_checks: StaticChecks) -> list[Violation]:
    if not change.edits and not change.outer_edits:
        return []
    sides, adopting = Sides(change), _is_adopting(change)
    found = [*hiding.unread(sides, adopting), *tools(sides, adopting), *loosened_code(change)]
    for compare in (hiding.linked, contracts, callers, ci_steps, coverage):
        found += compare(sides)
    if adopting:
        return ordered([*found, *smuggled(sides, static_checks)])
    own = (config.settings, config.docs, config.gates, config.baseline, workflows, layers.reassigned, layers.moved)
    for compare in own:
        found += compare(sides)
    return ordered(found)


def loosened_code(change: Change) -> list[Violation]:
    """Those that lie in the Python files alone, and are found without a checkout of the base."""
    sides = Sides(change)
    return [*hiding.disguised(sides), *annotations(sides), *comments(sides, _is_adopting(change))]


_EXAMPLES = Examples(
    base="""
# shop/domain/order.py
class Order: ...
# mypy.ini
[mypy]
disallow_untyped_defs = True
""",
    fails="""
# mypy.ini
[mypy]
disallow_untyped_defs = False
""",
    passes="""
# mypy.ini
[mypy]
strict = True
""",
)
CHECK = PolicyCheck(check_change, _EXAMPLES)
