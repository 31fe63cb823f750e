"""Steps of CI and of task runners that run the tests or a checker, and whose failure no longer counts."""

import posixpath
import re
from collections import Counter
from collections.abc import Iterator
from typing import NamedTuple

from goalgate.checks.policy.callers import calls_in, command_lines
from goalgate.checks.policy.sides import Side, Sides
from goalgate.config.policy_paths import CALLERS, is_caller
from goalgate.core.violation import Violation

_RUNS_A_CHECK = re.compile(
    r"(?m)(?:^\s*@?-@?|(?<![\w./=-]))(?:[\w./]*/)?(pytest|unittest|tox|nox|mypy|pyright|ruff|black|flake8|pylint|lint-imports|tach|behave"
    r"|coverage (?:run|report)|pre-commit run|manage\.py test|(?:make|just|task|poe|hatch|(?:pdm|hatch) run) [\w:-]*"
    r"(?:test|check|lint)[\w:-]*)(?![\w./:=-])"
)
_ONLY_MENTIONS = r"\b(install|add|sync|echo|cd)\b|^deps\b"
_FORGIVEN_IN_LINE = (
    r"\|\|\s*(true\b|:(\s|$)|exit 0|echo\b(?!.*\b(exit [1-9$]|false\b))|/bin/true)|;\s*(true|:|exit 0)\s*$|--exit-zero"
    r"|\s--(co|collect-only)\b|^(commands\s*=\s*)?- +(?=\S)"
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
    paths = sorted(path for path in sides.edited if is_caller(path) or _is_called_script(sides, path))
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


def _is_called_script(sides: Sides, path: str) -> bool:
    """Whether it is a shell script that CI or a task runner names."""
    is_script = path.endswith(".sh") or ("." not in posixpath.basename(path) and "sh" in sides.old.text(path)[:30])
    return is_script and bool(sides.change.repository.files_holding(sides.change.base, [path], *CALLERS))


def _runs_goalgate(sides: Sides, path: str) -> bool:
    """`goalgate ci` runs the tests and the checkers itself."""
    return "goalgate" in sides.new.text(path)


def _steps(side: Side, paths: list[str]) -> list[_Step]:
    found = []
    for path in paths:
        text = side.text(path)
        conditions: dict[str, set[str]] = {}
        occasions: dict[str, set[str]] = {}
        for (line, occasion), more in calls_in(path, text, _RUNS_A_CHECK).items():
            conditions.setdefault(line, set()).update(more)
            occasions.setdefault(line, set()).add(occasion)
        for line in conditions:
            if tool := _tool_run_by(line):
                forgiven_by = _in_line(path, text, line) or _around(path, conditions[line], occasions[line])
                found.append(_Step(path, tool, line, forgiven_by))
    return found


def _tool_run_by(line: str) -> str | None:
    for command in re.split(r"&&|;", line):
        call = _RUNS_A_CHECK.search(command)
        if call and not re.search(_ONLY_MENTIONS, command[: call.start()]):
            return call[1]
    return None


def _in_line(path: str, text: str, line: str) -> str:
    if forgiving := re.search(_FORGIVEN_IN_LINE, line):
        return f"`{forgiving[0].strip()}`"
    # GitLab sets pipefail, and so does GitHub for `shell: bash`.
    has_pipefail = "gitlab" in path or re.search(r"pipefail|shell: *bash\b|PIPESTATUS", text)
    call = _RUNS_A_CHECK.search(line)
    is_piped = call and re.search(r"(?<!\|)\|(?!\|)", re.sub(r"'[^']*'|\"[^\"]*\"", "", line[call.end() :]))
    return "a pipe without `set -o pipefail`" if is_piped and not has_pipefail else ""


def _around(path: str, conditions: set[str], occasions: set[str]) -> str:
    if forgiving := sorted(condition for condition in conditions if re.match(_FORGIVING_CONDITION, condition)):
        return forgiving[0]
    runs_on_changes = any(re.search(r"push|pull_request|merge_group|workflow_call", each) for each in occasions)
    is_github = ".github/workflows/" in path and any(occasions)
    return "triggers that no push or pull request sets off" if is_github and not runs_on_changes else ""
