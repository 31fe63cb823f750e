"""The entry point. The commands that run on every edit skip typer, which takes longer to import than they run."""

import gc
import io
import os
import signal
import sys
from collections.abc import Sequence
from importlib import import_module
from typing import Any

_REPORTING: dict[str, type] = {"--format": str, "--output": str, "--config": str}
# The module of each quick command, and the options that the shortcut understands. Anything else goes to typer.
_QUICK: dict[str, tuple[str, dict[str, type]]] = {
    "check": ("check", {**_REPORTING, "--gate": list, "--check": list, "--staged": bool, "paths": list}),
    "validate-edit": ("check", {**_REPORTING, "--stdin": bool, "paths": list}),
    "status": ("status", _REPORTING),
    "advance": ("advance", {**_REPORTING, "--to": str}),
}


def main() -> None:
    # Container images often forbid bytecode files, and compiling goalgate afresh would triple the time of every edit.
    sys.dont_write_bytecode = False
    # Syntax trees hold no cycles, and collecting while they are built doubles the time.
    gc.set_threshold(2_000_000)
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="backslashreplace")
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    try:
        try:
            _dispatch(sys.argv[1:])
            status = 0
        except SystemExit as leaving:
            status = leaving.code if isinstance(leaving.code, int) else int(leaving.code is not None)
        sys.stdout.flush()
        sys.stderr.flush()
    except KeyboardInterrupt:
        status = 130
    except OSError:
        status = 2
    # Everything is saved and flushed; freeing a large project object by object would only add time.
    os._exit(status)


def _dispatch(arguments: Sequence[str]) -> None:
    command, *rest = arguments or [""]
    if command == "hook" and len(rest) == 1 and not rest[0].startswith("-"):
        import_module("goalgate.cli.hook").hook(rest[0])
        return
    options = _parse(rest, _QUICK[command][1]) if command in _QUICK else None
    if options is None or (command == "validate-edit" and "paths" not in options):
        import_module("goalgate.cli.app").run(arguments)
        return
    from goalgate.cli.output import deliver

    work = getattr(import_module(f"goalgate.cli.{_QUICK[command][0]}"), command.replace("-", "_"))
    destination = options.pop("format", "text"), options.pop("output", None)
    deliver(lambda: work(**options), *destination)


def _parse(arguments: Sequence[str], known: dict[str, type]) -> dict[str, Any] | None:
    options: dict[str, Any] = {}
    remaining = iter(arguments)
    for argument in remaining:
        if argument == "--" or not argument.startswith("-"):
            if "paths" not in known:
                return None
            if given := list(remaining) if argument == "--" else [argument]:
                options.setdefault("paths", []).extend(given)
            continue
        name, equals, attached = argument.partition("=")
        kind = known.get(name)
        value = True if kind is bool else attached if equals else next(remaining, None)
        if kind is None or value is None or (kind is bool and equals):
            return None
        options[name[2:]] = [*options.get(name[2:], ()), value] if kind is list else value
    return options
