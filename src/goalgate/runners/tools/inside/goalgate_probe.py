"""A pytest plugin that writes down what really happened to each test, before any other plugin can restate it."""

from __future__ import annotations

import inspect
import json
import os
import sys
from collections.abc import Generator
from pathlib import Path
from typing import Any

import pytest
from _pytest.skipping import xfailed_key

Wrapper = Generator[None, Any, None]

_FOLDER = os.environ["GOALGATE_PROBE"]
_ORDER = json.loads(Path(_FOLDER, "order.json").read_text(encoding="utf-8"))
_ROOT = os.path.realpath(_ORDER["root"]) + os.sep
# One file for each process, since xdist runs several.
_EVENTS = os.open(os.path.join(_FOLDER, f"{os.getpid()}.events"), os.O_WRONLY | os.O_APPEND | os.O_CREAT)
_write, _encode = os.write, json.JSONEncoder(default=str).encode
_raised: dict[Any, BaseException] = {}
# Each test as it was collected; xdist may change its id afterwards.
_collected: dict[Any, dict[str, Any]] = {}
# The import error behind each name that `import_what_exists` left unbound.
_unbound: dict[str, ImportError] = {}


def _record(event: str, **facts: Any) -> None:
    _write(_EVENTS, _encode({"event": event, **facts}).encode() + b"\n")


def _relative(path: object) -> str:
    """Empty for what is not the project's own."""
    place = os.path.abspath(os.path.join(_ROOT, str(path)))
    is_ours = path and place.startswith(_ROOT) and "site-packages" not in place and not str(path).startswith("<")
    return place[len(_ROOT) :].replace(os.sep, "/") if is_ours else ""


class _Absent:
    """Keeps an installed copy of the project from supplying the modules that this tree lacks."""

    names = frozenset(_ORDER["absent"])

    def find_spec(self, name: str, *_: Any, **__: Any) -> None:
        if name in self.names:
            raise ModuleNotFoundError(f"No module named {name!r}", name=name)


sys.meta_path.insert(0, _Absent())


def import_what_exists(namespace: dict[str, Any], imports: dict[str, str]) -> None:
    """Stands in for a test file's import of the project, so that only the tests that use a missing name fail."""
    for statement, name in imports.items():
        try:
            exec(statement, namespace)
        except ImportError as error:
            if (error.name or "").partition(".")[0] not in _ORDER["packages"]:
                raise
            _unbound[name] = error


def _describe(error: BaseException) -> dict[str, Any]:
    while type(error).__name__ in ("CollectError", "ConftestImportFailure") and error.__cause__:
        error = error.__cause__
    frames = _own_frames(error)
    if type(error) is NameError:
        error = _unbound.get(_first_quoted(str(error))) or _unbound.get("*") or error
    message = _message_of(error).replace(_ROOT, "")
    module = ""
    if isinstance(error, ImportError):
        module = error.name or ""
    elif isinstance(error, AttributeError) and message.startswith("module '"):
        module = _first_quoted(message)
    kinds = [kind.__name__ for kind in type(error).__mro__]
    return {"kinds": kinds, "message": message[:2000], "frames": frames, "module": module}


def _first_quoted(text: str) -> str:
    return text.partition("'")[2].partition("'")[0]


def _own_frames(error: BaseException) -> list[tuple[str, int]]:
    """The project's lines in the traceback, outermost first."""
    frames, trace = [], error.__traceback__
    while trace:
        frames.append((_relative(trace.tb_frame.f_code.co_filename), trace.tb_lineno or 1))
        trace = trace.tb_next
    if isinstance(error, SyntaxError):
        frames.append((_relative(error.filename), error.lineno or 1))
    return [(path, line) for path, line in frames if path]


def _message_of(error: BaseException) -> str:
    if isinstance(error, pytest.FixtureLookupError):
        return f"fixture {error.argname!r} not found"
    if type(error).__name__ == "MultipleDoctestFailures":
        error = vars(error)["failures"][0]
    if type(error).__name__ == "DocTestFailure":
        # Its own text says only which doctest it is.
        example, got = vars(error)["example"], vars(error)["got"]
        return f"`{example.source.strip()}` gives {got.strip()!r}, not {example.want.strip()!r}"
    try:
        return str(error)
    except Exception:
        return ""


@pytest.hookimpl(hookwrapper=True)
def pytest_load_initial_conftests() -> Wrapper:
    outcome = yield
    if outcome.excinfo:
        path = _relative(getattr(outcome.excinfo[1], "path", ""))
        _record("uncollected", path=path, status="failed", failure=_describe(outcome.excinfo[1]))


@pytest.hookimpl(hookwrapper=True)
def pytest_cmdline_main(config: Any) -> Wrapper:
    """A few chosen tests are done before xdist's workers would have started."""
    if _ORDER["only"] is not None and hasattr(config.option, "numprocesses"):
        config.option.numprocesses = 0
    yield


