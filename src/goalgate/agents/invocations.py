"""Finds the programs that a shell script would run, through `sh -c`, `env`, `uv run`, `python -m` and the like."""

import os
import re
from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

from goalgate.agents.shell import Command, commands_in

_KEYWORDS = ("if", "then", "elif", "else", "while", "until", "do", "!", "{", "export")
_SHELLS = ("sh", "bash", "zsh", "dash", "ksh", "fish", "pwsh", "powershell")
# Programs that run their arguments, each with its options that take a value.
_LAUNCHERS = {
    "builtin": "",
    "command": "",
    "env": "-u --unset -C --chdir",
    "exec": "-a",
    "nice": "-n",
    "nohup": "",
    "setsid": "",
    "stdbuf": "-i -o -e",
    "sudo": "-u -g -D",
    "time": "-f -o",
    "timeout": "-k -s --kill-after --signal",
    "watch": "-n",
    "xargs": "-a -d -I -L -n -P",
}
_RUNNERS = ("uv", "uvx", "pipx", "poetry", "pdm", "hatch", "pipenv", "rye", "pixi", "conda", "mamba", "micromamba")
_RUNNER_OPTIONS = (
    "-C -e -n -p -w --directory --env-file --environment --extra --from --group --index --name --package --prefix "
    "--project --python --spec --with --with-editable --with-requirements"
)
# Each `eval` or `sh -c` reads the rest of the command again.
_MAX_DEPTH = 20


class Invocation(NamedTuple):
    program: str
    arguments: Sequence[str]
    environment: Mapping[str, str]
    folder: str
    outputs: Sequence[str]
    stdin: str


def invocations(script: str, folder: str, environment: Mapping[str, str] = {}, depth: int = 0) -> Iterator[Invocation]:
    if depth > _MAX_DEPTH:
        raise RecursionError
    exported = dict(environment)
    for command in commands_in(script):
        invocation = _invocation(command, folder, exported)
        yield invocation
        program, arguments = invocation.program, invocation.arguments
        if not program:
            # Only assignments, which last for the rest of the script.
            exported = dict(invocation.environment)
        elif program == "unset":
            exported = {name: value for name, value in exported.items() if name not in arguments}
        elif program in ("cd", "pushd") and arguments:
            folder = os.path.normpath(os.path.join(folder, arguments[-1]))
        elif program == "eval":
            yield from invocations(" ".join(arguments), folder, invocation.environment, depth + 1)
        elif program in _SHELLS:
            yield from invocations(_script_of_shell(invocation), folder, invocation.environment, depth + 1)


def split_options(words: Sequence[str], with_value: str) -> tuple[Sequence[str], Sequence[str]]:
    """The leading options, and the words after them. `with_value` lists the options that take a value."""
    index = 0
    while index < len(words) and words[index].startswith("-"):
        index += 2 if words[index] in with_value.split() else 1
    return words[:index], words[index:]


def after_options(words: Sequence[str], with_value: str) -> Sequence[str]:
    _, rest = split_options(words, with_value)
    return rest


def _invocation(command: Command, folder: str, exported: Mapping[str, str]) -> Invocation:
    environment = dict(exported)
    name, *arguments = _unwrapped(command.words, environment) or [""]
    stdin = _input_of(command)
    if command.words[:1] == ["xargs"]:
        arguments += stdin.split()
    return Invocation(_program(name), arguments, environment, folder, command.outputs, stdin)


def _script_of_shell(shell: Invocation) -> str:
    """The argument of `-c`, or else what the shell reads from stdin."""
    if not any(re.fullmatch(r"-[a-z]*c[a-z]*|-Command", argument) for argument in shell.arguments):
        return shell.stdin
    operands = after_options(shell.arguments, "-o -O")
    return operands[0] if operands else ""


def _program(word: str) -> str:
    name = word.rpartition("/")[2].removesuffix(".exe").partition("@")[0]
    return "python" if re.fullmatch(r"py|(python|pypy)[\d.]*", name) else name


def _unwrapped(words: Sequence[str], environment: dict[str, str]) -> Sequence[str]:
    """The command behind any launchers. Assignments on the way go into `environment`."""
    while words:
        name, equals, value = words[0].partition("=")
        program, rest = _program(words[0]), words[1:]
        if equals and name.isidentifier():
            environment[name] = value
            words = rest
        elif program in _KEYWORDS:
            words = rest
        elif program in _LAUNCHERS:
            words = after_options(rest, _LAUNCHERS[program])
            if program == "timeout":
                # The duration comes before the command.
                words = words[1:]
        elif program == "uvx":
            words = after_options(rest, _RUNNER_OPTIONS)
        elif program in _RUNNERS and "run" in rest:
            words = after_options(rest[rest.index("run") + 1 :], _RUNNER_OPTIONS)
        elif program == "python" and (module := _module_run(rest)):
            words = module
        else:
            break
    return words


def _module_run(arguments: Sequence[str]) -> Sequence[str]:
    """`-m pre_commit uninstall` gives `pre-commit uninstall`. Empty if Python is not told to run a module."""
    options, _ = split_options(arguments, "-X -W")
    for index, option in enumerate(options):
        if match := re.fullmatch(r"-[A-Zbqsu]*m(?P<module>.*)", option):
            words = list(arguments[index + 1 :])
            if match["module"]:
                words.insert(0, match["module"])
            module, *rest = words or [""]
            return [module.partition(".")[0].replace("_", "-"), *rest]
    return []


def _input_of(command: Command) -> str:
    source = command.piped_from
    if source is None:
        return command.here_text
    if source.words[:1] in (["echo"], ["printf"]):
        return " ".join(after_options(source.words[1:], ""))
    return source.here_text
