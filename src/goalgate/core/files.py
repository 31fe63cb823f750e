"""Reading and writing files, and goalgate's own folder in a project."""

import os
import sys
from contextlib import suppress

from goalgate.core.errors import CannotJudge

STATE_FOLDER = ".goalgate"
TRACE_FILE = f"{STATE_FOLDER}/trace.sqlite"
_UNFINISHED = ".goalgate-unfinished"


def read_bytes(path: str, limit: int = -1) -> bytes | None:
    """A file's content, or None if there is no such file. One byte past `limit` shows that it is too long."""
    try:
        with open(path, "rb") as file:
            is_too_long = 0 <= limit < os.fstat(file.fileno()).st_size
            return file.read(limit + 1) if is_too_long else file.read()
    except (FileNotFoundError, NotADirectoryError, IsADirectoryError):
        return None


def read_text(root: str, path: str, limit: int = 5_000_000) -> str | None:
    content = read_bytes(os.path.join(root, path), limit)
    if content is None:
        return None
    if len(content) > limit:
        raise CannotJudge(f"the file is larger than the limit of {limit:,} bytes", path)
    return decoded(content, path)


def decoded(content: bytes, path: str) -> str:
    try:
        return content.decode("utf-8-sig").replace("\r\n", "\n").replace("\r", "\n")
    except UnicodeDecodeError as error:
        line = content.count(b"\n", 0, error.start) + 1
        raise CannotJudge("the file is not UTF-8 text; save it as UTF-8", path, line) from None


def write_atomically(path: str, content: bytes, new_mode: int = 0o666) -> None:
    """Replace a file whole or not at all, keeping its mode and owner. The umask applies to `new_mode`."""
    path = os.path.realpath(path)
    os.makedirs(os.path.dirname(path), exist_ok=True)
    old = os.stat(path) if os.path.exists(path) else None
    # The fixed scratch name lets the next write clear a killed one's.
    unfinished = path + _UNFINISHED
    if os.path.lexists(unfinished):
        os.remove(unfinished)
    try:
        with open(
            unfinished, "xb", opener=lambda name, flags: os.open(name, flags, 0o600 if old else new_mode)
        ) as file:
            file.write(content)
            file.flush()
            os.fsync(file.fileno())
        if old:
            _copy_permissions(old, unfinished)
        os.replace(unfinished, path)
    finally:
        if os.path.exists(unfinished):
            os.remove(unfinished)


def _copy_permissions(old: os.stat_result, path: str) -> None:
    if sys.platform != "win32":
        # Only root may give a file away, as it must in a container with the project mounted.
        with suppress(PermissionError):
            os.chown(path, old.st_uid, old.st_gid)
    os.chmod(path, old.st_mode)


def state_folder(root: str) -> str:
    """Make `.goalgate/`, which tells git to ignore it."""
    folder = os.path.join(root, STATE_FOLDER)
    ignore_file = os.path.join(folder, ".gitignore")
    if not read_bytes(ignore_file):
        os.makedirs(folder, exist_ok=True)
        with open(ignore_file, "ab") as file:
            file.write(b"*\n")
    return folder
