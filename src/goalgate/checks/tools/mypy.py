"""mypy finds no type errors.

It runs in the project's environment with the project's settings, or those of a folder above it. Where those name no
files, it checks the production packages; where there are no settings at all, libraries that are missing or untyped are
no error. The baseline identifies an error by its code and the function that it is in, so old errors can be listed
there. Not applicable when the project neither has nor configures mypy.
"""

import os
import re
import shlex
import time
from collections.abc import Mapping

from goalgate.change.change import Change, Outcome
from goalgate.change.test_runs.interpreter_fit import require_right_python
from goalgate.change.test_runs.suite import tool_setup
from goalgate.checks.check import ChangeCheck, Examples, Runs
from goalgate.checks.tools.tool_findings import (
    is_judged,
    located,
    not_applicable,
    project_path,
    run_if_installed,
    scope_at,
    tool_failed,
)
from goalgate.config.policy import Options
from goalgate.config.tool_settings import as_list, settings_in_force
from goalgate.core.files import state_folder, write_atomically
from goalgate.core.violation import Violation
from goalgate.runners.process import Finished
from goalgate.source.project import Project

_PLAIN_OUTPUT = ("--no-pretty", "--no-color-output", "--show-column-numbers", "--show-error-codes")
_MESSAGE = (
    r"(?m)^(?P<path>.+?)(?::(?P<line>\d+))?(?::(?P<column>\d+))?(?::\d+:\d+)?: "
    r"(?P<kind>error|note): (?P<text>.*?)(?:  \[(?P<code>[\w-]+)\])?\r?$"
)
_MISSING_MODULE = r'module named "([\w.]+)".*\[import-not-found\]'
_MAX_STEPS = 6


def check_change(change: Change, options: Options) -> Outcome:
    project = change.project
    config_path, settings = settings_in_force(project.root, "mypy") or ("", {})
    arguments = [*_PLAIN_OUTPUT, *settings_arguments(project.root), f"--cache-dir={_cache_folder(change)}"]
    env = {}
    if not _settings_choose_files(config_path, settings):
        targets = _targets(project, settings.get("exclude", []))
        if not targets:
            return Outcome(skipped="the project has no production code for mypy")
        arguments += ["--namespace-packages", "--explicit-package-bases", f"@{_write_list(change, targets)}"]
        env["MYPYPATH"] = os.pathsep.join(tool_setup(change).roots)
    _wait_for_next_second(project)
    finished = run_if_installed(change, "mypy", arguments, env=env)
    if finished is None:
        return not_applicable("mypy")
    return _outcome(change, finished)


def settings_arguments(root: str) -> list[str]:
    found = settings_in_force(root, "mypy")
    return [f"--config-file={found[0]}"] if found else ["--config-file=", "--ignore-missing-imports"]


def _settings_choose_files(config_path: str, settings: Mapping[str, object]) -> bool:
    """The files that settings in a parent folder name are relative to that folder, and may be other projects'."""
    return not config_path.startswith("../") and any(key in settings for key in ("files", "packages", "modules"))


def _write_list(change: Change, paths: list[str]) -> str:
    listing = os.path.join(change.scratch(), "targets")
    write_atomically(listing, os.fsencode("\n".join(f"./{path}" for path in paths)))
    return listing


def _cache_folder(change: Change) -> str:
    own = change.scratch() if change.intent.in_ci else os.path.join(state_folder(change.home), "mypy")
    return os.environ.get("MYPY_CACHE_DIR") or own


def _targets(project: Project, excluded: object) -> list[str]:
    """The production files. mypy applies `exclude` only to the files that it finds by itself."""
    patterns = as_list(excluded) if isinstance(excluded, list) else [str(excluded).strip()]
    by_name = {}
    for path in project.files:
        if not project.layout.is_production(path) or any(re.search(pattern, path) for pattern in patterns if pattern):
            continue
        name = project.layout.name_of(path)
        packages = name.split(".")[:-1]
        if all(package.isidentifier() for package in packages):
            by_name[name] = path
    return list(by_name.values())


def _wait_for_next_second(project: Project) -> None:
    """mypy's cache would take a later edit of the same size, within the same second, for no edit."""
    latest = max((os.path.getmtime(os.path.join(project.root, path)) for path in project.files), default=0)
    remaining = int(latest) + 1 - time.time()
    if remaining > 0:
        time.sleep(min(remaining, 1))


def _outcome(change: Change, finished: Finished) -> Outcome:
    violations = _violations(change.project, finished.stdout + finished.stderr)
    missing_modules = []
    for violation in violations:
        missing_modules += re.findall(_MISSING_MODULE, violation.message)
    if missing_modules:
        require_right_python(change, "mypy", missing_modules)
    if finished.status and not violations:
        raise tool_failed("mypy", finished)
    if finished.status != 1:
        # After an error that stops mypy, nothing else was checked, so it counts wherever it is.
        return Outcome(violations)
    return Outcome([violation for violation in violations if is_judged(change.project, violation.path)])


def _violations(project: Project, output: str) -> list[Violation]:
    violations: list[Violation] = []
    for match in re.finditer(_MESSAGE, output):
        path = project_path(project, match["path"])
        line = int(match["line"] or 1)
        if match["kind"] == "error" and os.path.isfile(os.path.join(project.root, path)):
            violations.append(_violation(project, path, line, match))
        elif violations and violations[-1].path == path and violations[-1].line == line:
            violations[-1] = _with_note(violations[-1], match["text"].strip())
    return violations


def _violation(project: Project, path: str, line: int, match: re.Match[str]) -> Violation:
    code = match["code"] or "error"
    scope = scope_at(project, path, line)
    command = shlex.join(["mypy", path])
    message = f"{match['text']} [{code}]"
    steps = [f"Fix the code or the annotations of {scope} so that they agree; `{command}` shows the error."]
    return located(project, path, line, f"{scope}:{code}", message, steps, column=int(match["column"] or 0))


def _with_note(violation: Violation, note: str) -> Violation:
    if len(violation.remediation) >= _MAX_STEPS:
        return violation
    return violation._replace(remediation=(*violation.remediation, f"mypy notes: {note}"))


_EXAMPLES = Examples(
    base="""
# shop/domain/prices.py
VAT = 20
""",
    fails="""
# shop/domain/prices.py
VAT: int = 0.2
""",
    passes="""
# shop/domain/prices.py
VAT: float = 0.2
""",
)
CHECK = ChangeCheck(check_change, _EXAMPLES, runs=Runs.TOOLS)
