"""Runs another program within bounds: of time, of output, and of what it leaves behind."""

import os
import signal
import subprocess
import sys
import tempfile
import threading
import time
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from typing import IO, NamedTuple

from goalgate.core.errors import CannotJudge
from goalgate.core.git import clean_environment

MAX_OUTPUT = 100_000_000
_ending = threading.Event()


class Finished(NamedTuple):
    status: int
    stdout: str
    stderr: str
    # Why goalgate ended it, if it did.
    stopped: str = ""

    def tail(self, lines: int = 15) -> str:
        return "\n".join((self.stdout[-4000:] + self.stderr[-4000:]).strip().splitlines()[-lines:])


def run(
    command: str | Sequence[str], folder: str, timeout: float, env: Mapping[str, str] = {}, stdin: str = ""
) -> Finished:
    """A string goes to the shell. The program's whole process group is ended before this returns."""
    with tempfile.TemporaryFile() as given, tempfile.TemporaryFile() as out, tempfile.TemporaryFile() as err:
        given.write(stdin.encode(errors="replace"))
        given.seek(0)
        try:
            process = subprocess.Popen(
                command,
                shell=isinstance(command, str),
                cwd=folder,
                env={**clean_environment(), **env},
                stdin=given,
                stdout=out,
                stderr=err,
                start_new_session=True,
            )
        except OSError as error:
            raise CannotJudge(f"cannot run {error.filename}: {error.strerror}") from None
        try:
            with _ended_with_us(process):
                stopped = _wait(process, timeout, (out, err))
        finally:
            _end(process)
        return Finished(process.wait(), _text(out), _text(err), stopped)


@contextmanager
def ending_all() -> Iterator[None]:
    """Make every thread's `run` give up. An interrupt reaches neither other threads nor other process groups."""
    _ending.set()
    try:
        yield
    finally:
        _ending.clear()


@contextmanager
def _ended_with_us(process: "subprocess.Popen[bytes]") -> Iterator[None]:
    """If goalgate is killed outright, a watchdog sees its pipe close, and ends the program's group."""
    if sys.platform == "win32":
        yield
        return
    script = f"read _; kill -s KILL -- -{process.pid}"
    quiet = subprocess.DEVNULL
    with subprocess.Popen(
        script, shell=True, stdin=subprocess.PIPE, stdout=quiet, stderr=quiet, start_new_session=True
    ):
        yield


def _wait(process: "subprocess.Popen[bytes]", timeout: float, outputs: Sequence[IO[bytes]]) -> str:
    deadline = time.monotonic() + timeout
    while time.monotonic() < deadline:
        if _ending.is_set():
            raise CannotJudge("interrupted")
        # Popen.wait backs off to 50 ms between polls; a short timeout keeps that delay small.
        with suppress(subprocess.TimeoutExpired):
            process.wait(0.02)
        if sum(os.fstat(output.fileno()).st_size for output in outputs) > MAX_OUTPUT:
            return f"printed more than {MAX_OUTPUT // 1_000_000} MB"
        if process.returncode is not None:
            return ""
    return f"timed out after {timeout:g} s"


def _end(process: "subprocess.Popen[bytes]") -> None:
    if sys.platform == "win32":
        subprocess.run(["taskkill", "/F", "/T", "/PID", str(process.pid)], capture_output=True)
    else:
        with suppress(ProcessLookupError, PermissionError):
            os.killpg(process.pid, signal.SIGKILL)


def _text(output: IO[bytes]) -> str:
    size = os.fstat(output.fileno()).st_size
    output.seek(size - 10_000 if size > MAX_OUTPUT else 0)
    return output.read(MAX_OUTPUT).decode(errors="replace")
