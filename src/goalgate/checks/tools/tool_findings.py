"""What the checks that run mypy, ruff and black share: finding the tool, and locating what it reports."""

import os
from collections.abc import Iterable, Mapping, Sequence

from goalgate.change.change import Change, Outcome
from goalgate.change.test_runs.suite import tool_setup
from goalgate.checks.locating import in_text
from goalgate.config.tool_settings import settings_in_force
from goalgate.core.errors import CannotJudge
from goalgate.core.files import read_bytes
from goalgate.core.names import matches_path
from goalgate.core.violation import Severity, Violation
from goalgate.runners.process import Finished
from goalgate.runners.tools.launching import not_installed, run_tool
from goalgate.source.project import Project
from goalgate.source.syntax.nodes import definitions_in
from goalgate.source.syntax.parsing import source_lines


def run_if_installed(
    change: Change, tool: str, arguments: Sequence[str], env: Mapping[str, str] = {}
) -> Finished | None:
    """None if the project neither has the tool nor asks for it."""
    environment = tool_setup(change)
    finished = run_tool(environment, tool, arguments, env)
    if finished is None and (path := configured_in(change, tool)):
        raise not_installed(environment, tool, f"{path} configures {tool}")
    if finished and finished.stopped:
        raise CannotJudge(f"{tool} {finished.stopped}; `timeout` in goalgate.yaml sets how long it may take")
    return finished


def configured_in(change: Change, tool: str) -> str:
    """The file that holds the tool's settings; empty if there is none."""
    path, _ = settings_in_force(change.project.root, tool) or ("", {})
    return path


def not_applicable(tool: str) -> Outcome:
    return Outcome(skipped=f"the project neither has nor configures {tool}")


def tool_failed(tool: str, finished: Finished) -> CannotJudge:
    return CannotJudge(f"{tool} failed, with exit status {finished.status}:\n{finished.tail()}")


def project_path(project: Project, path: str) -> str:
    root = os.path.realpath(project.root)
    return os.path.relpath(os.path.join(root, path), root).replace(os.sep, "/")


def is_judged(project: Project, path: str) -> bool:
    """A tool may look at files that git ignores, that the config excludes, or that are installed in an environment."""
    if path.endswith(".py"):
        return path in project.files
    return "/site-packages/" not in path and not matches_path(path, project.policy.exclude)


def scope_at(project: Project, path: str, line: int) -> str:
    """The innermost function or class around a line, or else the module."""
    module = project.module(path)
    around = [name for name, node in definitions_in(module.tree.body) if node.lineno <= line <= (node.end_lineno or 0)]
    return around[-1] if around else module.name


def located(
    project: Project,
    path: str,
    line: int,
    symbol: str,
    message: str,
    steps: Iterable[str],
    severity: Severity = Severity.ERROR,
    column: int = 0,
) -> Violation:
    """A violation in any file of the project, Python or not."""
    lines = source_lines(read_bytes(os.path.join(project.root, path)) or b"")
    violation = in_text(path, lines, max(line, 1), symbol, message, steps, severity)
    return violation._replace(column=column or violation.column)
