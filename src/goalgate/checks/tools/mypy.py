"""mypy finds no type errors.

It runs in the project's environment with the project's settings, or those of a folder above it.
Where those name no files, it checks the production
packages; where there are no settings at all, libraries that are missing or untyped are no error. Each error is keyed
by its code and the function that holds it, so the baseline can hold old ones. Not applicable when the project
neither has nor configures mypy.
"""

import os
import re
import shlex
import time

from goalgate.change.change import Change, Outcome
from goalgate.change.test_runs.interpreter_fit import require_fit
from goalgate.change.test_runs.suite import bench_of
from goalgate.checks.check import ChangeCheck, Examples, Runs
from goalgate.checks.tools.tool_findings import absent, broke, is_judged, located, relative, run_if_there, scope_at
from goalgate.config.policy import Options
from goalgate.config.tool_settings import as_list, settings_in_force
from goalgate.core.files import state_folder, write_atomically
from goalgate.core.violation import Violation
from goalgate.source.project import Project

_PLAIN_OUTPUT = ("--no-pretty", "--no-color-output", "--show-column-numbers", "--show-error-codes")
_MESSAGE = (
    r"(?m)^(?P<path>.+?)(?::(?P<line>\d+))?(?::(?P<column>\d+))?(?::\d+:\d+)?: "
    r"(?P<kind>error|note): (?P<text>.*?)(?:  \[(?P<code>[\w-]+)\])?\r?$"
)
_MISSING_MODULE = r'module named "([\w.]+)".*\[import-not-found\]'


def check_change(change: Change, options: Options) -> Outcome:
    project = change.project
    config, settings = settings_in_force(project.root, "mypy") or ("", {})
    arguments = [*_PLAIN_OUTPUT, *settings_arguments(project.root), f"--cache-dir={_cache(change)}"]
    env = {}
    # The files that settings in a parent folder name are relative to that folder, and may be other projects'.
    if config.startswith("../") or not any(key in settings for key in ("files", "packages", "modules")):
        if not (targets := _targets(project, settings.get("exclude", []))):
            return Outcome(skipped="the project has no production code for mypy")
        listing = os.path.join(change.scratch(), "targets")
        write_atomically(listing, os.fsencode("\n".join(f"./{path}" for path in targets)))
        arguments += ["--namespace-packages", "--explicit-package-bases", f"@{listing}"]
        env["MYPYPATH"] = os.pathsep.join(bench_of(change).roots)
    _outwait_last_edit(project)
    finished = run_if_there(change, "mypy", arguments, env=env)
    if finished is None:
        return absent("mypy")
    violations = _violations(project, finished.stdout + finished.stderr)
    missing = [name for found in violations for name in re.findall(_MISSING_MODULE, found.message)]
    if missing:
        require_fit(change, "mypy", missing)
    if finished.status and not violations:
        raise broke("mypy", finished)
    # After an error that stops mypy, nothing else was checked, so it counts wherever it is.
    return Outcome([found for found in violations if finished.status != 1 or is_judged(project, found.path)])


def settings_arguments(root: str) -> list[str]:
    found = settings_in_force(root, "mypy")
    return [f"--config-file={found[0]}"] if found else ["--config-file=", "--ignore-missing-imports"]


def _cache(change: Change) -> str:
    own = change.scratch() if change.intent.in_ci else os.path.join(state_folder(change.home), "mypy")
    return os.environ.get("MYPY_CACHE_DIR") or own


def _targets(project: Project, excluded: object) -> list[str]:
    """The production files. mypy applies `exclude` only to the files that it finds by itself."""
    patterns = as_list(excluded) if isinstance(excluded, list) else [str(excluded).strip()]
    by_name = {
        project.layout.name_of(path): path
        for path in project.files
        if project.layout.is_production(path)
        and not any(pattern and re.search(pattern, path) for pattern in patterns)
        and all(part.isidentifier() for part in project.layout.name_of(path).split(".")[:-1])
    }
    return list(by_name.values())


def _outwait_last_edit(project: Project) -> None:
    """mypy's cache would take a later edit of the same size, within the same second, for no edit."""
    latest = max((os.path.getmtime(os.path.join(project.root, path)) for path in project.files), default=0)
    time.sleep(min(max(int(latest) + 1 - time.time(), 0), 1))


def _violations(project: Project, output: str) -> list[Violation]:
    found: list[Violation] = []
    for match in re.finditer(_MESSAGE, output):
        path, line = relative(project, match["path"]), int(match["line"] or 1)
        if match["kind"] == "error" and os.path.isfile(os.path.join(project.root, path)):
            code, scope = match["code"] or "error", scope_at(project, path, line)
            command = shlex.join(["mypy", path])
            steps = [f"Fix the code or the annotations of {scope} so that they agree; `{command}` shows the error."]
            message = f"{match['text']} [{code}]"
            column = int(match["column"] or 0)
            found.append(located(project, path, line, f"{scope}:{code}", message, steps, column=column))
        elif found and (found[-1].path, found[-1].line) == (path, line) and len(found[-1].remediation) < 6:
            found[-1] = found[-1]._replace(remediation=(*found[-1].remediation, f"mypy notes: {match['text'].strip()}"))
    return found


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
