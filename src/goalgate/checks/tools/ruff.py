"""ruff finds nothing to complain of.

It runs in the project's environment with the project's settings, and changes no file. Where the project has neither
settings nor an environment of its own, only the rules for plain mistakes apply (E4, E7, E9 and F). Each finding is
keyed by its rule and the function that holds it, so the baseline can hold old ones. Not applicable when the project
neither has nor configures ruff.
"""

import json
import shlex
from typing import Any

from goalgate.change.change import Change, Outcome
from goalgate.checks.check import ChangeCheck, Examples, Runs
from goalgate.checks.tools.tool_findings import absent, broke, is_judged, located, relative, run_if_there, scope_at
from goalgate.config.policy import Options
from goalgate.config.tool_settings import settings_in_force
from goalgate.core.files import read_bytes
from goalgate.core.violation import Violation
from goalgate.runners.tools.environment import project_interpreter
from goalgate.source.project import Project


def check_change(change: Change, options: Options) -> Outcome:
    report = f"{change.scratch()}/ruff.json"
    arguments = ["check", "--output-format=json", f"--output-file={report}", "--no-fix", "--no-fix-only", "--no-cache"]
    finished = run_if_there(change, "ruff", [*arguments, *selection_for(change, change.project.root), "."])
    if finished is None:
        return absent("ruff")
    findings = json.loads(read_bytes(report) or b"[]")
    if finished.status not in (0, 1) or (finished.status and not findings):
        raise broke("ruff", finished)
    violations = [_violation(change.project, finding) for finding in findings]
    return Outcome([violation for violation in violations if is_judged(change.project, violation.path)])


def selection_for(change: Change, root: str) -> list[str]:
    has_chosen_ruff = settings_in_force(root, "ruff") or project_interpreter(change.home, change.policy)
    return [] if has_chosen_ruff else ["--select=E4,E7,E9,F"]


def _violation(project: Project, finding: dict[str, Any]) -> Violation:
    path, start, end = relative(project, finding["filename"]), finding["location"], finding["end_location"]
    code, fix = finding["code"] or "invalid-syntax", finding["fix"] or {}
    scope = scope_at(project, path, start["row"])
    steps = [f"{fix['message']}."] if fix.get("message") else []
    if fix.get("applicability") == "safe":
        steps.append(f"`ruff check --fix {shlex.quote(path)}` fixes it.")
    else:
        steps.append(f"Fix {scope}" + (f"; `ruff rule {code}` explains how." if finding["url"] else "."))
    message = f"{finding['message']} [{code}]"
    violation = located(project, path, start["row"], f"{scope}:{code}", message, steps, column=start["column"])
    return violation._replace(end_column=end["column"]) if end["row"] == start["row"] else violation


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
