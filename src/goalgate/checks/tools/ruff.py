"""ruff finds nothing to complain of.

It runs in the project's environment with the project's settings, and changes no file. Where the project has neither
settings nor an environment of its own, only the rules for plain mistakes apply (E4, E7, E9 and F). The baseline
identifies a finding by its rule and the function that it is in, so old findings can be listed there. A finding in a
script or a benchmark is a warning if the project's own commands keep ruff to other folders. Not applicable when the
project neither has nor configures ruff.
"""

import json
import shlex
from typing import Any

from goalgate.change.change import Change, Outcome
from goalgate.checks.check import ChangeCheck, Examples, Runs
from goalgate.checks.tools.own_commands import RUNS_RUFF_CHECK, lowered_outside_commands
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
from goalgate.config.tool_settings import settings_in_force
from goalgate.core.files import read_bytes
from goalgate.core.violation import Violation
from goalgate.runners.tools.environment import project_interpreter
from goalgate.source.project import Project


def check_change(change: Change, options: Options) -> Outcome:
    report = f"{change.scratch()}/ruff.json"
    arguments = ["check", "--output-format=json", f"--output-file={report}", "--no-fix", "--no-fix-only", "--no-cache"]
    finished = run_if_installed(change, "ruff", [*arguments, *selection_for(change, change.project.root), "."])
    if finished is None:
        return not_applicable("ruff")
    findings = json.loads(read_bytes(report) or b"[]")
    if finished.status not in (0, 1) or (finished.status and not findings):
        raise tool_failed("ruff", finished)
    violations = [_violation(change.project, finding) for finding in findings]
    judged = [violation for violation in violations if is_judged(change.project, violation.path)]
    return Outcome(lowered_outside_commands(change, RUNS_RUFF_CHECK, judged))


def selection_for(change: Change, root: str) -> list[str]:
    has_chosen_ruff = settings_in_force(root, "ruff") or project_interpreter(change.home, change.policy)
    return [] if has_chosen_ruff else ["--select=E4,E7,E9,F"]


def _violation(project: Project, finding: dict[str, Any]) -> Violation:
    path = project_path(project, finding["filename"])
    start, end = finding["location"], finding["end_location"]
    code = finding["code"] or "invalid-syntax"
    scope = scope_at(project, path, start["row"])
    message = f"{finding['message']} [{code}]"
    steps = _steps(finding, path, scope, code)
    violation = located(project, path, start["row"], f"{scope}:{code}", message, steps, column=start["column"])
    return violation._replace(end_column=end["column"]) if end["row"] == start["row"] else violation


def _steps(finding: dict[str, Any], path: str, scope: str, code: str) -> list[str]:
    fix = finding["fix"] or {}
    steps = []
    if fix.get("message"):
        steps.append(f"{fix['message']}.")
    if fix.get("applicability") == "safe":
        steps.append(f"`ruff check --fix {shlex.quote(path)}` fixes it.")
    elif finding["url"]:
        steps.append(f"Fix {scope}; `ruff rule {code}` explains how.")
    else:
        steps.append(f"Fix {scope}.")
    return steps


_EXAMPLES = Examples(
    base="""
# shop/domain/prices.py
VAT = 20
""",
    fails="""
# shop/domain/prices.py
import math
VAT = 21
""",
    passes="""
# shop/domain/prices.py
VAT = 21
""",
)
CHECK = ChangeCheck(check_change, _EXAMPLES, runs=Runs.TOOLS)
