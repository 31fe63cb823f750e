"""`check --watch`."""

import os
import sys
import time
from collections.abc import Callable
from typing import NoReturn

from goalgate.api.session import Session
from goalgate.cli.output import deliver, publish
from goalgate.config.policy import IMPORT_LINTER_FILES, policy_files
from goalgate.core.errors import CannotJudge
from goalgate.core.files import STATE_FOLDER
from goalgate.core.verdict import Report
from goalgate.reports.formats import FORMATS
from goalgate.source.cache.store import Store
from goalgate.source.files.listing import list_files

_INTERVAL = 0.25


def watch(work: Callable[[], Report], config: str | None, format: str, output: str | None) -> NoReturn:
    """Report again whenever a file that the checks read changes, until interrupted."""
    if format not in FORMATS:
        deliver(work, format, output)
    folders = Store()
    while True:
        # Taken first, so that an edit made during the check is not missed.
        judged = _stamp(config, folders)
        on_screen = sys.stdout.isatty() and os.environ.get("TERM") != "dumb"
        if on_screen:
            sys.stdout.write("\x1b[H\x1b[2J")
        publish(work, format, output)
        sys.stdout.flush()
        if on_screen or format == "text":
            print(f"{time.strftime('%H:%M:%S')} Watching for changes; Ctrl-C stops.", file=sys.stderr, flush=True)
        while _stamp(config, folders) == judged:
            time.sleep(_INTERVAL)


def _stamp(config: str | None, folders: Store) -> object:
    try:
        session = Session(os.getcwd(), config)
        paths = [*list_files(session.root, (), folders), *policy_files(session.root, session.config_file)]
        # A file's name may matter too, as that of a misspelt config does.
        paths += [
            *IMPORT_LINTER_FILES,
            *(name for name in os.listdir(session.root) if "goal" in name.lower() and name != STATE_FOLDER),
        ]
    except (CannotJudge, OSError) as problem:
        # The report has said what is wrong; watching goes on until it is fixed.
        return str(problem)
    return {path: _state(os.path.join(session.root, path)) for path in paths}


def _state(path: str) -> tuple[int, ...]:
    try:
        found = os.stat(path)
    except OSError:
        return ()
    return found.st_size, found.st_mtime_ns, found.st_ctime_ns, found.st_ino
