"""Records what each result was computed from, so that an edit invalidates only what read it."""

from collections.abc import Callable, Iterable
from threading import local
from typing import Any, TypeVar

Value = TypeVar("Value")

# Read by a check that looked at something else, such as a compiled module; its result is never reused.
UNTRACKED = "*"
# Begins the token of a query whose value is plain data, and worth keeping between runs.
LASTING = "@@"


class Tracker(local):
    """Keys are strings: a fact (`path:name`), a file's existence (`?path`), or the token of a memoised query.

    Each thread has its own, so checks that run at once cannot muddle each other's records.
    """

    def __init__(self) -> None:
        self.reading: set[str] = set()
        self.values: dict[str, Any] = {}
        self.reads_of: dict[str, tuple[str, ...]] = {}

    def record(self, compute: Callable[[], Value]) -> tuple[Value, set[str]]:
        outer, self.reading = self.reading, set()
        try:
            return compute(), self.reading
        finally:
            self.reading = outer

    def memoised(self, token: str, compute: Callable[[], Value]) -> Value:
        if token not in self.values:
            self.values[token], reads = self.record(compute)
            self.reads_of[token] = tuple(reads)
        self.reading.add(token)
        value: Value = self.values[token]
        return value

    def queries_behind(self, keys: Iterable[str]) -> dict[str, tuple[str, ...]]:
        """What these keys' queries read, however indirectly. Other queries gave no result that is kept."""
        found: dict[str, tuple[str, ...]] = {}
        waiting = set(keys)
        while waiting := {key for key in waiting if key in self.reads_of and key not in found}:
            found.update({token: self.reads_of[token] for token in waiting})
            waiting = {key for token in waiting for key in found[token]}
        return found


def invalidated(changed: Iterable[str], reads_of: dict[str, tuple[str, ...]]) -> set[str]:
    """The changed keys, and every token computed from one, however indirectly."""
    stale = set(changed)
    waiting = [token for token, reads in reads_of.items() if not stale.isdisjoint(reads)]
    readers: dict[str, list[str]] = {}
    for token, reads in reads_of.items() if waiting else ():
        for key in reads:
            if key in reads_of:
                readers.setdefault(key, []).append(token)
    while waiting:
        if (token := waiting.pop()) not in stale:
            stale.add(token)
            waiting += readers.get(token, ())
    return stale
