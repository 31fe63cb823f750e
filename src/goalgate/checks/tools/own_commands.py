"""What the project's own CI and task runners ask of a tool, so that goalgate asks no more."""

import posixpath
import re

from goalgate.change.change import Change
from goalgate.config.policy_paths import is_caller
from goalgate.core.names import within
from goalgate.core.violation import Severity, Violation

RUNS_RUFF_CHECK = r"ruff\W+check|id: *ruff|ruff-action"
_ALSO_NAME_TOOLS = ("pyproject.toml", "setup.cfg")


def commands_on_base(change: Change, tool: str) -> list[list[str]]:
    """The arguments of each line that runs a tool, given as a pattern. A pre-commit hook has none."""
    found = []
    for text in change.once("callers on base", lambda: _callers_on_base(change)):
        found += [re.findall(r"[^\s\"',()\]]+", rest) for rest in re.findall(rf"(?m)\b(?:{tool})\b(.*)$", text)]
    return found


def _callers_on_base(change: Change) -> list[str]:
    paths = [path for path in change.repository.paths(change.base) if is_caller(path) or path in _ALSO_NAME_TOOLS]
    return [change.repository.read(f"{change.base}:{path}").decode(errors="replace") for path in paths]


def lowered_outside_commands(change: Change, tool: str, violations: list[Violation]) -> list[Violation]:
    """A finding outside the production code is a warning if each command keeps the tool away from there."""
    layout = change.project.layout
    beside = [each for each in violations if not layout.is_production(each.path)]
    commands = commands_on_base(change, tool) if beside else []
    if not commands:
        return violations
    files = list(change.project.files)
    covered = []
    for arguments in commands:
        places = [posixpath.normpath(word) for word in arguments]
        named = [place for place in places if any(within(path, place, "/") for path in files)]
        if not named or "." in places:
            return violations
        covered += named
    outside = {each for each in beside if not any(within(each.path, place, "/") for place in covered)}
    return [each._replace(severity=Severity.WARNING) if each in outside else each for each in violations]
