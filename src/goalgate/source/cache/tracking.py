"""Records what each result was computed from, so that an edit invalidates only what read it.

Whatever is read has a key:

| key | stands for |
|---|---|
| `path:name` | one definition in a file; or, with `<imports>` or `<definitions>` as the name, all of those |
| `path` | any definition in a file, for when it is not known which of them changed |
| `!path` | a file's whole content |
| `?stem` | whether there is a module or a package at a path without `.py` |
| `#files` | which files exist |
| `#b'word'` | which files contain one of the scan's markers |
| `=path:name` | a memoised query: what a name resolves to |
| `@...` | any other memoised query |
"""

from collections.abc import Callable, Iterable
from threading import local
from typing import Any, TypeVar

Value = TypeVar("Value")

# Read by a check that looked at something else, such as a compiled module; its result is never reused.
UNTRACKED = "*"
# Begins the key of a query whose value is plain data, and worth keeping between runs.
PERSISTED_PREFIX = "@@"


class Tracker(local):
    """Each thread has its own, so checks that run at once cannot muddle each other's records."""

    def __init__(self) -> None:
        # The keys that the computation in progress has read so far.
        self.reading: set[str] = set()
        # For each memoised query: its value, and the keys that it read.
        self.values: dict[str, Any] = {}
        self.reads_of: dict[str, tuple[str, ...]] = {}

    def record(self, compute: Callable[[], Value]) -> tuple[Value, set[str]]:
        """The computed value, and the keys that were read for it."""
        outer = self.reading
        self.reading = set()
        try:
            return compute(), self.reading
        finally:
            self.reading = outer

    def memoised(self, query: str, compute: Callable[[], Value]) -> Value:
        if query not in self.values:
            self.values[query], reads = self.record(compute)
            self.reads_of[query] = tuple(reads)
        self.reading.add(query)
        value: Value = self.values[query]
        return value

    def queries_behind(self, keys: Iterable[str]) -> dict[str, tuple[str, ...]]:
        """The queries that these keys depend on, however indirectly, each with what it read."""
        found: dict[str, tuple[str, ...]] = {}
        waiting = set(keys)
        while waiting:
            new_queries = [key for key in waiting if key in self.reads_of and key not in found]
            waiting = set()
            for query in new_queries:
                found[query] = self.reads_of[query]
                waiting.update(found[query])
        return found


def invalidated(changed: Iterable[str], reads_of: dict[str, tuple[str, ...]]) -> set[str]:
    """The changed keys, and every query computed from one, however indirectly."""
    stale = set(changed)
    waiting = [query for query, reads in reads_of.items() if not stale.isdisjoint(reads)]
    if not waiting:
        return stale
    readers: dict[str, list[str]] = {}
    for query, reads in reads_of.items():
        for key in reads:
            if key in reads_of:
                readers.setdefault(key, []).append(query)
    while waiting:
        query = waiting.pop()
        if query not in stale:
            stale.add(query)
            waiting += readers.get(query, ())
    return stale
