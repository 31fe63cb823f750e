"""What a working tree has besides its commit or snapshot: ignored data, environments, `.env` files and the like."""

import os
import shutil
from collections.abc import Callable, Iterator
from contextlib import suppress
from itertools import islice
from typing import NamedTuple

from goalgate.core.git import git, split_paths
from goalgate.runners.git.checkouts import counterpart
from goalgate.runners.git.snapshots import Repository, holds_secrets, is_too_large, is_tool_output

# Each checkout gets its own copy of this much, so that its tests cannot alter the user's. The rest is linked.
MOST_BYTES_COPIED, MOST_FILES_COPIED = 200_000_000, 5_000
_ENVIRONMENT_NAMES = ("node_modules", ".tox", ".nox", ".pixi", ".direnv")
_ENVIRONMENT_MARKERS = ("pyvenv.cfg", "conda-meta")


class LocalFiles(NamedTuple):
    """Paths from the top of the repository. An ignored folder is one entry."""

    # Ignored, or left out of snapshots.
    extra: list[str]
    # In snapshots, but not in the index.
    untracked: list[str]
    # Submodules with edits of their own.
    edited_submodules: list[str]


def list_local_files(repository: Repository) -> LocalFiles:
    options = ("--porcelain", "-z", "--no-renames", "--untracked-files=all", "--ignored=matching")
    found = LocalFiles([], [], [])
    for entry in split_paths(git(repository.top, "--no-optional-locks", "status", *options)):
        state, path = entry[:2], entry[3:]
        place = os.path.join(repository.top, path)
        if is_tool_output(path) and not is_environment(place):
            continue
        if state == "!!" or (state == "??" and holds_secrets(path)):
            found.extra.append(path.rstrip("/"))
        elif state == "??" and not repository.commits_only:
            is_in_snapshots = not path.endswith("/") and not is_too_large(place)
            (found.untracked if is_in_snapshots else found.extra).append(path.rstrip("/"))
        elif state[1] == "M" and os.path.isdir(place):
            found.edited_submodules.append(path)
    return found


def is_environment(folder: str) -> bool:
    if os.path.basename(folder.rstrip("/")) in _ENVIRONMENT_NAMES:
        return True
    return any(os.path.exists(os.path.join(folder, marker)) for marker in _ENVIRONMENT_MARKERS)


def files_under(place: str) -> Iterator[str]:
    """The file itself, or a folder's files, without those of caches, environments and git."""
    if os.path.islink(place) or not os.path.isdir(place):
        yield place
        return
    if is_environment(place):
        return
    for folder, inner, names in os.walk(place):
        inner[:] = sorted(
            name
            for name in inner
            if name != ".git" and not is_tool_output(f"{name}/") and not is_environment(os.path.join(folder, name))
        )
        yield from (os.path.join(folder, name) for name in sorted(names))


def bring(repository: Repository, paths: list[str], top: str, is_wanted: Callable[[str], bool]) -> None:
    """Give a checkout the user's local files. `is_wanted` is asked of each copied file's path from the top."""
    bytes_left, files_left = MOST_BYTES_COPIED, MOST_FILES_COPIED
    sizes = {path: _size(os.path.join(repository.top, path)) for path in paths}
    for path in sorted(paths, key=sizes.__getitem__):
        origin, target = os.path.join(repository.top, path), os.path.join(top, path)
        if not is_wanted(path) or not _is_inside(top, os.path.dirname(target)):
            continue
        size, count = sizes[path]
        with suppress(FileNotFoundError, FileExistsError, NotADirectoryError, PermissionError):
            os.makedirs(os.path.dirname(target), exist_ok=True)
            if size > bytes_left or count > files_left or is_environment(origin):
                _link(origin, target)
            else:
                bytes_left, files_left = bytes_left - size, files_left - count
                _copy(repository.top, top, path, is_wanted)


def _is_inside(top: str, folder: str) -> bool:
    return (os.path.realpath(folder) + os.sep).startswith(top + os.sep)


def _size(place: str) -> tuple[int, int]:
    """Its bytes and files, counted only until there are too many."""
    size = count = 0
    for file in islice(files_under(place), MOST_FILES_COPIED + 1):
        with suppress(OSError):
            size, count = size + os.lstat(file).st_size, count + 1
    return size, count


def _copy(home: str, top: str, path: str, is_wanted: Callable[[str], bool]) -> None:
    """What the checkout has already is kept."""
    origin, target = os.path.join(home, path), os.path.join(top, path)
    if os.path.isdir(origin) and not os.path.islink(origin) and not is_environment(origin):
        if os.path.islink(target) or os.path.isfile(target):
            return
        os.makedirs(target, exist_ok=True)
        for name in os.listdir(origin):
            if not is_tool_output(f"{name}/") and is_wanted(f"{path}/{name}"):
                _copy(home, top, f"{path}/{name}", is_wanted)
    elif os.path.lexists(target):
        return
    elif os.path.islink(origin):
        os.symlink(counterpart(os.path.realpath(origin), home, top), target, os.path.isdir(origin))
    elif os.path.isfile(origin):
        shutil.copy2(origin, target)
    else:
        _link(origin, target)


def _link(origin: str, target: str) -> None:
    """A folder stays a folder, with links in it, since a pattern such as `data/` does not ignore a link."""
    if os.path.islink(origin) or not os.path.isdir(origin):
        os.symlink(origin, target, target_is_directory=os.path.isdir(origin))
    elif not os.path.islink(target):
        os.makedirs(target, exist_ok=True)
        for name in set(os.listdir(origin)) - set(os.listdir(target)):
            inner = os.path.join(origin, name)
            if name == ".gitignore":
                shutil.copy2(inner, target)
            else:
                os.symlink(inner, os.path.join(target, name), target_is_directory=os.path.isdir(inner))


def link_neighbours(repository: Repository, top: str) -> None:
    """Make a path such as `../datasets` lead from a checkout where it does from the repository."""
    parent = os.path.dirname(repository.top)
    with suppress(OSError):
        for entry in os.scandir(parent):
            if entry.name not in (os.path.basename(top), ".git"):
                os.symlink(entry.path, os.path.join(os.path.dirname(top), entry.name), entry.is_dir())
