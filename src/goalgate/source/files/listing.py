"""Finds a project's Python files, asking the disk only about folders that changed."""

import os
import time
from collections.abc import Sequence
from typing import NamedTuple

from goalgate.config.policy import CONFIG_FILE
from goalgate.core.files import read_bytes
from goalgate.core.git import git_folder, split_paths, try_git
from goalgate.core.names import matches_path
from goalgate.source.cache.store import Store
from goalgate.source.files.ignoring import is_ignored

PROJECT_FILES = ("pyproject.toml", "setup.py", "setup.cfg")
_NOT_SOURCE = ("__pycache__", "node_modules", "site-packages")
# A folder with one of these is another repository, or an environment.
_FOREIGN = (".git", "pyvenv.cfg", "conda-meta")
_NOTED = frozenset((*PROJECT_FILES, CONFIG_FILE, *_FOREIGN, ".gitignore"))
_SETTLED_NS = 2_000_000_000

Signature = int | None
# A folder's signature, its entries of interest, its ignore rules, and the files and folders that pass them.
_Folder = tuple[Signature, list[str], bytes, list[str], list[str]]


class _Listing(NamedTuple):
    exclude: Sequence[str]
    folders: dict[str, Signature]
    # The content of each folder's .gitignore, where it has one.
    rules: dict[str, bytes]
    files: list[str]


def signature(path: str, now: int) -> Signature:
    """What changes whenever the content does; None where that cannot be relied on.

    The change time, unlike the modification time, cannot be set back. It can repeat within one tick of the
    file system's clock, so a fresh one proves nothing; and on Windows it is the creation time.
    """
    try:
        found = os.stat(path)
    except OSError:
        return None
    if now - found.st_ctime_ns < _SETTLED_NS or os.name == "nt":
        return None
    return hash((found.st_size, found.st_mtime_ns, found.st_ctime_ns, found.st_ino))


def list_files(root: str, exclude: Sequence[str], store: Store) -> list[str]:
    """The Python files, the project files and goalgate's configs, as sorted paths from the root."""
    now = time.time_ns()
    listing: _Listing | None = store.get("listing")
    if listing is None or listing.exclude != exclude or not _still_holds(root, listing, now):
        store.put("listing", listing := _walk(root, exclude, store, now))
    if listing.rules and (repository := git_folder(root)):
        unlisted = set(_tracked_though_ignored(root, repository, exclude, listing.rules, store))
        if unlisted:
            return sorted(unlisted.union(listing.files))
    return listing.files


def _still_holds(root: str, listing: _Listing, now: int) -> bool:
    same_folders = all(known and signature(f"{root}/{name}", now) == known for name, known in listing.folders.items())
    return same_folders and all(
        read_bytes(f"{root}/{name}.gitignore") == rules for name, rules in listing.rules.items()
    )


def _walk(root: str, exclude: Sequence[str], store: Store, now: int) -> _Listing:
    stored = store.get("folders")
    known: dict[str, _Folder] = stored[1] if stored and stored[0] == exclude else {}
    folders: dict[str, _Folder] = {}
    files: list[str] = []
    waiting = [("", False)]
    while waiting:
        folder, rules_changed = waiting.pop()
        old = known.get(folder)
        current = signature(f"{root}/{folder}", now)
        entries = old[1] if old and current and old[0] == current else _entries(root, folder)
        rules = read_bytes(f"{root}/{folder}.gitignore") or b"" if ".gitignore" in entries else b""
        rules_changed = rules_changed or bool(old and old[2] != rules)
        if old and not rules_changed and old[1] == entries:
            folders[folder] = old if old[0] == current else (current, entries, rules, old[3], old[4])
        else:
            folders[folder] = (current, entries, rules, [], [])
            _admit(folder, folders, exclude)
        files += folders[folder][3]
        for inner in folders[folder][4]:
            waiting.append((inner, rules_changed))
    if folders != known:
        store.put("folders", (exclude, folders))
    ignoring = {name: folder[2] for name, folder in folders.items() if ".gitignore" in folder[1]}
    return _Listing(exclude, {name: folder[0] for name, folder in folders.items()}, ignoring, sorted(files))


