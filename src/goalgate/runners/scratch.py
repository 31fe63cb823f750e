"""Scratch folders that clear up after themselves, even when their owner is killed."""

import os
import shutil
import sqlite3
import time
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress

_PREFIX = "goalgate-scratch-"
_LOCK = "in-use"
_SECONDS_TO_LOCK = 60


@contextmanager
def scratch_folder(inside: str | None = None) -> Iterator[str]:
    """An empty folder; by default outside the project, so that no tool finds the project's settings above it."""
    inside = inside or _temporary()
    _clear_abandoned(inside)
    os.mkdir(folder := os.path.join(inside, _PREFIX + os.urandom(8).hex()), 0o700)
    try:
        with closing(_lock(folder)):
            os.mkdir(files := os.path.join(folder, "files"))
            yield files
    finally:
        shutil.rmtree(folder, ignore_errors=True)


def is_abandoned(path: str) -> bool:
    """Whether a path lay in a scratch folder that has since been cleared."""
    _clear_abandoned(_temporary())
    return _PREFIX in path and not os.path.exists(path)


def _temporary() -> str:
    import tempfile

    return os.path.realpath(tempfile.gettempdir())


def _lock(folder: str) -> sqlite3.Connection:
    """SQLite's lock is portable, and ends with the process that holds it."""
    connection = sqlite3.connect(os.path.join(folder, _LOCK), timeout=0, check_same_thread=False)
    try:
        connection.execute("PRAGMA journal_mode = OFF")
        connection.execute("BEGIN EXCLUSIVE")
    except sqlite3.Error:
        connection.close()
        raise
    return connection


def _clear_abandoned(inside: str) -> None:
    for entry in os.scandir(inside):
        if entry.name.startswith(_PREFIX) and entry.is_dir(follow_symlinks=False):
            with suppress(sqlite3.Error, OSError):
                # A new folder without `files` may be one whose owner is about to lock it.
                if os.path.isdir(f"{entry.path}/files") or time.time() - entry.stat().st_mtime > _SECONDS_TO_LOCK:
                    _lock(entry.path).close()
                    shutil.rmtree(entry.path, ignore_errors=True)
