"""Finds the baseline entries that excuse nothing on a change's base, by running their check there."""

import re
from collections.abc import Callable, Mapping, Sequence

from goalgate.change.change import Change, Outcome
from goalgate.change.diff.adoption import is_adoption
from goalgate.change.diff.before import base_as_change
from goalgate.config.baseline import read_baseline
from goalgate.core.errors import CannotJudge
from goalgate.core.violation import Key, Violation
from goalgate.engine.screening import RECORDED_UNDER
from goalgate.engine.stale_baseline import entries_of, keys_of, stale_entries


def stale_on_base(
    change: Change, check: str, found: Sequence[Violation], run_check: Callable[[Change, str], Outcome]
) -> Mapping[Key, int]:
    """The check's baseline entries whose violations the base does not have. `found` is what the check finds now."""
    if not change.edits and not change.outer_edits:
        return {}
    recorded_as = RECORDED_UNDER.get(check, check)
    entries = entries_of(change.policy.baseline, [recorded_as])
    recorded = _recorded_on_base(change, entries)
    if entries.keys().isdisjoint(recorded):
        return {}
    if recorded_as == "pytest":
        from goalgate.checks.proof.run_findings import failures_on_base

        on_base = [violation._replace(check=recorded_as) for violation in failures_on_base(change)]
    else:
        try:
            on_base = _still_there(change, run_check(base_as_change(change), check).violations, found)
        except CannotJudge as error:
            if change.intent.allow_policy_change:
                return {}
            advice = "a person can accept its entries as they are with --allow-policy-change"
            raise CannotJudge(f"the baseline of {check} cannot be confirmed on the base ({error}); {advice}") from None
    return stale_entries(entries, recorded, change.moves.follow_entries(keys_of(on_base), entries))


def _recorded_on_base(change: Change, entries: Mapping[Key, int]) -> Mapping[Key, int]:
    """The base's baseline, under the keys that its entries have now."""
    is_ordinary_ci = change.intent.in_ci and not change.intent.allow_policy_change
    if is_ordinary_ci and not is_adoption(change.repository, change.base, change.tree):
        # The policy in force is the base's already.
        return entries
    on_base = change.once("baseline before", lambda: read_baseline(change.files_at(change.base)))
    return change.moves.follow_entries(on_base, entries)


def _still_there(change: Change, on_base: Sequence[Violation], now: Sequence[Violation]) -> list[Violation]:
    """A tool's entry names only a function and a code, so it must not pass on to another finding with those."""
    from goalgate.change.test_diff.vocabulary import renamed_words

    if not on_base or on_base[0].check not in ("ruff", "mypy"):
        return list(on_base)
    renames = renamed_words(change)

    def wording(violation: Violation) -> list[str]:
        return [renames.get(word, word) for word in re.findall(r"[^\W\d]\w*", violation.message)]

    messages = [wording(violation) for violation in now]
    lines = {violation.excerpt.strip() for violation in now}
    return [old for old in on_base if old.excerpt.strip() in lines or wording(old) in messages]
