"""The trace on disk: an append-only, hash-chained SQLite table."""

import json
import os
import sqlite3
import time
from collections.abc import Iterator
from contextlib import closing, contextmanager
from hashlib import sha256
from typing import Any, NamedTuple

from goalgate.core.errors import CannotJudge
from goalgate.core.files import TRACE_FILE, state_folder
from goalgate.core.locks import locked
from goalgate.trace.records import (
    Detail,
    Kind,
    Record,
    body_to_json,
    detail_from_json,
    detail_to_json,
    record_from_json,
)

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


class _Row(NamedTuple):
    """The columns of a record, except its detail."""

    id: int
    change: int
    kind: str
    body: str
    detail_hash: str
    previous: str
    hash: str

    def expected_hash(self) -> str:
        return _hash(self.id, self.change, self.kind, self.body, self.detail_hash, self.previous)

    def record(self) -> Record:
        try:
            return record_from_json(self.id, self.change, self.kind, json.loads(self.body))
        except (KeyError, TypeError, ValueError):
            raise _damage(f"record {self.id} cannot be read") from None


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
                self._database = self._connect()
            return self._database.execute(statement, values).fetchall()
        except sqlite3.Error as error:
            raise _failure(error) from None

    def _connect(self) -> sqlite3.Connection:
        database = sqlite3.connect(self._path, timeout=60, check_same_thread=False)
        [version] = database.execute("PRAGMA user_version").fetchone()
        if version > FORMAT_VERSION:
            database.close()
            raise CannotJudge(f"a newer goalgate wrote this trace (format {version}); upgrade goalgate", TRACE_FILE)
        return database

    def _create(self) -> None:
        """A trace appears whole, so an empty or partial file is always damage."""
        state_folder(self._root)
        unfinished = self._path + ".new"
        for leftover in (unfinished, unfinished + "-journal"):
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

    def append(self, change: int | None, record: Record, detail: Detail) -> Record:
        """Add a record, which `commit` makes durable, and return it as stored. A change of None begins a new one."""
        if not self.exists():
            self._create()
        count, previous = self._checked_head()
        record = record._replace(time=time.strftime("%Y-%m-%dT%H:%M:%SZ", time.gmtime()))
        detail_text = json.dumps(detail_to_json(record, detail))
        row = _Row(
            id=count + 1,
            change=change or count + 1,
            kind=record.kind.value,
            body=json.dumps(body_to_json(record)),
            detail_hash=_hash(detail_text),
            previous=previous,
            hash="",
        )
        row = row._replace(hash=row.expected_hash())
        self._query("INSERT INTO records VALUES (?, ?, ?, ?, ?, ?, ?, ?)", *row, detail_text)
        self._query("UPDATE head SET count = ?, hash = ?", row.id, row.hash)
        return row.record()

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

    def _checked_head(self) -> tuple[int, str]:
        """How many records there are, and the hash of the last."""
        rows = self._query("SELECT count, hash, (SELECT count(*) FROM records) FROM head")
        if len(rows) == 1:
            [(count, last_hash, present)] = rows
            if count == present:
                return count, last_hash
        raise _damage("a record is missing")

    def records(self, change: int | None = None, kinds: tuple[Kind, ...] = ()) -> list[Record]:
        """One change's records, or those of some kinds, or all; oldest first."""
        if not self.exists():
            return []
        self._checked_head()
        if change:
            rows = self._rows("change = ?", change)
        elif kinds:
            placeholders = ", ".join("?" for _ in kinds)
            rows = self._rows(f"kind IN ({placeholders})", *kinds)
        else:
            rows = self._rows("1")
        for row in rows:
            if row.hash != row.expected_hash():
                raise _damage(f"record {row.id} was altered")
        return [row.record() for row in rows]

    def _rows(self, where: str, *values: object) -> list[_Row]:
        found = self._query(f"SELECT {_COLUMNS} FROM records WHERE {where} ORDER BY id", *values)
        return list(map(_Row._make, found))

    def detail(self, record: Record) -> Detail:
        [(text, expected_hash)] = self._query("SELECT detail, detail_hash FROM records WHERE id = ?", record.id)
        if _hash(text) != expected_hash:
            raise _damage(f"record {record.id} was altered")
        return detail_from_json(json.loads(text))

    def verify(self) -> list[str]:
        """Every break in the chain; none means that the trace is as it was written."""
        if not self.exists():
            return []
        problems = []
        last_id, last_hash = 0, ""
        for *columns, detail_text in self._query(f"SELECT {_COLUMNS}, detail FROM records ORDER BY id"):
            row = _Row._make(columns)
            if row.id != last_id + 1:
                problems.append(f"record {last_id + 1} is missing")
            elif row.previous != last_hash:
                problems.append(f"record {row.id} does not follow from the one before it")
            if row.hash != row.expected_hash() or row.detail_hash != _hash(detail_text):
                problems.append(f"record {row.id} was altered")
            last_id, last_hash = row.id, row.hash
        if self._query("SELECT count, hash FROM head") != [(last_id, last_hash)]:
            problems.append(f"record {last_id + 1} is missing, or the last one was replaced")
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
