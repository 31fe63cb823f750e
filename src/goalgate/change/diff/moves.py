"""The base's policy, brought up to date with the files that a change moves."""

from collections import Counter
from collections.abc import Collection, Mapping, Sequence
from typing import Any

from goalgate.config.policy import Policy
from goalgate.core.names import matches_path, within
from goalgate.core.violation import Key
from goalgate.runners.git.snapshots import Edit
from goalgate.source.architecture.layout import stem_of


def moves_in(edits: Sequence[Edit]) -> dict[str, str]:
    return {old: new for old, new, *_ in edits if old and new and old != new}


def followed(base: Policy, own: Policy, moves: dict[str, str]) -> Policy:
    """An exclusion, a baseline entry or a name in a rule follows a move if the change's own policy has it do so."""
    excluded = [new for old, new in moves.items() if matches_path(old, base.exclude) and matches_path(new, own.exclude)]
    return base._replace(
        exclude=(*base.exclude, *(f"/{path}" for path in excluded)),
        baseline=followed_entries(base.baseline, own.baseline, moves),
        rules={name: _followed_rule(rule, own.rules.get(name), moves) for name, rule in base.rules.items()},
    )


def followed_entries(entries: Mapping[Key, int], wanted: Collection[Key], moves: dict[str, str]) -> Counter[Key]:
    """Each entry under the names that it has after the moves, where those are among the `wanted`."""
    found: Counter[Key] = Counter()
    for (check, path, symbol), count in entries.items():
        keys = [(check, path, symbol), (check, moves.get(path, path), symbol)]
        if moves and not any(key in wanted for key in keys):
            keys.append((check, moves.get(path, path), renamed(symbol, moves)))
        found[next((key for key in keys if key in wanted), keys[0])] += count
    return found


def _followed_rule(was: Any, now: Any, moves: dict[str, str]) -> Any:
    if isinstance(was, Mapping) and isinstance(now, Mapping):
        return {key: _followed_rule(value, now.get(key), moves) for key, value in was.items()}
    if isinstance(was, list) and isinstance(now, list):
        return [item if item in now else _among(item, now, moves) for item in was]
    return _among(was, [now], moves) if isinstance(was, str) else was


def _among(name: str, own: list[Any], moves: dict[str, str]) -> str:
    """A dotted name or a path, as one of the change's own that stands for the same files."""
    sign, bare = ("!", name[1:]) if name.startswith("!") else ("", name)
    others = [renamed(bare, moves)]
    for old, new in moves.items():
        if within(old, folder := bare.strip("/"), "/") and new.endswith(rest := old.removeprefix(folder)):
            others.append(bare.replace(folder, new.removesuffix(rest)))
    return next((sign + other for other in others if sign + other in own), name)


def renamed(symbol: str, moves: dict[str, str]) -> str:
    """A dotted name that begins with a moved module's, whichever folder is that module's source root."""
    names = {}
    for old, new in moves.items():
        was, now = stem_of(old).split("/"), stem_of(new).split("/")
        for depth in range(len(was)):
            if was[:depth] == now[:depth] and within(symbol, name := ".".join(was[depth:])):
                names[name] = ".".join(now[depth:])
    longest = max(names, key=len, default="")
    return names.get(longest, "") + symbol.removeprefix(longest)
