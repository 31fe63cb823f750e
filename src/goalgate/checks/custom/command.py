"""Runs a user's shell command as a check."""

import json
import os
from typing import Any, NamedTuple

from goalgate.change.change import Change, Outcome
from goalgate.checks.locating import in_policy, in_text
from goalgate.core.errors import CannotJudge
from goalgate.core.files import read_bytes
from goalgate.core.verdict import Verdict
from goalgate.core.violation import Severity, Violation, errors
from goalgate.runners.process import Finished, run
from goalgate.runners.tools.environment import interpreter

# The shell's exit codes for a command that is not executable, and for one that is not found.
_NOT_RUNNABLE = (126, 127)
_MAX_TEXT_LENGTH = 4000
_MAX_FILE_BYTES = 5_000_000


class _Answer(NamedTuple):
    verdict: str
    # Each is an object as the command printed it, or just a message.
    violations: list[object]
    feedback: str
    # If not, the feedback is only the end of the command's output.
    is_json: bool


def run_command(change: Change, command: str, timeout: float | None = None) -> Outcome:
    """The exit status is the verdict, unless the command prints a JSON object that has one."""
    finished = _run(change, command, timeout)
    answer = _answer_of(command, finished)
    steps = [f"Fix what it reports; run `{command}` to see it again."]
    violations = [_violation(change, command, entry, steps) for entry in answer.violations]
    if answer.verdict == Verdict.PASS and finished.status == 0:
        warnings = [violation._replace(severity=Severity.WARNING) for violation in violations]
        notes = [answer.feedback] if answer.is_json and answer.feedback else []
        return Outcome(warnings, notes)
    if not errors(violations):
        violations.append(_at_command(change, command, _failure_message(command, answer, finished), steps))
    elif answer.feedback:
        violations = [found._replace(remediation=(*found.remediation, answer.feedback)) for found in violations]
    return Outcome(violations, fatal=answer.verdict == Verdict.FATAL)


def _run(change: Change, command: str, timeout: float | None) -> Finished:
    """The command gets the change's diff on its standard input."""
    tools = os.path.dirname(interpreter(change.home, change.policy))
    env = {
        "PATH": os.pathsep.join([tools, os.environ.get("PATH", os.defpath)]),
        "GOALGATE_BASE": change.base,
        "GOALGATE_SPEC": change.intent.spec,
    }
    diff = change.repository.diff(change.base, change.tree)
    finished = run(command, change.project.root, timeout or change.policy.timeout, env, diff)
    if finished.stopped:
        raise CannotJudge(f"`{command}` {finished.stopped}")
    if finished.status in _NOT_RUNNABLE or finished.status < 0:
        raise CannotJudge(f"`{command}` could not run to its end: {finished.tail(3)}")
    return finished


def _answer_of(command: str, finished: Finished) -> _Answer:
    printed = _json_with_verdict(finished.stdout)
    if printed is None:
        return _Answer(Verdict.PASS, [], finished.tail(30), is_json=False)
    verdict = printed["verdict"]
    if verdict not in (Verdict.PASS, Verdict.RETRY, Verdict.FATAL):
        raise CannotJudge(
            f"`{command}` gave the verdict {verdict!r}; it must be {Verdict.PASS}, {Verdict.RETRY} or {Verdict.FATAL}"
        )
    violations = printed.get("violations") or []
    if not isinstance(violations, list):
        raise CannotJudge(f"`{command}` gave `violations` that are not a list")
    return _Answer(verdict, violations, _text(printed.get("feedback")), is_json=True)


def _json_with_verdict(stdout: str) -> dict[str, Any] | None:
    """The object that is all of the output, or that ends it."""
    output = stdout.lstrip("\ufeff").strip()
    last_object = output[output.rfind("\n{") + 1 :]
    for text in (output, last_object):
        try:
            parsed = json.loads(text)
        except (ValueError, RecursionError):
            continue
        if isinstance(parsed, dict) and "verdict" in parsed:
            return parsed
    return None


def _failure_message(command: str, answer: _Answer, finished: Finished) -> str:
    if answer.verdict == Verdict.PASS:
        message = f"`{command}` exited with {finished.status}"
    else:
        message = f"`{command}` says {answer.verdict}"
    return f"{message}: {answer.feedback}" if answer.feedback else message


def _text(value: object) -> str:
    """Any JSON value as text; a list gives a line for each item."""
    text = "\n".join(map(str, value)) if isinstance(value, list) else str(value or "")
    return text[:_MAX_TEXT_LENGTH]


def _at_command(change: Change, command: str, message: str, steps: list[str]) -> Violation:
    """A violation that names no file is shown where the command is configured."""
    first_line = command.strip().partition("\n")[0]
    return in_policy(change.project, first_line, command, message, steps)


def _violation(change: Change, command: str, entry: object, default_steps: list[str]) -> Violation:
    fields = entry if isinstance(entry, dict) else {"message": entry}
    message = _text(fields.get("message")) or f"`{command}` reports a problem here"
    steps = _text(fields.get("remediation")).splitlines() or default_steps
    severity = Severity.WARNING if fields.get("severity") == Severity.WARNING else Severity.ERROR
    root = change.project.root
    path = _path_inside(root, _text(fields.get("path")))
    if path is None:
        return _at_command(change, command, message, steps)._replace(severity=severity)
    line = fields.get("line")
    if not isinstance(line, int) or line < 1:
        line = 1
    content = read_bytes(os.path.join(root, path), _MAX_FILE_BYTES) or b""
    lines = content.decode("utf-8-sig", "replace").split("\n")
    symbol = _text(fields.get("symbol")) or command
    return in_text(path, lines, line, symbol, message, steps, severity)


def _path_inside(root: str, given: str) -> str | None:
    """The path from the project root; None for the root itself, and for a path outside it."""
    absolute = os.path.join(root, given.replace("\0", ""))
    path = os.path.relpath(absolute, root).replace(os.sep, "/")
    return None if path.partition("/")[0] in (".", "..") else path
