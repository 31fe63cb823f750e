"""Every built-in check. Each is a module, imported only when it has work to do.

A check's docstring says what it finds and why that matters. It may define OPTIONS (a schema for each option)
and FAILS and PASSES (example projects, which are both its tests and its docs), and it defines one of:

- `check_module(module, options)`: yields the violations in one file; results are cached file by file.
- `check_project(project, options)`: yields violations anywhere; runs every time.
- `check_change(change, options)`: returns an Outcome; runs in a workflow, again only when what it reads changes.
"""

from importlib import import_module
from typing import Any, NamedTuple

MODULE, PROJECT, CHANGE = "module", "project", "change"
# What a verdict depends on: Python files; all files but prose; the spec; all other prose.
PYTHON, CODE, SPEC, DOCS = "python", "code", "spec", "docs"


TESTS_LANE = "tests"


class Entry(NamedTuple):
    scope: str
    reads: tuple[str, ...] = (PYTHON,)
    needs_layers: bool = False
    # It starts other programs, so it may run beside others of its kind, and depends on the environment.
    runs_tools: bool = False
    # Checks in one lane take turns: two runs of a project's tests may fight over a port or a database.
    lane: str = ""
    guards_policy: bool = False
    # It judges only test code, so an edit to anything else need not even import it.
    of_tests: bool = False


_ARCHITECTURE = Entry(MODULE, needs_layers=True)
_TOOL = Entry(CHANGE, (CODE,), runs_tools=True)
_TESTS = _TOOL._replace(lane=TESTS_LANE)

CHECKS = {
    "parses": Entry(MODULE),
    "dependency-direction": _ARCHITECTURE,
    "container-injects-abstractions": _ARCHITECTURE,
    "factories-return-interfaces": _ARCHITECTURE,
    "factory-names-match-purpose": Entry(MODULE),
    "no-hard-coded-providers": Entry(MODULE),
    "dependencies-mockable": _ARCHITECTURE,
    "domain-is-pure": _ARCHITECTURE,
    "factory-interfaces-in-domain": _ARCHITECTURE,
    "acl-interfaces-exist": _ARCHITECTURE,
    "container-specified": Entry(PROJECT, needs_layers=True),
    "imports-resolve": _ARCHITECTURE,
    "import-contracts": Entry(PROJECT, (CODE,)),
    "tests-assert-something": Entry(MODULE, of_tests=True),
    "mocks-match-reality": Entry(MODULE, of_tests=True),
    "no-test-doubles-in-production": Entry(MODULE),
    "intent-stated": Entry(CHANGE, (SPEC,)),
    "specification-complete": Entry(CHANGE, (SPEC,)),
    "domain-types-defined": Entry(CHANGE, (SPEC, PYTHON), needs_layers=True),
    "scenarios-defined": Entry(CHANGE, (SPEC, CODE)),
    "scenarios-run": _TESTS,
    "tests-failing": _TESTS,
    "tests-passing": _TESTS,
    "tests-not-weakened": _TESTS,
    "no-stubs": Entry(CHANGE),
    "pytest": _TESTS,
    "mypy": _TOOL,
    "ruff": _TOOL,
    "formatter": _TOOL,
    "docs-match-code": Entry(CHANGE, (SPEC, DOCS, CODE)),
    "tests-prove-change": _TESTS,
    "tests-catch-gutting": _TESTS,
    "policy-not-weakened": Entry(CHANGE, (SPEC, CODE), guards_policy=True),
}


def load(check: str) -> Any:
    return import_module(f"goalgate.checks.{check.replace('-', '_')}")


def description_of(check: str) -> str:
    """A check's docstring, read from its source, since PYTHONOPTIMIZE=2 strips it from the module."""
    import ast
    import inspect

    return ast.get_docstring(ast.parse(inspect.getsource(load(check)))) or ""


def logic_of(check: str) -> Any:
    """The module that judges a check; one module judges all of a user's rules."""
    return load(check if check in CHECKS else "user-rules")


def options_of(check: str) -> dict[str, Any]:
    return getattr(load(check), "OPTIONS", {}) if check in CHECKS else {}
