"""A pytest plugin that collects once, and then tries each mutant in a fork of itself."""

from __future__ import annotations

import json
import os
import select
import signal
import sys
import time
from contextlib import suppress
from importlib import import_module
from pathlib import Path
from typing import Any

import pytest

goalgate_switch = import_module("goalgate_switch")

_ORDER_FILE = os.environ["GOALGATE_TRIALS"]
_ORDER = json.loads(Path(_ORDER_FILE).read_text(encoding="utf-8"))
_PASSED = b"."
_read, _write, _exit, _now = os.read, os.write, os._exit, time.monotonic


@pytest.hookimpl(tryfirst=True)
def pytest_runtestloop(session: Any) -> bool:
    """For each mutant, writes whether a test noticed it: true, false, or null if the tests fail here without it."""
    by_name: dict[str, list[Any]] = {}
    for item in session.items:
        for name in sys.modules["goalgate_probe"].names_of(item):
            by_name.setdefault(name, []).append(item)
    if hasattr(session.config, "_tmp_path_factory"):
        # Otherwise each fork would make a folder of its own, and never clear it away.
        session.config._tmp_path_factory.getbasetemp()
    killers: list[Any] = []
    deadline = _now() + _ORDER["seconds"]
    with open(_ORDER_FILE + ".verdicts", "w", encoding="utf-8", buffering=1) as verdicts:
        for mutant, tests in _ORDER["trials"]:
            if _now() > deadline:
                break
            items = _items_of(tests, by_name)
            verdict = _is_noticed(session, mutant, items, killers) if items else None
            verdicts.write(json.dumps([mutant, verdict]) + "\n")
    return True


def _items_of(tests: list[list[str]], by_name: dict[str, list[Any]]) -> list[Any]:
    """None unless all are found. A case's id may differ from run to run, so its test's other cases may stand in."""
    found: dict[Any, None] = {}
    for case, test in tests:
        items = by_name.get(case) or by_name.get(test)
        if not items:
            return []
        found.update(dict.fromkeys(items))
    return list(found)


def _is_noticed(session: Any, mutant: int, items: list[Any], killers: list[Any]) -> bool | None:
    # A test that noticed one mutant is likely to notice its neighbour.
    first = [item for item in killers[-3:] if item in items]
    items = list(dict.fromkeys([*reversed(first), *items]))
    passed = _count_passed(session, mutant, items)
    if passed == len(items):
        return False
    tried = items[: passed + 1]
    if _count_passed(session, None, tried) < len(tried):
        return None
    killers.append(tried[-1])
    return True


def _count_passed(session: Any, mutant: int | None, items: list[Any]) -> int:
    """How many pass before one fails, crashes or hangs."""
    reading, writing = os.pipe()
    child = os.fork()
    if not child:
        try:
            _run(session, mutant, items, writing)
        finally:
            _exit(0)
    os.close(writing)
    passed = 0
    while select.select([reading], [], [], _ORDER["hang"])[0] and _read(reading, 1) == _PASSED:
        passed += 1
    with suppress(ProcessLookupError):
        os.kill(child, signal.SIGKILL)
    os.waitpid(child, 0)
    os.close(reading)
    return passed


def _run(session: Any, mutant: int | None, items: list[Any], progress: int) -> None:
    if mutant is not None:
        goalgate_switch.switch_on(mutant)
    failed_before = session.testsfailed
    for position, item in enumerate(items, start=1):
        following = items[position] if position < len(items) else None
        item.config.hook.pytest_runtest_protocol(item=item, nextitem=following)
        if session.testsfailed > failed_before:
            # Shared fixtures may hold a server or a database.
            session._setupstate.teardown_exact(None)
            break
        _write(progress, _PASSED)
    # A process that a test left running keeps the pipe open.
    _write(progress, b"!")
