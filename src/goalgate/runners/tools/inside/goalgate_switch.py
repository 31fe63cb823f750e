"""Instrumented code asks here whether a mutant is on, and so leaves word of which test reached it."""

from __future__ import annotations

import copy
import dataclasses
import decimal
import json
import os
import stat
import sys
from typing import Any

# Stands for the tests in what is reached on import or in a shared fixture, where any test may use the result.
ANY_TEST = ""
TEST_VARIABLE, MUTANT_VARIABLE, LOG_VARIABLE = "GOALGATE_TEST", "GOALGATE_MUTANT", "GOALGATE_REACHED"
# Files that are older than this were not made by the tests.
SINCE_VARIABLE = "GOALGATE_SINCE"
_MAX_DEPTH = 4

# Read once, since a test may clear the environment.
_LOG = os.environ.get(LOG_VARIABLE)
_SINCE = float(os.environ.get(SINCE_VARIABLE) or 0)
_test = os.environ.get(TEST_VARIABLE, ANY_TEST)
_active = -1
_logged: set[int] = set()
# Not the built-in `open`, which tests often patch.
_open, _write, _close, _stat = os.open, os.write, os.close, os.stat
_encode = json.JSONEncoder().encode


class OtherError(Exception):
    """What a mutant raises in place of the error that a test should expect."""


def is_on(mutant: int) -> bool:
    if _LOG and mutant not in _logged:
        _logged.add(mutant)
        descriptor = _open(_LOG, os.O_WRONLY | os.O_APPEND | os.O_CREAT)
        _write(descriptor, _encode([mutant, _test]).encode() + b"\n")
        _close(descriptor)
    return mutant == _active


def forced(mutant: int, truth: bool, value: Any) -> Any:
    """A test does not reach the mutant if the condition has that value anyway."""
    return truth if value is not truth and is_on(mutant) else value


def noted(mutant: int, deciding: bool, value: Any) -> Any:
    """Only leaves word, if an operand does not have the truth value that decides its condition."""
    if bool(value) is not deciding:
        is_on(mutant)
    return value


def altered(mutant: int, value: Any) -> Any:
    return _other_than(value, 0) if _can_alter(value) and is_on(mutant) else value


def _can_alter(value: Any) -> bool:
    kind = type(value)
    is_plain = kind in (bool, int, float, decimal.Decimal, str, bytes, list, tuple, set, dict)
    return value is None or is_plain or dataclasses.is_dataclass(kind)


def _other_than(value: Any, depth: int) -> Any:
    """A value of the same type and size, which only an exact assertion tells from the right one."""
    kind = type(value)
    if depth > _MAX_DEPTH or not _can_alter(value):
        return value
    if value is None or kind is bool:
        return not value
    if kind is str:
        return "".join(chr(ord(character) ^ 1) for character in value) or "?"
    if kind is bytes:
        return bytes(byte ^ 1 for byte in value) or b"?"
    if kind is dict:
        return {key: _other_than(item, depth + 1) for key, item in value.items()} or {None: None}
    if kind in (list, tuple, set):
        return kind([_other_than(item, depth + 1) if _can_alter(item) else None for item in value] or [None])
    if dataclasses.is_dataclass(kind):
        other = copy.copy(value)
        for field in dataclasses.fields(value):
            object.__setattr__(other, field.name, _other_than(getattr(value, field.name), depth + 1))
        return other
    return value + 1


def begin_test(test: str) -> str:
    """Name the test that is running, also to the Pythons that it starts, and give the name that was there."""
    global _test
    previous, _test = _test, test
    _logged.clear()
    os.environ[TEST_VARIABLE] = test
    return previous


def switch_on(mutant: int) -> None:
    global _active
    _active = mutant
    os.environ[MUTANT_VARIABLE] = str(mutant)
    sys.addaudithook(_spare_older_files)


def _spare_older_files(event: str, arguments: tuple[Any, ...]) -> None:
    """A mutant may skip the very check that keeps code from deleting or overwriting the user's files."""
    if event == "open":
        paths = arguments[:1] if arguments[2] & (os.O_WRONLY | os.O_RDWR) else ()
    elif event == "os.rename":
        paths = arguments[:2]
    elif event in ("os.remove", "os.truncate", "shutil.rmtree"):
        paths = arguments[:1]
    else:
        return
    for path in paths:
        if _is_older(path):
            raise PermissionError(f"goalgate keeps a mutant from changing {path}")


def _is_older(path: Any) -> bool:
    try:
        found = _stat(path)
    except (OSError, TypeError, ValueError):
        return False
    return (stat.S_ISREG(found.st_mode) or stat.S_ISDIR(found.st_mode)) and max(found.st_mtime, found.st_ctime) < _SINCE


if os.environ.get(MUTANT_VARIABLE):
    switch_on(int(os.environ[MUTANT_VARIABLE]))
