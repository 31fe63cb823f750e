"""A pytest plugin for a run on instrumented code: it names each test to the switch, and notes what taints the run."""

from __future__ import annotations

import json
import os
import sys
from collections.abc import Generator
from importlib import import_module
from pathlib import Path
from typing import Any

import pytest

goalgate_switch = import_module("goalgate_switch")

Wrapper = Generator[None, Any, None]

_TAINT = os.environ[goalgate_switch.LOG_VARIABLE] + ".tainted"
_INSTRUMENTED = frozenset(json.loads(Path(os.environ["GOALGATE_INSTRUMENTED"]).read_text(encoding="utf-8")))
_NAMES = frozenset(map(os.path.basename, _INSTRUMENTED))
_open, _close = os.open, os.close


def _taint() -> None:
    """The outcome may not be what the code as written would give."""
    _close(_open(_TAINT, os.O_WRONLY | os.O_CREAT))


def _note_reading_of_source(event: str, arguments: tuple[Any, ...]) -> None:
    if event != "open" or not isinstance(arguments[0], (str, os.PathLike)):
        return
    if os.path.basename(arguments[0]) not in _NAMES or os.path.realpath(arguments[0]) not in _INSTRUMENTED:
        return
    # Tracebacks, warnings and doctests read lines through `tokenize`.
    if sys._getframe(1).f_globals.get("__name__") not in ("importlib._bootstrap_external", "tokenize"):
        _taint()


sys.addaudithook(_note_reading_of_source)


@pytest.hookimpl(hookwrapper=True, tryfirst=True)
def pytest_runtest_protocol(item: Any) -> Wrapper:
    previous = goalgate_switch.begin_test(sys.modules["goalgate_probe"].id_of(item))
    yield
    goalgate_switch.begin_test(previous)


@pytest.hookimpl(hookwrapper=True)
def pytest_fixture_setup(fixturedef: Any) -> Wrapper:
    if fixturedef.scope == "function":
        yield
        return
    test = goalgate_switch.begin_test(goalgate_switch.ANY_TEST)
    yield
    goalgate_switch.begin_test(test)


def pytest_sessionfinish(session: Any) -> None:
    if session.config.getoption("cov_fail_under", None):
        _taint()
