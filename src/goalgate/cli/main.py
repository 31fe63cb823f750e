"""The entry point. The commands that run on every edit skip typer, which takes longer to import than they run."""

import gc
import io
import signal
import sys
from collections.abc import Sequence


def main() -> int:
    if sys.dont_write_bytecode:
        from goalgate.cli.bytecode import cache_own_bytecode

        cache_own_bytecode()
    # Syntax trees hold no cycles, and collecting while they are built doubles the time.
    gc.set_threshold(2_000_000)
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="backslashreplace")
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    try:
        status = _status_of(sys.argv[1:])
        sys.stdout.flush()
        sys.stderr.flush()
    except KeyboardInterrupt:
        status = 130
    except OSError:
        # The output is closed or full. Python would otherwise try to flush it again, and exit with 120.
        sys.stdout = sys.stderr = io.StringIO()
        status = 2
    # Collecting a large project at exit, object by object, would only add time.
    gc.freeze()
    return status


def _status_of(arguments: Sequence[str]) -> int:
    from goalgate.cli import quick

    try:
        if call := quick.parse(arguments):
            quick.run(call)
        else:
            from goalgate.cli import app

            app.run(arguments)
    except SystemExit as leaving:
        if isinstance(leaving.code, int):
            return leaving.code
        return 0 if leaving.code is None else 1
    return 0
