"""Runs any check on a change, whatever its scope."""

from collections.abc import Mapping

from goalgate.change.change import Change, Outcome
from goalgate.change.diff.edited_lines import without_old_warnings
from goalgate.checks.check import ChangeCheck, PolicyCheck, Scope
from goalgate.checks.registry import CHECKS, load, traits_of
from goalgate.config.policy import Options
from goalgate.engine.screening import screen
from goalgate.engine.static import find, why_skipped


def run_check(change: Change, check: str, overrides: Mapping[str, Options] = {}) -> Outcome:
    """What a check finds, before severities, suppressions and the baseline are applied."""
    if traits_of(check, change.policy, change.store).is_static:
        # Only the warnings on the change's own lines are shown, so the minor ones are few enough to read.
        reads_modules = traits_of(check, change.policy, change.store).scope == Scope.MODULE
        return Outcome(find(change.project, [check], overrides, named=[check] if reads_modules else []))
    outcome = _run_on_change(change, check, change.policy.options_for(check, overrides))
    return outcome._replace(violations=[violation._replace(check=check) for violation in outcome.violations])


def _run_on_change(change: Change, check: str, options: Options) -> Outcome:
    if check not in CHECKS:
        from goalgate.engine.user_rules import judge_change

        return judge_change(change, check, options)
    definition = load(check)
    if isinstance(definition, PolicyCheck):
        from goalgate.engine import for_policy

        return definition.run(change, for_policy)
    assert isinstance(definition, ChangeCheck)
    return definition.run(change, options)


def judge_check(change: Change, check: str, overrides: Mapping[str, Options] = {}) -> Outcome:
    """What a check finds, once severities, suppressions and the baseline are applied."""
    if traits_of(check, change.policy, change.store).guards_policy and _edits_config(change):
        # Otherwise one line in the config would switch off the check that notices that line.
        overrides = {**overrides, check: {"severity": None}}
    elif reason := why_skipped(check, change.project):
        return Outcome(skipped=reason)
    outcome = run_check(change, check, overrides)
    moved = change.moves.moved if change.policy.baseline else {}
    findings = screen(change.project, outcome.violations, [check], overrides, moved)
    if findings.held_back.get("baseline"):
        from goalgate.engine.stale_on_base import stale_on_base

        if stale := stale_on_base(change, check, outcome.violations, run_check):
            findings = screen(change.project, outcome.violations, [check], overrides, moved, stale)
    violations = findings.violations
    if traits_of(check, change.policy, change.store).is_static:
        violations = without_old_warnings(change, violations)
    return outcome._replace(
        violations=violations, notes=[*outcome.notes, *findings.notes], held_back=findings.held_back
    )


def _edits_config(change: Change) -> bool:
    return not change.intent.in_ci and any(edit.path == change.policy.config_file for edit in change.edits)
