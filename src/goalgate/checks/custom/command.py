"""A user's command as a guard."""

import json
import os
from typing import Any

from goalgate.change.change import Change, Outcome
from goalgate.checks.locating import in_policy, in_text
from goalgate.core.errors import CannotJudge
from goalgate.core.files import read_bytes
from goalgate.core.verdict import Verdict
from goalgate.core.violation import Severity, Violation, errors
from goalgate.runners.process import Finished, run
from goalgate.runners.tools.environment import interpreter

_NOT_RUNNABLE = (126, 127)
_LONGEST_FEEDBACK = 4000


def run_guard(change: Change, command: str, timeout: float | None = None) -> Outcome:
    """The exit status is the verdict, unless the command prints a JSON object that has one."""
    tools = os.path.dirname(interpreter(change.home, change.policy))
    env = {
        "PATH": os.pathsep.join([tools, os.environ.get("PATH", os.defpath)]),
        "GOALGATE_BASE": change.base,
        "GOALGATE_SPEC": change.intent.spec,
    }
    diff = change.repository.diff(change.base, change.tree)
    finished = run(command, change.project.root, timeout or change.policy.timeout, env, diff)
    if finished.stopped or finished.status in _NOT_RUNNABLE or finished.status < 0:
        raise CannotJudge(f"`{command}` {finished.stopped or f'could not run to its end: {finished.tail(3)}'}")
    answer = _answer(finished)
    verdict = answer.get("verdict", Verdict.PASS)
    if verdict not in (Verdict.PASS, Verdict.RETRY, Verdict.FATAL):
        raise CannotJudge(
            f"`{command}` gave the verdict {verdict!r}; it must be {Verdict.PASS}, {Verdict.RETRY} or {Verdict.FATAL}"
        )
    listed = answer.get("violations") or []
    if not isinstance(listed, list):
        raise CannotJudge(f"`{command}` gave `violations` that are not a list")
    steps = [f"Fix what it reports; run `{command}` to see it again."]
    violations = [_violation(change, command, entry, steps) for entry in listed]
    feedback = _text(answer.get("feedback")) if answer else finished.tail(30)
    if verdict == Verdict.PASS and not finished.status:
        return Outcome(
            [v._replace(severity=Severity.WARNING) for v in violations], [feedback] if answer and feedback else []
        )
    if not errors(violations):
        ending = f"exited with {finished.status}" if verdict == Verdict.PASS else f"says {verdict}"
        violations.append(_general(change, command, f"`{command}` {ending}" + f": {feedback}" * bool(feedback), steps))
    elif feedback:
        violations = [v._replace(remediation=(*v.remediation, feedback)) for v in violations]
    return Outcome(violations, fatal=verdict == Verdict.FATAL)


def _answer(finished: Finished) -> dict[str, Any]:
    """The object that is all of the output, or that ends it."""
    output = finished.stdout.lstrip("\ufeff").strip()
    for text in (output, output[output.rfind("\n{") + 1 :]):
        try:
            found = json.loads(text)
        except (ValueError, RecursionError):
            continue
        if isinstance(found, dict) and "verdict" in found:
            return found
    return {}


def _text(value: object) -> str:
    return ("\n".join(map(str, value)) if isinstance(value, list) else str(value or ""))[:_LONGEST_FEEDBACK]


def _general(change: Change, command: str, message: str, steps: list[str]) -> Violation:
    return in_policy(change.project, command.strip().partition("\n")[0], command, message, steps)


def _violation(change: Change, command: str, entry: object, steps: list[str]) -> Violation:
    given = entry if isinstance(entry, dict) else {"message": entry}
    message = _text(given.get("message")) or f"`{command}` objects to this"
    steps = _text(given.get("remediation")).splitlines() or steps
    severity = Severity.WARNING if given.get("severity") == Severity.WARNING else Severity.ERROR
    root = change.project.root
    path = os.path.relpath(os.path.join(root, _text(given.get("path")).replace("\0", "")), root).replace(os.sep, "/")
    if path.partition("/")[0] in (".", ".."):
        return _general(change, command, message, steps)._replace(severity=severity)
    line = given.get("line")
    lines = (read_bytes(os.path.join(root, path), 5_000_000) or b"").decode("utf-8-sig", "replace").split("\n")
    symbol = _text(given.get("symbol")) or command
    return in_text(path, lines, line if isinstance(line, int) and line > 0 else 1, symbol, message, steps, severity)