def would_list(root: str, path: str, exclude: Sequence[str]) -> bool:
    """Whether a file would be found, once it is written."""
    *parents, name = path.split("/")
    folders: dict[str, _Folder] = {}
    folder = ""
    for entry in (*(f"{parent}/" for parent in parents), name):
        markers = [marker for marker in _FOREIGN if os.path.lexists(f"{root}/{folder}{marker}")]
        folders[folder] = (None, [entry, *markers], read_bytes(f"{root}/{folder}.gitignore") or b"", [], [])
        _admit(folder, folders, exclude)
        if not (folders[folder][3] or (folders[folder][4] and _may_hold_source(entry[:-1]))):
            return False
        folder += entry
    return True


def _entries(root: str, folder: str) -> list[str]:
    found = []
    with os.scandir(f"{root}/{folder}") as entries:
        for entry in entries:
            name = entry.name
            if name in _NOTED or (name.endswith(".py") and not entry.is_symlink() and entry.is_file()):
                found.append(name)
            elif entry.is_symlink():
                if name.endswith(".py") and os.path.isfile(entry.path):
                    found.append(name)
                elif _leads_outside(root, entry.path) and _may_hold_source(name):
                    found.append(name + "/")
            elif entry.is_dir() and _may_hold_source(name):
                found.append(name + "/")
    return sorted(found)


def _may_hold_source(name: str) -> bool:
    return not name.startswith(".") and name not in _NOT_SOURCE and "{{" not in name


def _leads_outside(root: str, link: str) -> bool:
    """Whether a link leads to a package that the walk would not meet otherwise, and that cannot lead back."""
    target, here = os.path.realpath(link) + os.sep, os.path.realpath(os.path.dirname(link)) + os.sep
    top = os.path.realpath(root) + os.sep
    is_new = here.startswith(top) and not target.startswith(top) and not top.startswith(target)
    return is_new and os.path.isfile(target + "__init__.py")


def _admit(folder: str, folders: dict[str, _Folder], exclude: Sequence[str]) -> None:
    _, entries, _, files, inner = folders[folder]
    if folder and any(marker in entries for marker in _FOREIGN):
        return
    above = [folder[: end + 1] for end in range(len(folder) - 1, -1, -1) if folder[end] == "/"] + [""]
    rules = [(len(place), folders[place][2]) for place in above if folders[place][2]]
    for name in entries:
        path = folder + name
        if (
            not name.endswith((".py", "/", CONFIG_FILE, *PROJECT_FILES))
            or path.endswith("build/lib/")
            or _is_excluded(path, exclude)
        ):
            continue
        verdicts = (is_ignored(path[start:], content) for start, content in rules)
        if not next((ignored for ignored in verdicts if ignored is not None), False):
            (inner if name.endswith("/") else files).append(path)


def _is_excluded(path: str, exclude: Sequence[str]) -> bool:
    """A `!` pattern may bring back a file inside an excluded folder."""
    may_hold_exception = path.endswith("/") and any(pattern.startswith("!") for pattern in exclude)
    return not may_hold_exception and matches_path(path, exclude)


def _tracked_though_ignored(
    root: str, repository: str, exclude: Sequence[str], rules: dict[str, bytes], store: Store
) -> list[str]:
    """git keeps a tracked file whatever .gitignore says, so ignoring one must not hide it from the checks."""

    def ask_git() -> list[str]:
        paths = split_paths(try_git(root, "ls-files", "-zci", "--exclude-per-directory=.gitignore", "--", "*.py"))
        wanted = [path for path in paths if all(map(_may_hold_source, path.split("/")[:-1]))]
        return [path for path in wanted if not matches_path(path, exclude)]

    # The index ends with a checksum of its content.
    index = os.path.join(repository, "index")
    with open(index if os.path.isfile(index) else os.devnull, "rb") as file:
        file.seek(max(os.fstat(file.fileno()).st_size - 32, 0))
        state = file.read(), os.fstat(file.fileno()).st_mtime_ns
    stamp = state, exclude, rules
    return [path for path in store.remember("tracked", stamp, ask_git) if os.path.isfile(f"{root}/{path}")]
