"""The base's policy, brought up to date with the files that a change moves."""

from collections import Counter
from collections.abc import Sequence

from goalgate.config.policy import Policy
from goalgate.core.names import matches_path, within
from goalgate.runners.snapshots import Edit
from goalgate.source.layout import stem_of


def moves_in(edits: Sequence[Edit]) -> dict[str, str]:
    return {old: new for old, new, *_ in edits if old and new and old != new}


def followed(base: Policy, own: Policy, moves: dict[str, str]) -> Policy:
    """An exclusion or a baseline entry follows a move if the change's own policy has it do so."""
    excluded = [new for old, new in moves.items() if matches_path(old, base.exclude) and matches_path(new, own.exclude)]
    baseline: Counter[tuple[str, str, str]] = Counter()
    for (check, path, symbol), count in base.baseline.items():
        keys = [(check, path, symbol), (check, moves.get(path, path), symbol)]
        if moves and own.baseline.keys().isdisjoint(keys):
            keys.append((check, moves.get(path, path), _renamed(symbol, moves)))
        baseline[next((key for key in keys if key in own.baseline), keys[0])] += count
    return base._replace(exclude=(*base.exclude, *(f"/{path}" for path in excluded)), baseline=baseline)


def _renamed(symbol: str, moves: dict[str, str]) -> str:
    """A dotted name that begins with a moved module's, whichever folder is that module's source root."""
    names = {}
    for old, new in moves.items():
        was, now = stem_of(old).split("/"), stem_of(new).split("/")
        for depth in range(len(was)):
            if was[:depth] == now[:depth] and within(symbol, name := ".".join(was[depth:])):
                names[name] = ".".join(now[depth:])
    longest = max(names, key=len, default="")
    return names.get(longest, "") + symbol.removeprefix(longest)
