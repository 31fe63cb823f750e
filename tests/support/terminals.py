"""Running goalgate on a pseudo-terminal."""

import os
import pty
import subprocess
import termios
from contextlib import suppress

from support.harness import ENV


def on_terminal(repo, *command, width=80, env=None):
    """Everything that a command writes to the screen."""
    ours, theirs = pty.openpty()
    termios.tcsetwinsize(theirs, (24, width))
    environment = {**ENV, "TERM": "xterm", "LC_ALL": "C.UTF-8", "COLUMNS": "", **(env or {})}
    streams = {"stdin": subprocess.DEVNULL, "stdout": theirs, "stderr": theirs}
    shown = b""
    with subprocess.Popen(command, cwd=repo.root, env=environment, **streams), open(ours, "rb", 0) as screen:
        os.close(theirs)
        # Linux ends a terminal's output with an error.
        with suppress(OSError):
            while chunk := screen.read(4096):
                shown += chunk
    return shown.decode().replace("\r\n", "\n")
