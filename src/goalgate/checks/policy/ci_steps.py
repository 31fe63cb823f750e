"""Steps of CI and of task runners that run the tests or a checker, and whose failure no longer counts."""

import posixpath
import re
from collections import Counter
from collections.abc import Iterator
from typing import NamedTuple

from goalgate.checks.policy.calls import calls_in, command_lines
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
_SHEBANG_LENGTH = 30


class _Step(NamedTuple):
    path: str
    tool: str
    line: str
    # What keeps its failure from counting, if anything does.
    forgiven_by: str


def loosened_ci_steps(sides: Sides) -> Iterator[Violation]:
    """Such a line may be rewritten freely, as long as the tool can still fail the job as often as before."""
    paths = sorted(path for path in sides.edited if is_caller(path) or _is_called_script(sides, path))
    old, new = _steps(sides.old, paths), _steps(sides.new, paths)
    if _enforced(old) - _enforced(new):
        yield from _newly_forgiven(sides, old, new)
    # A new line may run the tool in some way that is not recognised here.
    if not any(_gains_lines(sides, path) for path in paths):
        yield from _removed(sides, old, new)


def _enforced(steps: list[_Step]) -> Counter[str]:
    """For each tool, the number of steps at which it can fail the job."""
    return Counter(step.tool for step in steps if not step.forgiven_by)


def _newly_forgiven(sides: Sides, old: list[_Step], new: list[_Step]) -> Iterator[Violation]:
    for step in new:
        if step.forgiven_by and step not in old:
            message = f"a failure of `{step.line}` no longer counts, because of {step.forgiven_by}"
            yield sides.violation(step.path, step.line, message, (step.line,), "Let the step fail, and fix what fails.")


def _gains_lines(sides: Sides, path: str) -> bool:
    return bool(set(command_lines(sides.new.text(path))) - set(command_lines(sides.old.text(path))))


def _removed(sides: Sides, old: list[_Step], new: list[_Step]) -> Iterator[Violation]:
    still_run = {step.tool for step in new}
    for step in old:
        is_gone = not step.forgiven_by and step.tool not in still_run
        if is_gone and sides.new.text(step.path) and not _runs_goalgate(sides, step.path):
            yield sides.violation(step.path, step.line, f"the step `{step.line}` is removed", step="Put it back.")


def _is_called_script(sides: Sides, path: str) -> bool:
    """Whether it is a shell script that CI or a task runner names."""
    has_suffix = "." in posixpath.basename(path)
    is_script = path.endswith(".sh") or (not has_suffix and "sh" in sides.old.text(path)[:_SHEBANG_LENGTH])
    return is_script and bool(sides.change.repository.files_holding(sides.change.base, [path], *CALLERS))


def _runs_goalgate(sides: Sides, path: str) -> bool:
    """`goalgate ci` runs the tests and the checkers itself."""
    return "goalgate" in sides.new.text(path)


def _steps(side: Side, paths: list[str]) -> list[_Step]:
    found = []
    for path in paths:
        text = side.text(path)
        conditions: dict[str, set[str]] = {}
        triggers: dict[str, set[str]] = {}
        for call, call_conditions in calls_in(path, text, _RUNS_A_CHECK).items():
            conditions.setdefault(call.line, set()).update(call_conditions)
            triggers.setdefault(call.line, set()).add(call.trigger)
        for line in conditions:
            if tool := _tool_run_by(line):
                forgiven_by = _forgiven_in_line(path, text, line) or _forgiven_by_job(
                    path, conditions[line], triggers[line]
                )
                found.append(_Step(path, tool, line, forgiven_by))
    return found


def _tool_run_by(line: str) -> str | None:
    for command in re.split(r"&&|;", line):
        call = _RUNS_A_CHECK.search(command)
        if call and not re.search(_ONLY_MENTIONS, command[: call.start()]):
            return call[1]
    return None


def _forgiven_in_line(path: str, text: str, line: str) -> str:
    if forgiving := re.search(_FORGIVEN_IN_LINE, line):
        return f"`{forgiving[0].strip()}`"
    # GitLab sets pipefail, and so does GitHub for `shell: bash`.
    has_pipefail = "gitlab" in path or re.search(r"pipefail|shell: *bash\b|PIPESTATUS", text)
    if _is_piped(line) and not has_pipefail:
        return "a pipe without `set -o pipefail`"
    return ""


def _is_piped(line: str) -> bool:
    call = _RUNS_A_CHECK.search(line)
    if not call:
        return False
    unquoted_rest = re.sub(r"'[^']*'|\"[^\"]*\"", "", line[call.end() :])
    return re.search(r"(?<!\|)\|(?!\|)", unquoted_rest) is not None


def _forgiven_by_job(path: str, conditions: set[str], triggers: set[str]) -> str:
    if forgiving := sorted(condition for condition in conditions if re.match(_FORGIVING_CONDITION, condition)):
        return forgiving[0]
    runs_on_changes = any(re.search(r"push|pull_request|merge_group|workflow_call", each) for each in triggers)
    is_github = ".github/workflows/" in path and any(triggers)
    if is_github and not runs_on_changes:
        return "triggers that no push or pull request sets off"
    return ""
