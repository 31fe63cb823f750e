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
from goalgate.core.digests import digest
from goalgate.core.files import STATE_FOLDER, read_bytes, state_folder
from goalgate.core.git import try_git

Value = TypeVar("Value")

_FILE = "cache.sqlite"
_PACKAGE = os.path.dirname(goalgate.__file__)
# The cache is pruned once it has more rows than this for each file, and the spare ones on top.
_ROWS_PER_FILE = 4
_SPARE_ROWS = 2000
# Each value is stored as a checksum, then a pickle.
_CHECKSUM_BYTES = 4


class _RestrictedUnpickler(pickle.Unpickler):
    """Builds goalgate's own named tuples and enums, and nothing else, so a cache cannot run code."""

    def find_class(self, module: str, name: str) -> Any:
        if module.startswith("goalgate.") and "__" not in module:
            found = super().find_class(module, name)
            if isinstance(found, type) and issubclass(found, tuple | Enum):
                return found
        raise pickle.UnpicklingError(f"{module}.{name} has no place in the cache")


class Store:
    """Without a root it lives in memory. Writes are held until `save`, which makes them together."""

    def __init__(self, root: str | None = None) -> None:
        self.unsaved: dict[str, bytes] = {}
        self._root = root
        self._database: sqlite3.Connection | None = None
        self._pid = os.getpid()
        # Whether the next save must record which folder and which goalgate the cache belongs to.
        self._must_stamp = True
        self._saves = True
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
        if self._database is None or self._pid != os.getpid():
            # A connection must be neither used nor closed across a fork, so the parent's is kept from being collected.
            self._parent_connection = self._database
            self._pid = os.getpid()
            self._database = sqlite3.connect(self._path, timeout=2, check_same_thread=False)
        return self._database

    def _open(self) -> None:
        query = "SELECT key, value FROM cache WHERE key IN ('home', 'code files', 'code')"
        stamps = dict(self._connect().execute(query))
        made_here = stamps.get("home") == self._folder_stamp()
        # No checkout can forge the stamp, so a cache that lacks it came from elsewhere: restored, or committed.
        # It is used only if git can tell that it was not committed.
        if not made_here and self._files_in_git() != "":
            self._discard()
            return
        same_files = stamps.get("code files") == _files_stamp()
        if not same_files and stamps.get("code") != _code_stamp():
            self._discard()
            return
        self._must_stamp = not (made_here and same_files)

    def _files_in_git(self) -> str | None:
        """What git tracks in the state folder; None if git cannot tell."""
        return try_git(self._root or "", "ls-files", "--", STATE_FOLDER)

    def _folder_stamp(self) -> bytes:
        """Identifies this very state folder: a copy of it has another stamp."""
        try:
            marker = os.stat(os.path.join(self._root or "", STATE_FOLDER, ".gitignore"))
        except OSError:
            return os.urandom(8)
        return f"{marker.st_ino} {marker.st_ctime_ns}".encode()

    def _discard(self) -> None:
        """Delete the cache. If git tracks it, or it cannot be deleted, carry on in memory."""
        self.close()
        self._must_stamp = True
        try:
            if self._files_in_git():
                self._root = None
            else:
                os.remove(self._path)
        except OSError:
            self._root = None

    def get(self, key: str) -> Any:
        """None if the value is missing or damaged."""
        row = self.unsaved.get(key)
        if row is None and self._database:
            with suppress(sqlite3.Error):
                found = self._connect().execute("SELECT value FROM cache WHERE key = ?", (key,)).fetchone()
                row = found[0] if found else None
        if not isinstance(row, bytes):
            return None
        if row[:_CHECKSUM_BYTES] != _checksum(key, memoryview(row)[_CHECKSUM_BYTES:]):
            return None
        stream = io.BytesIO(row)
        stream.seek(_CHECKSUM_BYTES)
        try:
            return _RestrictedUnpickler(stream).load()
        except pickle.UnpicklingError:
            return None

    def put(self, key: str, value: object) -> None:
        if self._saves:
            content = pickle.dumps(value, pickle.HIGHEST_PROTOCOL)
            self.unsaved[key] = _checksum(key, content) + content

    def remember(self, key: str, stamp: object, compute: Callable[[], Value]) -> Value:
        """The value that was computed for this stamp; each key keeps only its latest."""
        known: tuple[object, Value] | None = self.get(key)
        if known is not None:
            known_stamp, value = known
            if known_stamp == stamp:
                return value
        value = compute()
        self.put(key, (stamp, value))
        return value

    def detached(self) -> "Store":
        """One that starts from what this one knows, for other files than those on disk. It is never saved."""
        from copy import copy

        other = copy(self)
        other.unsaved = dict(self.unsaved)
        other._is_detached = True
        return other

    def close(self) -> None:
        if self._database:
            self._database.close()
        self._database = None

    def stop_saving(self) -> None:
        self._saves = False

    def save(self, live_digests: Collection[str] = ()) -> None:
        if not self._root or self._is_detached or not self._saves:
            return
        if not self.unsaved and not self._must_stamp:
            return
        try:
            state_folder(self._root)
            if os.path.islink(self._path) or os.path.islink(os.path.dirname(self._path)):
                return
            if self._database is None and os.path.isfile(self._path):
                # It was made while this run worked, perhaps by another version, whose values must not mix with these.
                self._open()
            if self._root:
                self._write(live_digests)
        except (sqlite3.OperationalError, OSError):
            # Read-only, full or busy: the next run does the work again.
            pass
        except sqlite3.Error:
            self._discard()

    def _write(self, live_digests: Collection[str]) -> None:
        with self._connect() as database:
            database.execute("PRAGMA synchronous = OFF")
            database.execute("CREATE TABLE IF NOT EXISTS cache (key TEXT PRIMARY KEY, value BLOB)")
            if self._must_stamp:
                stamps = {
                    "home": self._folder_stamp(),
                    "code files": _files_stamp(),
                    "code": _code_stamp(),
                }
                database.executemany("REPLACE INTO cache VALUES (?, ?)", stamps.items())
            database.executemany("REPLACE INTO cache VALUES (?, ?)", self.unsaved.items())
            _prune(database, live_digests)
        self.unsaved = {}
        self._must_stamp = False


