"""One line on stderr that says what is running, once that has taken a second. Through a pipe, it is a plain
line as each slow step begins.

A timer signal draws it, because `core.parallel` forks only in a process with a single thread.
"""

import os
import signal
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from types import FrameType

from goalgate.reports.escaping import printable
from goalgate.reports.terminal import terminal_of

_DELAY, _INTERVAL = 1.0, 0.1
_ERASE = "\r\x1b[K"


class _Line:
    def __init__(self, label: str) -> None:
        self.label, self.started, self.drawn = label, time.monotonic(), False

    def draw(self) -> None:
        # Work that ends within the delay never pays to import rich.
        from rich.spinner import Spinner
        from rich.text import Text

        with suppress(OSError):
            terminal, elapsed = terminal_of(sys.stderr), time.monotonic() - self.started
            spinner = Spinner("dots" if terminal.draws else "line")
            spinner.start_time = 0
            text = Text(terminal.encodable(f"{spinner.render(elapsed)} {elapsed:.0f}s {printable(self.label)}"))
            text.truncate(terminal.width - 1, overflow="ellipsis" if terminal.draws else "crop")
            self.drawn = True
            self._write(f"{_ERASE}{text.plain}\r")

    def erase(self) -> None:
        if self.drawn:
            self.drawn = False
            self._write(_ERASE)

    def _write(self, text: str) -> None:
        # Not through sys.stderr, whose buffer the interrupted code may be holding.
        os.write(sys.stderr.fileno(), text.encode(sys.stderr.encoding, "replace"))


_showing: list[_Line] = []


def announce(label: str) -> None:
    """Name what is running now. Any thread may call it; with no progress line it does nothing."""
    for line in _showing:
        line.label = label


def announce_slow_step(label: str) -> None:
    """As `announce`. Where no line can be redrawn, as for an agent or in a CI log, it prints one."""
    announce(label)
    if not _showing:
        print(f"goalgate: running {printable(label)}", file=sys.stderr, flush=True)


def erase() -> None:
    """Clear the line before printing something else; the next tick draws it again below."""
    for line in _showing:
        line.erase()


@contextmanager
def progress(label: str) -> Iterator[Callable[[str], None]]:
    if _showing or not sys.stderr.isatty() or os.environ.get("TERM") == "dumb":
        announce(label)
        yield announce
        return
    line = _Line(label)
    stop = _tick_by_signal(line) if hasattr(signal, "setitimer") else _tick_by_thread(line)
    _showing.append(line)
    try:
        yield announce
    finally:
        stop()
        _showing.pop().erase()


def _tick_by_signal(line: _Line) -> Callable[[], None]:
    def tick(_signal: int, frame: FrameType | None) -> None:
        # Drawing imports, which must not begin in the middle of another import or of an earlier tick.
        if not _is_importing(frame):
            line.draw()

    previous = signal.signal(signal.SIGALRM, tick)
    signal.setitimer(signal.ITIMER_REAL, _DELAY, _INTERVAL)

    def stop() -> None:
        signal.setitimer(signal.ITIMER_REAL, 0)
        signal.signal(signal.SIGALRM, previous)

    return stop


def _is_importing(frame: FrameType | None) -> bool:
    while frame and not frame.f_code.co_filename.startswith("<frozen importlib"):
        frame = frame.f_back
    return frame is not None


def _tick_by_thread(line: _Line) -> Callable[[], None]:
    from threading import Event, Thread

    done = Event()

    def tick() -> None:
        while not done.wait(_INTERVAL if line.drawn else _DELAY):
            line.draw()

    def stop() -> None:
        done.set()
        thread.join()

    thread = Thread(target=tick, daemon=True)
    thread.start()
    return stop
