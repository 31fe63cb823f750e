"""Runs any check on a change, whatever its scope."""

import re
from collections.abc import Mapping, Sequence

from goalgate.change.change import Change, Outcome
from goalgate.checks.check import ChangeCheck, PolicyCheck
from goalgate.checks.registry import CHECKS, load, traits_of
from goalgate.config.policy import Options
from goalgate.core.errors import CannotJudge
from goalgate.core.violation import Key, Violation
from goalgate.engine.screening import RECORDED_UNDER, screen
from goalgate.engine.static import find, why_skipped


def run_check(change: Change, check: str, overrides: Mapping[str, Options] = {}) -> Outcome:
    """What a check finds, before severities, suppressions and the baseline are applied."""
    if traits_of(check, change.policy, change.store).is_static:
        return Outcome(find(change.project, [check], overrides))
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
    """What a check finds, under the policy."""
    if traits_of(check, change.policy, change.store).guards_policy and _edits_config(change):
        # Otherwise one line in the config would switch off the check that notices that line.
        overrides = {**overrides, check: {"severity": None}}
    elif reason := why_skipped(check, change.project):
        return Outcome(skipped=reason)
    outcome = run_check(change, check, overrides)
    renamed = {edit.old_path: edit.path for edit in change.edits} if change.policy.baseline else {}
    violations, notes, held_back = screen(change.project, outcome.violations, [check], overrides, renamed)
    if held_back.get("baseline") and (stale := _stale_on_base(change, check, outcome.violations)):
        violations, notes, held_back = screen(change.project, outcome.violations, [check], overrides, renamed, stale)
    return outcome._replace(violations=violations, notes=[*outcome.notes, *notes], held_back=held_back)


def _stale_on_base(change: Change, check: str, found: Sequence[Violation]) -> Mapping[Key, int]:
    """The check's baseline entries whose violations the base does not have."""
    from goalgate.change.diff.adoption import is_adoption
    from goalgate.change.diff.moves import followed_entries, moves_in
    from goalgate.config.baseline import read_baseline
    from goalgate.engine.stale_baseline import keys_of, stale_entries

    if not change.edits and not change.outer_edits:
        return {}
    name, moves = RECORDED_UNDER.get(check, check), moves_in(change.edits)
    entries = {key: count for key, count in change.policy.baseline.items() if key[0] == name}
    is_adopting = is_adoption(change.repository, change.base, change.tree)
    if change.intent.in_ci and not change.intent.allow_policy_change and not is_adopting:
        recorded: Mapping[Key, int] = entries
    else:
        on_base = change.once("baseline before", lambda: read_baseline(change.files_at(change.base)))
        recorded = followed_entries(on_base, entries, moves)
    if entries.keys().isdisjoint(recorded):
        return {}
    if name == "pytest":
        from goalgate.checks.proof.run_findings import failures_on_base

        real = keys_of(violation._replace(check=name) for violation in failures_on_base(change))
    else:
        try:
            real = keys_of(_still_there(change, run_check(_base_of(change), check).violations, found))
        except CannotJudge as error:
            if change.intent.allow_policy_change:
                return {}
            advice = "a person can accept its entries as they are with --allow-policy-change"
            raise CannotJudge(f"the baseline of {check} cannot be confirmed on the base ({error}); {advice}") from None
    return stale_entries(entries, recorded, followed_entries(real, entries, moves))


def _still_there(change: Change, on_base: Sequence[Violation], now: Sequence[Violation]) -> list[Violation]:
    """A tool's entry names only a function and a code, so it must not pass on to another finding with those."""
    from goalgate.change.test_diff.expectations import renamed_words

    if not on_base or on_base[0].check not in ("ruff", "mypy"):
        return list(on_base)
    renames = renamed_words(change)

    def wording(violation: Violation) -> list[str]:
        return [renames.get(word, word) for word in re.findall(r"[^\W\d]\w*", violation.message)]

    messages, lines = [wording(violation) for violation in now], {violation.excerpt.strip() for violation in now}
    return [old for old in on_base if old.excerpt.strip() in lines or wording(old) in messages]


def _base_of(change: Change) -> Change:
    """The base, as a change that alters nothing, under the same policy."""

    def make() -> Change:
        from goalgate.change.test_runs.suite import base_tree
        from goalgate.source.project import Project

        root, store = base_tree(change), change.project.store.detached()
        only = set(change.repository.paths(change.base))
        try:
            project = Project(root, change.policy, store, only=only)
        except CannotJudge:
            # The config names a package that the change adds or renames.
            project = Project(root, change.policy, store, only=only, like=change.project)
        return change.unchanged(project)

    return change.once("base as a change", make)


def _edits_config(change: Change) -> bool:
    return not change.intent.in_ci and any(edit.path == change.policy.config_file for edit in change.edits)