def _checksum(key: str, content: bytes | memoryview) -> bytes:
    return crc32(content, crc32(key.encode())).to_bytes(_CHECKSUM_BYTES)


def _prune(database: sqlite3.Connection, live_digests: Collection[str]) -> None:
    """Facts are keyed `digest/kind`; drop those of files that are long gone."""
    if not live_digests:
        return
    (row_count,) = database.execute("SELECT count(*) FROM cache").fetchone()
    if row_count <= _ROWS_PER_FILE * len(live_digests) + _SPARE_ROWS:
        return
    live = set(live_digests)
    rows = database.execute("SELECT key FROM cache WHERE key LIKE '%/%'").fetchall()
    dead = [(key,) for (key,) in rows if key.split("/")[0] not in live]
    database.executemany("DELETE FROM cache WHERE key = ?", dead)


def _files_stamp() -> bytes:
    """Identifies this goalgate by its files' times, so that any upgrade starts a new cache."""
    # An installer replaces every file, so one can speak for all. In a checkout, any of them may have been edited.
    is_installed = os.path.basename(os.path.dirname(_PACKAGE)) in ("site-packages", "dist-packages")
    found = map(os.stat, [goalgate.__file__] if is_installed else _own_files())
    return digest(sys.version_info[:2], [(status.st_size, status.st_ctime_ns) for status in found]).encode()


def _code_stamp() -> bytes:
    """Identifies this goalgate by its content, so that a cache survives installing the same version again."""
    return digest(sys.version_info[:2], *map(read_bytes, _own_files())).encode()


def _own_files() -> list[str]:
    files = []
    waiting = [_PACKAGE, shipped("gates"), shipped("workflows")]
    while waiting:
        for entry in os.scandir(waiting.pop()):
            if entry.name.endswith((".py", ".yaml")):
                files.append(entry.path)
            elif entry.is_dir() and entry.name not in ("__pycache__", "shipped"):
                waiting.append(entry.path)
    return sorted(files)
