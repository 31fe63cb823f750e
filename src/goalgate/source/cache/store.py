"""The cache: a key-value store in `.goalgate/`, which may be lost at any time and never changes a verdict."""

import io
import os
import pickle
import sqlite3
import sys
from collections.abc import Callable, Collection
from contextlib import suppress
from enum import Enum
from typing import Any, TypeVar
from zlib import crc32

import goalgate
from goalgate.config.policy import shipped
from goalgate.core.files import STATE_FOLDER, digest, read_bytes, state_folder
from goalgate.core.git import try_git

Value = TypeVar("Value")

_FILE = "cache.sqlite"
_SPARE_ROWS = 2000


class _PlainUnpickler(pickle.Unpickler):
    """Builds goalgate's own named tuples and enums, and nothing else, so a cache cannot run code."""

    def find_class(self, module: str, name: str) -> Any:
        found = super().find_class(module, name) if module.startswith("goalgate.") and "__" not in module else None
        if isinstance(found, type) and issubclass(found, tuple | Enum):
            return found
        raise pickle.UnpicklingError(f"{module}.{name} has no place in the cache")


class Store:
    """Without a root it lives in memory. Writes are held until `save`, which makes them together."""

    def __init__(self, root: str | None = None) -> None:
        self.unsaved: dict[str, bytes] = {}
        self._root = root
        self._database: sqlite3.Connection | None = None
        self._process = os.getpid()
        self._must_stamp = self._saves = True
        self._is_detached = False
        if root and os.path.isfile(self._path):
            try:
                self._open()
            except (sqlite3.Error, OSError):
                self._discard()

    @property
    def _path(self) -> str:
        return os.path.join(self._root or "", STATE_FOLDER, _FILE)

    def _connect(self) -> sqlite3.Connection:
        if self._database is None or self._process != os.getpid():
            # A connection must be neither used nor closed across a fork.
            self._inherited, self._process = self._database, os.getpid()
            self._database = sqlite3.connect(self._path, timeout=2, check_same_thread=False)
        return self._database

    def _open(self) -> None:
        query = "SELECT key, value FROM cache WHERE key IN ('home', 'code files', 'code')"
        stamps = dict(self._connect().execute(query))
        made_here = stamps.get("home") == self._home()
        # No checkout can forge the stamp, so a cache that lacks it came from elsewhere: restored, or committed.
        if not made_here and try_git(self._root or "", "ls-files", "--", STATE_FOLDER) != "":
            return self._discard()
        same_files = stamps.get("code files") == _code_stamp(os.stat)
        if not same_files and stamps.get("code") != _code_stamp(read_bytes):
            return self._discard()
        self._must_stamp = not (made_here and same_files)
        return None

    def _home(self) -> bytes:
        with suppress(OSError):
            marker = os.stat(os.path.join(self._root or "", STATE_FOLDER, ".gitignore"))
            return f"{marker.st_ino} {marker.st_ctime_ns}".encode()
        return os.urandom(8)

    def _discard(self) -> None:
        if self._database:
            self._database.close()
        self._database, self._must_stamp = None, True
        try:
            if try_git(self._root or "", "ls-files", "--", STATE_FOLDER):
                self._root = None
            else:
                os.remove(self._path)
        except OSError:
            self._root = None

    def get(self, key: str) -> Any:
        row = self.unsaved.get(key)
        if row is None and self._database:
            with suppress(sqlite3.Error):
                row = (self._connect().execute("SELECT value FROM cache WHERE key = ?", (key,)).fetchone() or [None])[0]
        if not isinstance(row, bytes) or row[:4] != _checksum(key, memoryview(row)[4:]):
            return None
        stream = io.BytesIO(row)
        stream.seek(4)
        try:
            return _PlainUnpickler(stream).load()
        except pickle.UnpicklingError:
            return None

    def put(self, key: str, value: object) -> None:
        if self._saves:
            content = pickle.dumps(value, pickle.HIGHEST_PROTOCOL)
            self.unsaved[key] = _checksum(key, content) + content

    def remember(self, key: str, stamp: object, compute: Callable[[], Value]) -> Value:
        """The value that was computed for this stamp; each key keeps only its latest."""
        known: tuple[object, Value] | None = self.get(key)
        if known is None or known[0] != stamp:
            known = stamp, compute()
            self.put(key, known)
        return known[1]

    def detached(self) -> "Store":
        """One that starts from what this one knows, for other files than those on disk. It is never saved."""
        from copy import copy

        other = copy(self)
        other.unsaved, other._is_detached = dict(self.unsaved), True
        return other

    def close(self) -> None:
        if self._database:
            self._database.close()
        self._database = None

    def stop_saving(self) -> None:
        self._saves = False

    def save(self, live_digests: Collection[str] = ()) -> None:
        if not self._root or self._is_detached or not self._saves or not (self.unsaved or self._must_stamp):
            return
        try:
            state_folder(self._root)
            if os.path.islink(self._path) or os.path.islink(os.path.dirname(self._path)):
                return
            with self._connect() as database:
                database.execute("PRAGMA synchronous = OFF")
                database.execute("CREATE TABLE IF NOT EXISTS cache (key TEXT PRIMARY KEY, value BLOB)")
                if self._must_stamp:
                    stamps = {"home": self._home(), "code files": _code_stamp(os.stat), "code": _code_stamp(read_bytes)}
                    database.executemany("REPLACE INTO cache VALUES (?, ?)", stamps.items())
                database.executemany("REPLACE INTO cache VALUES (?, ?)", self.unsaved.items())
                _prune(database, live_digests)
            self.unsaved, self._must_stamp = {}, False
        except (sqlite3.OperationalError, OSError):
            # Read-only, full or busy: the next run does the work again.
            pass
        except sqlite3.Error:
            self._discard()


def _checksum(key: str, content: bytes | memoryview) -> bytes:
    return crc32(content, crc32(key.encode())).to_bytes(4)


def _prune(database: sqlite3.Connection, live_digests: Collection[str]) -> None:
    """Facts are keyed `digest/kind`; drop those of files that are long gone."""
    if (
        live_digests
        and database.execute("SELECT count(*) FROM cache").fetchone()[0] > 4 * len(live_digests) + _SPARE_ROWS
    ):
        live = set(live_digests)
        keys = database.execute("SELECT key FROM cache WHERE key LIKE '%/%'").fetchall()
        database.executemany(
            "DELETE FROM cache WHERE key = ?", [key for key in keys if key[0].split("/")[0] not in live]
        )


def _code_stamp(read: Callable[[str], Any]) -> bytes:
    """Identifies this goalgate, by its files' times or by their content: any upgrade starts a new cache."""
    parts: list[object] = [sys.version_info[:2]]
    waiting = [os.path.dirname(goalgate.__file__), shipped("gates"), shipped("workflows")]
    while waiting:
        for entry in sorted(os.scandir(waiting.pop()), key=lambda entry: entry.name):
            if entry.name.endswith((".py", ".yaml")):
                found = read(entry.path)
                parts.append(found if isinstance(found, bytes) else (found.st_size, found.st_ctime_ns))
            elif entry.is_dir() and entry.name not in ("__pycache__", "shipped"):
                waiting.append(entry.path)
    return digest(*parts).encode()
