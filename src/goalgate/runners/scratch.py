"""Scratch folders, outside the project so that no tool finds the project's settings above them."""

import os
import shutil
import sqlite3
import tempfile
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress

_PREFIX = "goalgate-scratch-"
_LOCK = "in-use"


@contextmanager
def scratch_folder() -> Iterator[str]:
    """An empty folder that is removed afterwards or, if this process is killed, by the next one."""
    _clear_abandoned()
    folder = os.path.realpath(tempfile.mkdtemp(prefix=_PREFIX))
    try:
        with closing(_lock(folder)):
            os.mkdir(files := os.path.join(folder, "files"))
            yield files
    finally:
        shutil.rmtree(folder, ignore_errors=True)


def is_abandoned(path: str) -> bool:
    """Whether a path lay in a scratch folder that has since been cleared."""
    _clear_abandoned()
    return _PREFIX in path and not os.path.exists(path)


def _lock(folder: str) -> sqlite3.Connection:
    """SQLite's lock is portable, and ends with the process that holds it."""
    connection = sqlite3.connect(os.path.join(folder, _LOCK), timeout=0, check_same_thread=False)
    try:
        connection.execute("BEGIN EXCLUSIVE")
    except sqlite3.Error:
        connection.close()
        raise
    return connection


def _clear_abandoned() -> None:
    for entry in os.scandir(tempfile.gettempdir()):
        # A folder without `files` may be one whose owner is about to lock it.
        if entry.name.startswith(_PREFIX) and os.path.isdir(os.path.join(entry.path, "files")):
            with suppress(sqlite3.Error):
                _lock(entry.path).close()
                shutil.rmtree(entry.path, ignore_errors=True)
