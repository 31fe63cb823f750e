"""Locks between processes. SQLite's is portable, already loaded, and ends with the process that holds it."""

import sqlite3
import time
from collections.abc import Iterator
from contextlib import closing, contextmanager

from goalgate.core.errors import CannotJudge


@contextmanager
def locked(path: str, patience: float = 3600) -> Iterator[None]:
    """Hold the lock at a path, waiting up to `patience` seconds for it."""
    deadline = time.monotonic() + patience
    with closing(_take(path, deadline)):
        yield


def _take(path: str, deadline: float) -> sqlite3.Connection:
    while True:
        try:
            # SQLite's own wait cannot be interrupted, so the waiting is done here.
            connection = sqlite3.connect(path, timeout=0, check_same_thread=False)
            connection.executescript("PRAGMA journal_mode = OFF; BEGIN EXCLUSIVE")
        except sqlite3.Error as error:
            if error.sqlite_errorname != "SQLITE_BUSY" or time.monotonic() >= deadline:
                raise CannotJudge(f"cannot take the lock: {error}", path) from None
            time.sleep(0.02)
        else:
            return connection
