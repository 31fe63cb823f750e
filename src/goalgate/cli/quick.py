"""A small parser for the plain forms of the commands that run on every edit. Anything else is left to typer."""

from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

_REPORTING: dict[str, type] = {"--format": str, "--output": str, "--config": str}
# The options that are understood here, and the type of each one's value.
OPTIONS: dict[str, dict[str, type]] = {
    "check": {**_REPORTING, "--gate": list, "--check": list, "--staged": bool},
    "validate-edit": {**_REPORTING, "--stdin": bool},
    "status": _REPORTING,
    "advance": {**_REPORTING, "--to": str},
}
_TAKE_PATHS = ("check", "validate-edit")


class Call(NamedTuple):
    command: str
    # By the names of the parameters of the command's function.
    arguments: dict[str, Any]


def parse(words: Sequence[str]) -> Call | None:
    command, *rest = words or [""]
    if command == "hook" and len(rest) == 1 and not rest[0].startswith("-"):
        return Call(command, {"agent": rest[0]})
    if command not in OPTIONS:
        return None
    arguments: dict[str, Any] = {}
    paths: list[str] = []
    remaining = iter(rest)
    for word in remaining:
        if word == "--":
            paths += remaining
        elif not word.startswith("-"):
            paths.append(word)
        elif not _read_option(word, remaining, OPTIONS[command], arguments):
            return None
    if paths:
        return Call(command, {**arguments, "paths": paths}) if command in _TAKE_PATHS else None
    return None if command == "validate-edit" else Call(command, arguments)


def _read_option(word: str, remaining: Iterator[str], known: dict[str, type], arguments: dict[str, Any]) -> bool:
    """Add one option to `arguments`, or say that it is not understood."""
    option, equals, attached = word.partition("=")
    name, kind = option.removeprefix("--"), known.get(option)
    if kind is None or (kind is bool and equals):
        return False
    if kind is bool:
        arguments[name] = True
        return True
    value = attached if equals else next(remaining, None)
    if value is None:
        return False
    arguments[name] = [*arguments.get(name, ()), value] if kind is list else value
    return True


def run(call: Call) -> None:
    if call.command == "hook":
        from goalgate.cli.hook import hook

        hook(**call.arguments)
    from goalgate.cli import everyday

    getattr(everyday, call.command.replace("-", "_"))(**call.arguments)
