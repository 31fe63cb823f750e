"""Replaces a file of the user's with an agent's version, and tells beforehand whether that would lose something."""

import os
import stat
from collections.abc import Collection
from contextlib import suppress
from typing import NamedTuple

from goalgate.core.files import read_bytes, write_atomically
from goalgate.core.git_index import EXECUTABLE, SUBMODULE
from goalgate.runners.git.snapshots import Edit

# A file's bytes, a link's target, or None where there is neither.
Content = bytes | str | None

# The umask still applies.
OPEN_TO_ALL = 0o666
_OWNER_ONLY = 0o600


class Replacement(NamedTuple):
    edit: Edit
    # What the agent was given, and what it left.
    old: Content
    new: Content


def content_of(root: str, path: str) -> Content:
    """Nothing is read through a link."""
    place = os.path.join(root, path)
    if any(os.path.islink(os.path.join(root, folder)) for folder in _folders_above(path)):
        return None
    if os.path.islink(place):
        return os.readlink(place)
    return read_bytes(place) if os.path.isfile(place) else None


def _folders_above(path: str) -> list[str]:
    return [path[:end] for end, character in enumerate(path) if character == "/"]


def _is_same(one: Content, other: Content) -> bool:
    """git may hand out a text file with other line endings than the user's copy has."""
    if isinstance(one, bytes) and isinstance(other, bytes) and b"\0" not in one:
        return one in (other, _with_endings(other, b"\n"), _with_endings(other, b"\r\n"))
    return one == other


def _with_endings(content: bytes, ending: bytes) -> bytes:
    return content.replace(b"\r\n", b"\n").replace(b"\n", ending)


def why_unsafe(root: str, replacement: Replacement, deleted: Collection[str]) -> str | None:
    """How the file on disk is not what the agent was given, if it is not. The same edit removes the `deleted`."""
    edit = replacement.edit
    if SUBMODULE in (edit.old_mode, edit.new_mode):
        return "is a submodule"
    if edit.new_path and (obstacle := _what_is_in_the_way(root, edit.path, deleted)):
        return obstacle
    present = content_of(root, edit.path)
    if _is_same(present, replacement.old) or _is_same(present, replacement.new):
        return None
    if replacement.old is None:
        return "exists here, but the agent did not see it"
    return "changed while the agent worked, or holds more than git stores of it"


def _what_is_in_the_way(root: str, path: str, deleted: Collection[str]) -> str | None:
    for folder in _folders_above(path):
        place = os.path.join(root, folder)
        if folder in deleted:
            return None
        if os.path.islink(place) or os.path.isfile(place):
            return f"would lie inside {folder}, which is a file or a link here"
    place = os.path.join(root, path)
    if os.path.islink(place) or os.path.isfile(place) or not os.path.exists(place):
        return None
    if not os.path.isdir(place) or any(file not in deleted for file in _files_in(root, path)):
        return "is a folder here, with files that the agent did not see"
    return None


def _files_in(root: str, folder: str) -> list[str]:
    found = []
    for entry in os.scandir(os.path.join(root, folder)):
        path = f"{folder}/{entry.name}"
        found += _files_in(root, path) if entry.is_dir(follow_symlinks=False) else [path]
    return found


def mode_as_private_as(root: str, path: str) -> int:
    """A mode for a new file that lets in nobody whom this file, or a folder above it, keeps out."""
    try:
        mode = os.lstat(os.path.join(root, path)).st_mode
    except (FileNotFoundError, NotADirectoryError):
        # An interrupted run has deleted it already.
        return _OWNER_ONLY
    for folder in _folders_above(path):
        folder_mode = os.stat(os.path.join(root, folder)).st_mode
        if not folder_mode & stat.S_IXGRP:
            mode &= ~stat.S_IRWXG
        if not folder_mode & stat.S_IXOTH:
            mode &= ~stat.S_IRWXO
    return (mode & OPEN_TO_ALL) | _OWNER_ONLY


def replace(root: str, replacement: Replacement, mode_if_new: int) -> None:
    edit, new = replacement.edit, replacement.new
    place, present = os.path.join(root, edit.path), content_of(root, edit.path)
    stays_a_file = isinstance(present, bytes) and isinstance(new, bytes)
    if present is not None and not stays_a_file:
        os.remove(place)
    if new is None:
        _remove_empty_folders_above(root, edit.path)
        return
    for empty_folder, _, _ in os.walk(place, topdown=False):
        os.rmdir(empty_folder)
    if isinstance(new, str):
        os.makedirs(os.path.dirname(place), exist_ok=True)
        os.symlink(new, place)
        return
    if isinstance(present, bytes) and present != replacement.old and _is_same(present, replacement.old):
        new = _with_endings(new, b"\r\n" if b"\r\n" in present else b"\n")
    if present != new:
        write_atomically(place, new, mode_if_new)
    _follow_executable_bit(place, edit)


def _remove_empty_folders_above(root: str, path: str) -> None:
    """As git does: an empty folder would still be an importable package, or stand in a new file's way."""
    for folder in reversed(_folders_above(path)):
        with suppress(OSError):
            os.rmdir(os.path.join(root, folder))


def _follow_executable_bit(place: str, edit: Edit) -> None:
    mode = stat.S_IMODE(os.stat(place).st_mode)
    if edit.new_mode == EXECUTABLE and edit.old_mode != EXECUTABLE:
        # Whoever may read the file may run it, and nobody else.
        readers = mode & 0o444
        os.chmod(place, mode | readers >> 2)
    elif edit.old_mode == EXECUTABLE and edit.new_mode != EXECUTABLE:
        os.chmod(place, mode & ~0o111)
