"""The change that adopts goalgate may excuse what was there before, and nothing that it brings itself."""

from collections import Counter
from collections.abc import Iterator

from goalgate.change.diff.before import open_for_checks
from goalgate.change.diff.behaviour import behaviour_changed
from goalgate.checks.check import StaticChecks
from goalgate.checks.policy.config import loosened_checks
from goalgate.checks.policy.sides import Side, Sides
from goalgate.checks.registry import CHECKS
from goalgate.config.policy import BASELINE_FILE
from goalgate.core.violation import Violation
from goalgate.source.cache.store import Store

_ADOPT_SEPARATELY = "Adopt goalgate in a change of its own, and make this one after it."


def excused_by_adoption(sides: Sides, static_checks: StaticChecks) -> Iterator[Violation]:
    if not any(path.endswith(".py") for path in sides.edited):
        return
    old_errors = _all_errors(sides, sides.old, static_checks)
    new_errors = _all_errors(sides, sides.new, static_checks)
    yield from _added_but_excused(sides, old_errors, new_errors, static_checks)
    yield from _baselined_in_new_files(sides, new_errors)
    if behaviour_changed(sides.change):
        yield from _loosened_test_checks(sides)


def _all_errors(sides: Sides, side: Side, static_checks: StaticChecks) -> list[Violation]:
    """The errors that the checks of every edit find on one side, when nothing is excused."""
    adopted = sides.new.policy
    strict = adopted._replace(checks={}, baseline={}, exclude=(), rules={}, layers=adopted.layers or None)
    return static_checks.all_errors(open_for_checks(sides.change, side.root, strict, Store()))


def _added_but_excused(
    sides: Sides, old_errors: list[Violation], new_errors: list[Violation], static_checks: StaticChecks
) -> Iterator[Violation]:
    on_base = Counter((error.check, sides.moves.now_at(error.path), error.symbol) for error in old_errors)
    reported = {(error.key, error.line) for error in static_checks.reported(sides.change.project, new_errors)}
    for error in new_errors:
        if on_base[error.key]:
            on_base[error.key] -= 1
        elif error.path in sides.edited and (error.key, error.line) not in reported:
            message = (
                f"the change that adopts goalgate excuses a violation of {error.check} that it adds: {error.message}"
            )
            yield error._replace(message=message, check="")


def _baselined_in_new_files(sides: Sides, new_errors: list[Violation]) -> Iterator[Violation]:
    """For the entries of other checks than those that found `new_errors`, such as ruff's."""
    added = {edit.new_path for edit in sides.change.edits if not edit.old_path}
    already_judged = {error.key for error in new_errors}
    for check, path, symbol in sides.new.policy.baseline:
        if path in added and (check, path, symbol) not in already_judged:
            message = f"the first baseline holds a violation of {check} in {path}, which this change adds"
            yield sides.violation(BASELINE_FILE, f"{check} {path} {symbol}", message, (path, check), _ADOPT_SEPARATELY)


def _loosened_test_checks(sides: Sides) -> Iterator[Violation]:
    test_checks = [check for check, folder in CHECKS.items() if folder == "proof" or check == "pytest"]
    prefixes = tuple(f"checks.{check}." for check in test_checks)
    for violation in loosened_checks(sides):
        if violation.symbol.startswith(prefixes):
            yield violation._replace(remediation=(_ADOPT_SEPARATELY,))
