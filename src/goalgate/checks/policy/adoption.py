"""The change that adopts goalgate may excuse what was there before, and nothing that it brings itself."""

from collections import Counter
from collections.abc import Iterator

from goalgate.change.diff.behaviour import behaviour_changed
from goalgate.checks.check import StaticChecks
from goalgate.checks.policy.config import check_options
from goalgate.checks.policy.sides import Sides
from goalgate.checks.registry import CHECKS
from goalgate.config.policy import BASELINE_FILE, Policy
from goalgate.core.errors import CannotJudge
from goalgate.core.violation import Violation
from goalgate.source.cache.store import Store
from goalgate.source.project import Project

_LATER = "Adopt goalgate in a change of its own, and make this one after it."


def smuggled(sides: Sides, static_checks: StaticChecks) -> Iterator[Violation]:
    if not any(path.endswith(".py") for path in sides.edited):
        return
    adopted = sides.new.policy
    bare = adopted._replace(checks={}, baseline={}, exclude=(), rules={}, layers=adopted.layers or None)
    old = Counter(
        (v.check, sides.now_at(v.path), v.symbol) for v in _faults(sides.old.root, bare, sides, static_checks)
    )
    faults = _faults(sides.new.root, bare, sides, static_checks)
    reported = {(v.key, v.line) for v in static_checks.reported(sides.change.project, faults)}
    for fault in faults:
        old[fault.key] -= 1
        if old[fault.key] < 0 and fault.path in sides.edited and (fault.key, fault.line) not in reported:
            message = (
                f"the change that adopts goalgate excuses a violation of {fault.check} that it adds: {fault.message}"
            )
            yield fault._replace(message=message, check="")
    added = {edit.new_path for edit in sides.change.edits if not edit.old_path}
    for check, path, symbol in adopted.baseline:
        if path in added and not any(fault.key == (check, path, symbol) for fault in faults):
            message = f"the first baseline holds a violation of {check} in {path}, which this change adds"
            yield sides.loosened(BASELINE_FILE, f"{check} {path} {symbol}", message, (path, check), _LATER)
    if behaviour_changed(sides.change):
        proofs = tuple(f"checks.{check}." for check, folder in CHECKS.items() if folder == "proof" or check == "pytest")
        yield from (v._replace(remediation=(_LATER,)) for v in check_options(sides) if v.symbol.startswith(proofs))


def _faults(root: str, policy: Policy, sides: Sides, static_checks: StaticChecks) -> list[Violation]:
    """The errors that the everyday checks find when nothing is excused."""
    try:
        project = Project(root, policy, Store())
    except CannotJudge:
        project = Project(root, policy, Store(), like=sides.change.project)
    return static_checks.all_errors(project)
