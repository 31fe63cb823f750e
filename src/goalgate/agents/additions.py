"""Tells the violations that an edit adds from those that were there, and which of them can wait."""

from collections import Counter
from collections.abc import Callable, Collection, Hashable, Mapping, Sequence

from goalgate.core.violation import EDIT_ALLOWED, Violation

# A name that does not exist yet is often the next edit's work.
_MISSING_NAME_CHECKS = ("imports-resolve", "mocks-match-reality")
# These report a chain of imports at its start, though the edit that completes it is the one at fault.
_IMPORT_CHAIN_CHECKS = ("dependency-direction", "domain-is-pure", "import-contracts")
# Ways to recognise a violation from before the edit, tried in this order.
_IDENTITIES: Sequence[Callable[[Violation], Hashable]] = (
    # Matching the line first makes a second copy, and not the original, the one that is reported.
    lambda violation: (violation.key, violation.excerpt),
    lambda violation: violation.key,
    # Renaming the class around an old violation changes its symbol, and nothing else.
    lambda violation: (violation.check, violation.path, violation.excerpt, violation.column),
)


def added(before: Sequence[Violation], after: Sequence[Violation], moves: Mapping[str, str]) -> list[Violation]:
    old = [
        violation._replace(path=moves.get(violation.path, violation.path))
        for violation in before
        if violation.check != EDIT_ALLOWED
    ]
    new = list(after)
    for identity in _IDENTITIES:
        old, new = _without(old, new, identity), _without(new, old, identity)
    return new


def _without(
    violations: Sequence[Violation], others: Sequence[Violation], identity: Callable[[Violation], Hashable]
) -> list[Violation]:
    """Each of `others` cancels one violation of the same identity."""
    unmatched = Counter(map(identity, others))
    left = []
    for violation in violations:
        unmatched[identity(violation)] -= 1
        if unmatched[identity(violation)] < 0:
            left.append(violation)
    return left


def can_wait(violation: Violation, edited: Collection[str]) -> bool:
    """Whether it is what a change to several files looks like halfway. The check at stop still catches it."""
    if violation.check == EDIT_ALLOWED or violation.check in _IMPORT_CHAIN_CHECKS:
        return False
    return violation.check in _MISSING_NAME_CHECKS or violation.path not in edited
