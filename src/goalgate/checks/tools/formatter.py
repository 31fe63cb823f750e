"""The code is formatted: by black where the project uses it, else by ruff format.

A project uses black if it configures it, or if it has no ruff format settings and its pre-commit hooks or its
requirements name black. No file is changed. Each unformatted file is one violation, at its first difference. Not
applicable when the project has neither tool, or where its CI, hooks and task runners run `ruff check` and no formatter.
"""

import re
import shlex
from glob import glob

from goalgate.change.change import Change, Outcome, is_prose
from goalgate.checks.check import ChangeCheck, Examples, Runs
from goalgate.checks.tools.own_commands import RUNS_RUFF_CHECK, commands_on_base, lowered_outside_commands
from goalgate.checks.tools.tool_findings import (
    configured_in,
    is_judged,
    located,
    not_applicable,
    project_path,
    run_if_installed,
    tool_failed,
)
from goalgate.config.policy import Options
from goalgate.config.tool_settings import settings_in_force
from goalgate.core.files import read_bytes
from goalgate.core.violation import Violation
from goalgate.runners.process import Finished
from goalgate.source.project import Project

_DIFFERENCE = (
    r"(?m)^--- (?P<path>[^\t\n]+?)(?::cell \d+)?(?:\t.*)?\n\+\+\+ .*\n@@ -(?P<line>\d+).*\n(?P<same>(?: .*\n)*)"
)
_UNREADABLE = r"(?m)^error: (?:Failed to parse|cannot (?:format|parse:?)) (?P<path>.+?\.pyi?):(?P<line>\d+)?"
_RUNS_A_FORMATTER = r"ruff\W+format|black"
_NAMES_BLACK = rb"""(?m)(?:^\s*|["']|id:\s*)black(?:\s*$|["'\[]|\s*[=<>~!])"""


def check_change(change: Change, options: Options) -> Outcome:
    candidates = [("ruff format", _run_ruff_format), ("black", _run_black)]
    if configured_in(change, "black") or _names_black(change.project):
        candidates.reverse()
    for command, run in candidates:
        if finished := run(change):
            violations = _violations(change.project, command, finished)
            if violations and _has_no_formatter(change):
                return Outcome(skipped="the project runs ruff only to lint")
            return Outcome(lowered_outside_commands(change, _RUNS_A_FORMATTER, violations))
    return not_applicable("black or ruff")


def _has_no_formatter(change: Change) -> bool:
    """ruff may be there only to lint."""
    _, ruff_settings = settings_in_force(change.project.root, "ruff") or ("", {})
    lints = bool(commands_on_base(change, RUNS_RUFF_CHECK))
    return lints and "format" not in ruff_settings and not commands_on_base(change, _RUNS_A_FORMATTER)


def _run_black(change: Change) -> Finished | None:
    return run_if_installed(change, "black", ["--check", "--diff", "."], {"BLACK_CACHE_DIR": change.scratch()})


def _run_ruff_format(change: Change) -> Finished | None:
    return run_if_installed(change, "ruff", ["format", "--diff", "--no-cache", "."])


def _names_black(project: Project) -> bool:
    _, ruff_settings = settings_in_force(project.root, "ruff") or ("", {})
    listings = ["pyproject.toml", ".pre-commit-config.yaml", *glob("*requirements*.txt", root_dir=project.root)]
    text = b"\n".join(read_bytes(f"{project.root}/{name}") or b"" for name in listings)
    uses_ruff_format = "format" in ruff_settings or b"ruff-format" in text
    return not uses_ruff_format and bool(re.search(_NAMES_BLACK, text))


def _violations(project: Project, command: str, finished: Finished) -> list[Violation]:
    violations = {}
    for match in re.finditer(_DIFFERENCE, finished.stdout):
        path = project_path(project, match["path"])
        # A hunk begins with unchanged lines.
        line = int(match["line"]) + match["same"].count("\n")
        message = f"{command} would reformat this file"
        steps = [f"Run `{command} {shlex.quote(path)}`."]
        violations[path] = located(project, path, line, "unformatted", message, steps)
    for match in re.finditer(_UNREADABLE, finished.stderr):
        path = project_path(project, match["path"])
        message = f"{command} cannot parse this file"
        steps = [f"Fix its syntax, then run `{command} {shlex.quote(path)}`."]
        violations[path] = located(project, path, int(match["line"] or 1), "unparsed", message, steps)
    if finished.status and not violations:
        raise tool_failed(command, finished)
    # ruff also formats the examples in Markdown, but an edit to prose does not make this check run again.
    return [found for path, found in violations.items() if is_judged(project, path) and not is_prose(path)]


_EXAMPLES = Examples(
    base="""
# shop/domain/prices.py
VAT = 20
""",
    fails="""
# shop/domain/prices.py
VAT=21
""",
    passes="""
# shop/domain/prices.py
VAT = 21
""",
)
CHECK = ChangeCheck(check_change, _EXAMPLES, runs=Runs.TOOLS)
