"""The shell commands that would write a protected file."""

import os
import re
from collections.abc import Sequence
from fnmatch import fnmatchcase
from itertools import pairwise

from goalgate.agents.invocations import Invocation
from goalgate.agents.protected_paths import BASELINE, STATE, why_protected
from goalgate.config.policy import BASELINE_FILE
from goalgate.core.files import STATE_FOLDER

_REMOVERS = ("rm", "rmdir", "unlink", "shred", "Remove-Item")
_WRITERS = (*_REMOVERS, "mv", "tee", "touch", "truncate", "mkdir", "chmod", "sponge", "Set-Content", "Add-Content")
_COPIERS = ("cp", "install", "ln", "rsync")
_WRITING_CALL = r"""write|unlink|remove|rmtree|rename|truncate|["'](?:[wax]b?\+?|r\+b?)["']"""


def forbidden_write(invocation: Invocation) -> str | None:
    for written in (*invocation.outputs, *_written(invocation)):
        path = os.path.normpath(os.path.join(invocation.folder, written))
        # A glob matches a hidden name only if it begins with the dot itself.
        if any(part.startswith(".") and fnmatchcase(STATE_FOLDER, part) for part in path.split(os.sep)):
            return STATE
        if os.path.basename(path) == BASELINE_FILE and invocation.program not in _REMOVERS:
            return BASELINE
        if reason := why_protected(path):
            return reason
    return None


def _written(invocation: Invocation) -> Sequence[str]:
    program, arguments = invocation.program, invocation.arguments
    if program in _WRITERS:
        return _operands(arguments)
    if program in _COPIERS:
        # The destination is last, unless `-t` names it.
        return _operands(arguments)[:1] if "-t" in arguments else _operands(arguments)[-1:]
    if program in ("sed", "perl"):
        return _edited_in_place(arguments)
    if program == "dd":
        return [argument.removeprefix("of=") for argument in arguments if argument.startswith("of=")]
    if program == "find":
        return _written_by_find(arguments)
    if program == "goalgate":
        return _written_by_goalgate(arguments)
    if program == "python":
        return _written_by_python(" ".join(arguments) if "-c" in arguments else invocation.stdin)
    return []


def _operands(arguments: Sequence[str]) -> list[str]:
    return [argument for argument in arguments if not argument.startswith("-")]


def _edited_in_place(arguments: Sequence[str]) -> list[str]:
    if not any(re.match(r"-[a-zE]*i|--in-place", argument) for argument in arguments):
        return []
    operands = _operands(arguments)
    scripts = [value for option, value in pairwise(arguments) if option in ("-e", "-pe")]
    if not scripts:
        # The script is the first operand, not counting the empty one of BSD's `sed -i ''`.
        scripts = [operand for operand in operands if operand][:1]
    return [operand for operand in operands if operand not in scripts]


def _written_by_find(arguments: Sequence[str]) -> list[str]:
    writes = any(argument in ("-delete", *_WRITERS) for argument in arguments)
    # With one of these, a path may be named in order to leave it alone.
    has_exclusion = any(argument in ("-prune", "-not", "!") for argument in arguments)
    return _operands(arguments) if writes and not has_exclusion else []


def _written_by_goalgate(arguments: Sequence[str]) -> list[str]:
    words = []
    for argument in arguments:
        words += argument.split("=", 1)
    return [value for option, value in pairwise(words) if option == "--output"]


def _written_by_python(code: str) -> list[str]:
    """Each string that is the first argument of a call, in the statements that look as if they write."""
    statements = [statement for statement in re.split(r"[;\n]", code) if re.search(_WRITING_CALL, statement)]
    return re.findall(r"""\(\s*["']([^"'\s]+)["']""", "\n".join(statements))
