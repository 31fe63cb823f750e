"""The change leaves the rules that judge it at least as strict as they were on the base.

The easiest way past a check is to turn it off. All of these count as loosening: a goalgate.yaml, gate, rule, workflow,
import contract or tach.toml that asks for less; new entries in the baseline; looser settings for pytest, mypy, ruff,
black or coverage.py, in whichever file; a changed goalgate line in CI, pre-commit, a justfile or an agent's settings; a
test step whose failure no longer counts; a new suppression, or a `type: ignore` or `noqa` that names no code; an
injected dependency that loses its annotation; and source that leaves its layer, is made to look like test code, or is
hidden by a symbolic link or an exclusion. Making the rules stricter is always allowed. So is adopting goalgate, which
may excuse old violations but none that the same change adds. A person can accept a loosening with
`--allow-policy-change`.
"""

from goalgate.change.change import Change, Outcome
from goalgate.change.diff.adoption import is_adoption
from goalgate.checks.check import Examples, PolicyCheck, StaticChecks
from goalgate.checks.policy.adoption import excused_by_adoption
from goalgate.checks.policy.annotations import lost_annotations, new_uses_of_any
from goalgate.checks.policy.architecture import loosened_architecture
from goalgate.checks.policy.callers import loosened_callers
from goalgate.checks.policy.ci_steps import loosened_ci_steps
from goalgate.checks.policy.comments import silencing_comments
from goalgate.checks.policy.config import grown_baseline, loosened_config
from goalgate.checks.policy.contracts import loosened_contracts
from goalgate.checks.policy.coverage_settings import loosened_coverage
from goalgate.checks.policy.gates import loosened_gates, loosened_rules
from goalgate.checks.policy.hiding import imports_of_unchecked_code, links_to_unchecked_code, unread_source
from goalgate.checks.policy.layers import code_moved_out_of_layer, reassigned_files
from goalgate.checks.policy.sides import Sides
from goalgate.checks.policy.tools import loosened_pytest_args, loosened_tools
from goalgate.checks.policy.workflows import loosened_workflows
from goalgate.core.violation import Severity, Violation, errors, ordered


def check_change(change: Change, static_checks: StaticChecks) -> Outcome:
    found = loosenings(change, static_checks)
    notes = []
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
    sides = Sides(change)
    adopting = _is_adopting(change)
    found = [
        *unread_source(sides, adopting),
        *loosened_tools(sides, adopting),
        *loosened_code(change),
        *new_uses_of_any(sides),
        *links_to_unchecked_code(sides),
        *loosened_contracts(sides),
        *loosened_callers(sides),
        *loosened_ci_steps(sides),
        *loosened_coverage(sides),
    ]
    if adopting:
        found += excused_by_adoption(sides, static_checks)
    else:
        found += _loosened_own_policy(sides)
    return ordered(found)


def _loosened_own_policy(sides: Sides) -> list[Violation]:
    return [
        *loosened_config(sides),
        *loosened_pytest_args(sides),
        *loosened_gates(sides),
        *loosened_rules(sides),
        *grown_baseline(sides),
        *loosened_workflows(sides),
        *reassigned_files(sides),
        *loosened_architecture(sides),
        *code_moved_out_of_layer(sides),
    ]


def loosened_code(change: Change) -> list[Violation]:
    """The loosenings that lie in the Python files alone, and are found without a checkout of the base."""
    sides = Sides(change)
    return [
        *imports_of_unchecked_code(sides),
        *lost_annotations(sides),
        *silencing_comments(sides, _is_adopting(change)),
    ]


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
