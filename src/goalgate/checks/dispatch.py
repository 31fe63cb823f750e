"""Runs any check on a change, whatever its scope."""

from collections.abc import Mapping

from goalgate.change.change import Change, Outcome
from goalgate.checks.registry import CHANGE, CHECKS, logic_of
from goalgate.checks.screening import screen
from goalgate.checks.static import entry_of, find, why_skipped
from goalgate.config.policy import Options


def run_check(change: Change, check: str, overrides: Mapping[str, Options] = {}) -> Outcome:
    """What a check finds, before severities, suppressions and the baseline are applied."""
    if entry_of(check, change.policy).scope != CHANGE:
        return Outcome(find(change.project, [check], overrides))
    options = {**change.policy.options_for(check, overrides), "id": check}
    outcome: Outcome = logic_of(check).check_change(change, options)
    return outcome._replace(violations=[violation._replace(check=check) for violation in outcome.violations])


def judge_check(change: Change, check: str, overrides: Mapping[str, Options] = {}) -> Outcome:
    """What a check finds, under the policy."""
    if CHECKS.get(check) and CHECKS[check].guards_policy and _edits_config(change):
        # Otherwise one line in the config would switch off the check that notices that line.
        overrides = {**overrides, check: {"severity": None}}
    elif reason := why_skipped(check, change.project):
        return Outcome(skipped=reason)
    outcome = run_check(change, check, overrides)
    renamed = {edit.old_path: edit.path for edit in change.edits} if change.policy.baseline else {}
    violations, notes, held_back = screen(change.project, outcome.violations, [check], overrides, renamed)
    return outcome._replace(violations=violations, notes=[*outcome.notes, *notes], held_back=held_back)


def _edits_config(change: Change) -> bool:
    return not change.intent.in_ci and any(edit.path == change.policy.config_file for edit in change.edits)
