"""The shell commands that would write a protected file."""

import os
import re
from collections.abc import Sequence
from fnmatch import fnmatchcase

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
    operands = [argument for argument in arguments if not argument.startswith("-")]
    if program in _WRITERS:
        return operands
    if program in _COPIERS:
        return operands[:1] if "-t" in arguments else operands[-1:]
    if program in ("sed", "perl") and any(re.match(r"-[a-zE]*i|--in-place", argument) for argument in arguments):
        scripts = [arguments[index + 1] for index, flag in enumerate(arguments[:-1]) if flag in ("-e", "-pe")]
        return [operand for operand in operands if operand not in (scripts or [*filter(None, operands)][:1])]
    if program == "dd":
        return [argument[3:] for argument in arguments if argument.startswith("of=")]
    if program == "find" and any(argument in ("-delete", *_WRITERS) for argument in arguments):
        return [] if {"-prune", "-not", "!"} & set(arguments) else operands
    if program == "goalgate":
        words = [part for argument in arguments for part in argument.split("=", 1)]
        return [words[index + 1] for index, word in enumerate(words[:-1]) if word == "--output"]
    if program == "python":
        code = " ".join(arguments) if "-c" in arguments else invocation.stdin
        statements = [statement for statement in re.split(r"[;\n]", code) if re.search(_WRITING_CALL, statement)]
        return re.findall(r"""\(\s*["']([^"'\s]+)["']""", "\n".join(statements))
    return []
