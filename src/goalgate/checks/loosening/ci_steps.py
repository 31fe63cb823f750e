"""Steps of CI and of task runners that run the tests or a checker, and whose failure no longer counts."""

import re
from collections import Counter
from collections.abc import Iterator
from typing import NamedTuple

from goalgate.checks.loosening.callers import calls_in, command_lines
from goalgate.checks.loosening.sides import Side, Sides
from goalgate.config.policy_paths import is_caller
from goalgate.core.violation import Violation

_RUNS_A_CHECK = re.compile(
    r"(?m)(?:^\s*@?-@?|(?<![\w./=-]))(?:[\w./]*/)?(pytest|unittest|tox|nox|mypy|pyright|ruff|black|flake8|pylint|lint-imports|tach|behave"
    r"|coverage (?:run|report)|pre-commit run|manage\.py test|(?:make|just|task|poe|hatch|(?:pdm|hatch) run) [\w:-]*"
    r"(?:test|check|lint)[\w:-]*)(?![\w./:=-])"
)
_ONLY_MENTIONS = r"\b(install|add|sync|echo|cd)\b|--version\b"
_FORGIVEN_IN_LINE = (
    r"\|\|\s*(true\b|:(\s|$)|exit 0|echo\b(?!.*\b(exit [1-9$]|false\b))|/bin/true)|;\s*(true|:|exit 0)\s*$|--exit-zero"
    r"|^@?-@?\s?(?![-\s])"
)
_FORGIVING_CONDITION = (
    r"(?i)`(continue-?on-?error|allow_failure|ignore_errors?|ignore_outcome)\b|`if: (\$\{\{ *)?false\b"
    r"|`when: (manual|never)|`(set \+e|exit( 0)?)`|`stages: \[\"manual\"\]"
)


class _Step(NamedTuple):
    path: str
    tool: str
    line: str
    # What keeps its failure from counting, if anything does.
    forgiven_by: str


def ci_steps(sides: Sides) -> Iterator[Violation]:
    """Such a line may be rewritten freely, as long as the tool can still fail the job as often as before."""
    paths = sorted(filter(is_caller, sides.edited))
    old, new = _steps(sides.old, paths), _steps(sides.new, paths)
    lost = Counter(s.tool for s in old if not s.forgiven_by) - Counter(s.tool for s in new if not s.forgiven_by)
    for step in new:
        if step.forgiven_by and step not in old and lost:
            message = f"a failure of `{step.line}` no longer counts, because of {step.forgiven_by}"
            yield sides.loosened(step.path, step.line, message, (step.line,), "Let the step fail, and fix what fails.")
    gains_lines = any(set(command_lines(sides.new.text(p))) - set(command_lines(sides.old.text(p))) for p in paths)
    for step in old:
        is_gone = not step.forgiven_by and all(other.tool != step.tool for other in new)
        if is_gone and not gains_lines and sides.new.text(step.path) and not _runs_goalgate(sides, step.path):
            yield sides.loosened(step.path, step.line, f"the step `{step.line}` is removed", step="Put it back.")


def _runs_goalgate(sides: Sides, path: str) -> bool:
    """`goalgate ci` runs the tests and the checkers itself."""
    return "goalgate" in sides.new.text(path)


def _steps(side: Side, paths: list[str]) -> list[_Step]:
    found = []
    for path in paths:
        lines: dict[str, set[str]] = {}
        for (line, _), conditions in calls_in(path, side.text(path), _RUNS_A_CHECK).items():
            lines.setdefault(line, set()).update(conditions)
        for line, conditions in lines.items():
            call = _RUNS_A_CHECK.search(line)
            if call and not re.search(_ONLY_MENTIONS, re.split(r"&&|;", line[: call.start()])[-1]):
                in_line = re.search(_FORGIVEN_IN_LINE, line)
                around = sorted(condition for condition in conditions if re.match(_FORGIVING_CONDITION, condition))
                found.append(_Step(path, call[1], line, f"`{in_line[0].strip()}`" if in_line else "".join(around[:1])))
    return found