@pytest.hookimpl(tryfirst=True)
def pytest_ignore_collect(collection_path: Path) -> bool | None:
    path, wanted = _relative(collection_path), _ORDER["files"]
    if wanted is None or not path or collection_path.name == "__init__.py":
        return None
    return None if any(f"{file}/".startswith(f"{path}/") for file in wanted) else True


@pytest.hookimpl(hookwrapper=True, trylast=True)
def pytest_make_collect_report(collector: Any) -> Wrapper:
    report = (yield).get_result()
    if not report.passed:
        raised = getattr(getattr(report, "call", None), "excinfo", None)
        failure = _describe(raised.value if raised else RuntimeError(report.longrepr))
        _record("uncollected", path=_relative(collector.path), status=report.outcome, failure=failure)


def _facts(item: Any) -> dict[str, Any]:
    function: Any = getattr(item, "function", None)
    classes = [node.name for node in item.listchain() if isinstance(node, pytest.Class)]
    name = ".".join([*classes, getattr(item, "originalname", item.name)])
    original = inspect.unwrap(function)
    code = getattr(original, "__code__", None)
    facts = {"id": item.nodeid, "path": _relative(item.path), "name": name, "line": (item.location[1] or 0) + 1}
    known_as = [(facts["path"], name), (facts["path"], ".".join(classes))]
    if code:
        known_as.append((_relative(code.co_filename), original.__qualname__))
        scenario = _scenario_of(function)
        if scenario:
            facts["feature"], facts["scenario"] = _relative(scenario.feature.filename), scenario.name
            facts["line"] = scenario.line_number
            known_as.append((facts["feature"], scenario.name))
    aliases = sorted({"::".join(pair) for pair in known_as if all(pair)})
    return {**facts, "aliases": aliases, "examples": _examples(item)}


def _scenario_of(function: Any) -> Any:
    """pytest-bdd keeps it in a registry, or in older versions on the function."""
    registry = getattr(sys.modules.get("pytest_bdd.scenario"), "scenario_wrapper_template_registry", {})
    return registry.get(function) or getattr(function, "__scenario__", None)


def _examples(item: Any) -> list[tuple[str, str]]:
    """A doctest's statements, each with the output that it expects."""
    if not hasattr(item, "dtest"):
        return []
    from doctest import SKIP

    running = [example for example in item.dtest.examples if not example.options.get(SKIP)]
    return [(" ".join(example.source.partition("# doctest:")[0].split()), example.want.strip()) for example in running]


def pytest_itemcollected(item: Any) -> None:
    _collected[item] = _facts(item)
    _record("collected", **_collected[item])


def id_of(item: Any) -> str:
    if item not in _collected:
        pytest_itemcollected(item)
    return str(_collected[item]["id"])


def names_of(item: Any) -> list[str]:
    return [id_of(item), *_collected[item]["aliases"]]


@pytest.hookimpl(trylast=True)
def pytest_collection_modifyitems(items: list[Any]) -> None:
    if _ORDER["only"] is not None:
        wanted = set(_ORDER["only"])
        items[:] = [item for item in items if wanted.intersection(names_of(item))]


def pytest_collection_finish(session: Any) -> None:
    _record("selected", ids=[id_of(item) for item in session.items])


@pytest.hookimpl(hookwrapper=True, tryfirst=True)
def pytest_runtest_setup(item: Any) -> Wrapper:
    _record("started", id=id_of(item))
    yield


@pytest.hookimpl(hookwrapper=True, trylast=True)
def pytest_pyfunc_call(pyfuncitem: Any) -> Wrapper:
    """The innermost wrapper sees an exception that an outer one swallows."""
    outcome = yield
    if outcome.excinfo:
        _raised[pyfuncitem] = outcome.excinfo[1]


@pytest.hookimpl(hookwrapper=True, trylast=True)
def pytest_runtest_makereport(item: Any, call: Any) -> Wrapper:
    report = (yield).get_result()
    swallowed = _raised.pop(item, None)
    error = call.excinfo.value if call.excinfo else swallowed
    failure = _describe(error) if error is not None else None
    kinds = failure["kinds"] if failure else []
    if "XFailed" in kinds:
        status = "xfailed"
    elif "Skipped" in kinds or "SkipTest" in kinds:
        status = "skipped"
    elif (failure or call.when == "call") and item.stash.get(xfailed_key, None):
        status = "xfailed"
    else:
        status = "failed" if failure or report.failed else "passed"
    _record("ran", id=id_of(item), phase=call.when, status=status, failure=failure, seconds=call.duration)


def pytest_sessionfinish(session: Any) -> None:
    if not hasattr(session.config, "workerinput"):
        _record("finished")
