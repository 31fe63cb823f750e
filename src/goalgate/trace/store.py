"""The trace on disk: an append-only, hash-chained SQLite table."""

import json
import os
import sqlite3
import time
from collections.abc import Iterator, Mapping
from contextlib import closing, contextmanager
from hashlib import sha256
from typing import Any, NamedTuple

from goalgate.core.errors import CannotJudge
from goalgate.core.files import TRACE_FILE, state_folder
from goalgate.core.locks import locked

FORMAT_VERSION = 1
_SCHEMA = f"""
BEGIN;
CREATE TABLE records (
    id INTEGER PRIMARY KEY, change INTEGER NOT NULL, kind TEXT NOT NULL, body TEXT NOT NULL,
    detail_hash TEXT NOT NULL, previous TEXT NOT NULL, hash TEXT NOT NULL, detail TEXT NOT NULL
);
CREATE INDEX by_change ON records (change);
CREATE INDEX by_kind ON records (kind);
CREATE TABLE head (count INTEGER NOT NULL, hash TEXT NOT NULL);
INSERT INTO head VALUES (0, '');
PRAGMA user_version = {FORMAT_VERSION};
COMMIT;
"""
_COLUMNS = "id, change, kind, body, detail_hash, previous, hash"

Json = Mapping[str, Any]


class Record(NamedTuple):
    id: int
    # The id of the `start` record of the change that this belongs to.
    change: int
    kind: str
    # What replay needs, and `time`. The bulk, such as violations and prompts, is in `Trace.detail`.
    body: Json


class Trace:
    def __init__(self, root: str) -> None:
        self._path = os.path.join(root, TRACE_FILE)
        self._root = root
        self._database: sqlite3.Connection | None = None

    def exists(self) -> bool:
        return os.path.exists(self._path)

    def _query(self, statement: str, *values: object) -> list[Any]:
        try:
            if self._database is None:
                self._database = sqlite3.connect(self._path, timeout=60, check_same_thread=False)
                version = self._database.execute("PRAGMA user_version").fetchone()[0]
                if version > FORMAT_VERSION:
                    self._database = None
                    raise CannotJudge(
                        f"a newer goalgate wrote this trace (format {version}); upgrade goalgate", TRACE_FILE
                    )
            return self._database.execute(statement, values).fetchall()
        except sqlite3.Error as error:
            raise _failure(error) from None

    def _create(self) -> None:
        """A trace appears whole, so an empty or partial file is always damage."""
        state_folder(self._root)
        for leftover in (unfinished := self._path + ".new", unfinished + "-journal"):
            if os.path.exists(leftover):
                os.remove(leftover)
        try:
            with closing(sqlite3.connect(unfinished)) as database:
                database.executescript(_SCHEMA)
        except sqlite3.Error as error:
            raise _failure(error) from None
        os.replace(unfinished, self._path)

    @contextmanager
    def locked(self) -> Iterator[None]:
        """One writer at a time. What it has not committed by the end is dropped."""
        with locked(os.path.join(state_folder(self._root), "trace.lock")):
            try:
                yield
            finally:
                self.abandon()

    def append(self, change: int | None, kind: str, body: Json, detail: Json) -> Record:
        """Add a record, which `commit` makes durable. A change of None begins a new one."""
        if not self.exists():
            self._create()
        [(count, previous)] = self._head()
        stamped = {**body, "time": time.strftime("%Y-%m-%dT%H:%M:%SZ", time.gmtime())}
        bulk = json.dumps(detail)
        row = (count + 1, change or count + 1, kind, json.dumps(stamped), _hash(bulk), previous)
        self._query("INSERT INTO records VALUES (?, ?, ?, ?, ?, ?, ?, ?)", *row, _hash(*row), bulk)
        self._query("UPDATE head SET count = ?, hash = ?", count + 1, _hash(*row))
        return Record(row[0], row[1], kind, json.loads(row[3]))

    def commit(self) -> None:
        if self._database and self._database.in_transaction:
            self._query("COMMIT")

    def close(self) -> None:
        if self._database:
            self._database.close()
        self._database = None

    def abandon(self) -> None:
        if self._database:
            self._database.rollback()

    def _head(self) -> list[Any]:
        head = self._query("SELECT count, hash, (SELECT count(*) FROM records) FROM head")
        if len(head) != 1 or head[0][0] != head[0][2]:
            raise _damage("a record is missing")
        return [head[0][:2]]

    def records(self, change: int | None = None, kinds: tuple[str, ...] = ()) -> list[Record]:
        """One change's records, or those of some kinds, or all; oldest first."""
        if not self.exists():
            return []
        self._head()
        where = "change = ?" if change else f"kind IN ({', '.join('?' * len(kinds))})" if kinds else "1"
        rows = self._query(
            f"SELECT {_COLUMNS} FROM records WHERE {where} ORDER BY id", *([change] if change else kinds)
        )
        for row in rows:
            if _hash(*row[:-1]) != row[-1]:
                raise _damage(f"record {row[0]} was altered")
        return [Record(row[0], row[1], row[2], json.loads(row[3])) for row in rows]

    def detail(self, record: Record) -> Json:
        [(bulk, expected)] = self._query("SELECT detail, detail_hash FROM records WHERE id = ?", record.id)
        if _hash(bulk) != expected:
            raise _damage(f"record {record.id} was altered")
        found: Json = json.loads(bulk)
        return found

    def verify(self) -> list[str]:
        """Every break in the chain; none means that the trace is as it was written."""
        problems, expected_id, expected_hash = [], 1, ""
        for *row, own, bulk in (
            self._query(f"SELECT {_COLUMNS}, detail FROM records ORDER BY id") if self.exists() else ()
        ):
            if row[0] != expected_id:
                problems.append(f"record {expected_id} is missing")
            elif row[5] != expected_hash:
                problems.append(f"record {row[0]} does not follow from the one before it")
            if _hash(*row) != own or _hash(bulk) != row[4]:
                problems.append(f"record {row[0]} was altered")
            expected_id, expected_hash = row[0] + 1, own
        if self.exists() and self._query("SELECT count, hash FROM head") != [(expected_id - 1, expected_hash)]:
            problems.append(f"record {expected_id} is missing, or the last one was replaced")
        return problems


def _hash(*fields: object) -> str:
    return sha256("\n".join(map(str, fields)).encode(errors="replace")).hexdigest()


def _failure(error: sqlite3.Error) -> CannotJudge:
    name = getattr(error, "sqlite_errorname", "")
    if name.startswith(("SQLITE_FULL", "SQLITE_IOERR", "SQLITE_READONLY", "SQLITE_CANTOPEN", "SQLITE_BUSY")):
        return CannotJudge(f"cannot use the trace ({error}); nothing was recorded", TRACE_FILE)
    return _damage(str(error))


def _damage(problem: str) -> CannotJudge:
    advice = "goalgate leaves it as it is: restore it from a copy, or move it aside and run `goalgate start` again"
    return CannotJudge(f"the trace is damaged ({problem}). {advice}", TRACE_FILE)
