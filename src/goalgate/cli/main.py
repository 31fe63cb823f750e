"""The entry point. The commands that run on every edit skip typer, which takes longer to import than they run."""

import gc
import io
import os
import signal
import sys
from collections.abc import Sequence

# These write their results as Python exits.
_OBSERVERS = ("cProfile", "profile", "coverage")


def main() -> int:
    if sys.dont_write_bytecode:
        _compile_own_code()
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
    if not _is_observed():
        # All is saved and flushed. Freeing a project object by object would add a tenth to an edit's time.
        os._exit(status)
    return status


def _compile_own_code() -> None:
    """Compiling goalgate afresh would triple the time of every edit, so do once what pip does when it installs.

    uv leaves that to the first import, which container images often forbid with PYTHONDONTWRITEBYTECODE.
    """
    package = os.path.dirname(os.path.dirname(__file__))
    compiled = __spec__.cached
    if not compiled or os.path.exists(compiled) or not os.access(package, os.W_OK):
        return
    from compileall import compile_dir

    compile_dir(package, quiet=2)


def _is_observed() -> bool:
    """Whether a debugger, a profiler or coverage.py is watching."""
    return bool(sys.gettrace() or sys.getprofile()) or any(name in sys.modules for name in _OBSERVERS)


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
