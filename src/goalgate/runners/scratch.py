"""Scratch folders that clear up after themselves, even when their owner is killed."""

import os
import shutil
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress

from goalgate.core.errors import CannotJudge
from goalgate.core.locks import locked

_PREFIX = "goalgate-scratch-"
_LOCK = "in-use"
_SECONDS_TO_LOCK = 60


@contextmanager
def scratch_folder(inside: str | None = None) -> Iterator[str]:
    """An empty folder; by default outside the project, so that no tool finds the project's settings above it."""
    inside = inside or _temporary()
    _clear_abandoned(inside)
    os.mkdir(folder := os.path.join(inside, _PREFIX + os.urandom(8).hex()), 0o700)
    try:
        with locked(os.path.join(folder, _LOCK)):
            os.mkdir(files := os.path.join(folder, "files"))
            yield files
    finally:
        shutil.rmtree(folder, ignore_errors=True)


def new_folder_in(scratch: str) -> str:
    os.mkdir(folder := os.path.join(scratch, os.urandom(4).hex()))
    return folder


def _temporary() -> str:
    import tempfile

    return os.path.realpath(tempfile.gettempdir())


def _clear_abandoned(inside: str) -> None:
    for entry in os.scandir(inside):
        if entry.name.startswith(_PREFIX) and entry.is_dir(follow_symlinks=False):
            with suppress(CannotJudge, OSError):
                # A new folder without `files` may be one whose owner is about to lock it.
                if os.path.isdir(f"{entry.path}/files") or time.time() - entry.stat().st_mtime > _SECONDS_TO_LOCK:
                    with locked(os.path.join(entry.path, _LOCK), patience=0):
                        pass
                    shutil.rmtree(entry.path, ignore_errors=True)
