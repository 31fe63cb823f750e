"""What `fix --diff`, `drive` and `report` print besides a report."""

import os
import sys

from goalgate.api.session import Session
from goalgate.cli.output import write
from goalgate.core.files import state_folder
from goalgate.reports.as_json import SCHEMA_VERSION
from goalgate.reports.escaping import json_text, printable
from goalgate.reports.progress import erase

# In goalgate's own folder, where it is no part of the change that it describes.
_PAGE = "report.html"


def print_patch(patch: bytes) -> None:
    """Byte for byte where it is piped, so that `git apply` takes it."""
    if sys.stdout.isatty():
        print("\n".join(printable(line.rstrip("\r")) for line in patch.decode(errors="replace").split("\n")))
    else:
        sys.stdout.buffer.write(patch)
        sys.stdout.buffer.flush()


def print_event(line: str) -> None:
    erase()
    print(printable(line), file=sys.stderr, flush=True)


def save_page(session: Session, page: str, output: str | None, format: str) -> str:
    """Write the HTML page, and say where it is."""
    path = output or os.path.relpath(os.path.join(state_folder(session.root), _PAGE))
    write(page, path)
    if format == "json":
        return json_text({"schema": SCHEMA_VERSION, "path": path})
    return f"Wrote {printable(path)}\n"
