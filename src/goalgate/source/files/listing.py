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
TACH_DOMAIN_FILE = "tach.domain.toml"
_NOT_SOURCE = ("__pycache__", "node_modules", "site-packages")
# A folder with one of these is another repository, or an environment.
_FOREIGN_MARKERS = (".git", "pyvenv.cfg", "conda-meta")
# The names, besides those of Python files and folders, that the walk takes note of.
_SPECIAL_NAMES = frozenset((*PROJECT_FILES, CONFIG_FILE, TACH_DOMAIN_FILE, *_FOREIGN_MARKERS, ".gitignore"))
_LISTED_ENDINGS = (".py", "/", CONFIG_FILE, TACH_DOMAIN_FILE, *PROJECT_FILES)
# How old a change time must be before it is relied on.
_SETTLED_NS = 2_000_000_000
# git's index ends with a checksum of its content, of at most this size.
_INDEX_CHECKSUM_BYTES = 32

Signature = int | None
# A folder's signature, its entries of interest, its .gitignore, and the files and the subfolders that are listed.
# It is a plain tuple because thousands are unpickled at once.
_Folder = tuple[Signature, list[str], bytes, list[str], list[str]]
_NEW_FOLDER: _Folder = (None, [], b"", [], [])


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
    if listing is None or listing.exclude != exclude or not _is_current(root, listing, now):
        listing = _walk(root, exclude, store, now)
        store.put("listing", listing)
    if listing.rules and (repository := git_folder(root)):
        tracked = _tracked_though_ignored(root, repository, exclude, listing.rules, store)
        if tracked:
            return sorted({*tracked, *listing.files})
    return listing.files


def _is_current(root: str, listing: _Listing, now: int) -> bool:
    for folder, known in listing.folders.items():
        if not known or signature(f"{root}/{folder}", now) != known:
            return False
    return all(read_bytes(f"{root}/{folder}.gitignore") == rules for folder, rules in listing.rules.items())


def _walk(root: str, exclude: Sequence[str], store: Store, now: int) -> _Listing:
    """A folder is a path from the root that ends in a slash; the root itself is the empty string."""
    known = _cached_folders(store, exclude)
    folders: dict[str, _Folder] = {}
    signatures: dict[str, Signature] = {}
    rules_by_folder: dict[str, bytes] = {}
    all_files: list[str] = []
    # Each folder to visit, and whether a .gitignore above it has changed.
    waiting = [("", False)]
    while waiting:
        folder, rules_changed = waiting.pop()
        old_signature, old_entries, old_rules, files, subfolders = known.get(folder, _NEW_FOLDER)
        current = signatures[folder] = signature(f"{root}/{folder}", now)
        entries = old_entries if current and current == old_signature else _entries(root, folder)
        rules = b""
        if ".gitignore" in entries:
            rules = rules_by_folder[folder] = _read_gitignore(root, folder)
        rules_changed = rules_changed or rules != old_rules
        if rules_changed or entries != old_entries:
            files, subfolders = _select(folder, entries, rules_by_folder, exclude)
        folders[folder] = (current, entries, rules, files, subfolders)
        all_files += files
        for subfolder in subfolders:
            waiting.append((subfolder, rules_changed))
    if folders != known:
        store.put("folders", (exclude, folders))
    return _Listing(exclude, signatures, rules_by_folder, sorted(all_files))


def _cached_folders(store: Store, exclude: Sequence[str]) -> dict[str, _Folder]:
    old_exclude, folders = store.get("folders") or (None, {})
    return folders if old_exclude == exclude else {}


def _read_gitignore(root: str, folder: str) -> bytes:
    return read_bytes(f"{root}/{folder}.gitignore") or b""


def would_list(root: str, path: str, exclude: Sequence[str]) -> bool:
    """Whether a file would be found, once it is written."""
    *parents, name = path.split("/")
    if not all(map(_may_hold_source, parents)):
        return False
    rules_by_folder: dict[str, bytes] = {}
    folder = ""
    for entry in [*(f"{parent}/" for parent in parents), name]:
        markers = [marker for marker in _FOREIGN_MARKERS if os.path.lexists(f"{root}/{folder}{marker}")]
        rules_by_folder[folder] = _read_gitignore(root, folder)
        files, subfolders = _select(folder, [entry, *markers], rules_by_folder, exclude)
        if not files and not subfolders:
            return False
        folder += entry
    return True


def _entries(root: str, folder: str) -> list[str]:
    """The names in a folder that matter to the walk. Those of folders end in a slash."""
    found = []
    with os.scandir(f"{root}/{folder}") as entries:
        for entry in entries:
            name = entry.name
            if name in _SPECIAL_NAMES:
                found.append(name)
            elif entry.is_symlink():
                if name.endswith(".py") and os.path.isfile(entry.path):
                    found.append(name)
                elif _leads_outside(root, entry.path) and _may_hold_source(name):
                    found.append(name + "/")
            elif name.endswith(".py") and entry.is_file():
                found.append(name)
            elif entry.is_dir() and _may_hold_source(name):
                found.append(name + "/")
    return sorted(found)


def _may_hold_source(name: str) -> bool:
    # A name with `{{` is in a project template, whose files are not yet valid Python.
    return not name.startswith(".") and name not in _NOT_SOURCE and "{{" not in name


def _leads_outside(root: str, link: str) -> bool:
    """Whether a link leads to a package that the walk would not meet otherwise, and that cannot lead back."""
    target = os.path.realpath(link) + os.sep
    here = os.path.realpath(os.path.dirname(link)) + os.sep
    top = os.path.realpath(root) + os.sep
    is_new = here.startswith(top) and not target.startswith(top) and not top.startswith(target)
    return is_new and os.path.isfile(target + "__init__.py")


def _select(
    folder: str, entries: list[str], rules_by_folder: dict[str, bytes], exclude: Sequence[str]
) -> tuple[list[str], list[str]]:
    """The paths of the files, and of the subfolders, among a folder's entries that belong in the listing."""
    files: list[str] = []
    subfolders: list[str] = []
    if folder and any(marker in entries for marker in _FOREIGN_MARKERS):
        return files, subfolders
    gitignores = _gitignores_for(folder, rules_by_folder)
    for name in entries:
        path = folder + name
        if not name.endswith(_LISTED_ENDINGS) or path.endswith("build/lib/"):
            continue
        if _is_excluded(path, exclude) or _is_gitignored(path, gitignores):
            continue
        if name.endswith("/"):
            subfolders.append(path)
        else:
            files.append(path)
    return files, subfolders


def _gitignores_for(folder: str, rules_by_folder: dict[str, bytes]) -> list[tuple[str, bytes]]:
    """The folder and the content of each .gitignore that applies here, the nearest first."""
    above = [folder[: end + 1] for end in reversed(range(len(folder))) if folder[end] == "/"]
    return [(parent, rules_by_folder[parent]) for parent in (*above, "") if rules_by_folder.get(parent)]


def _is_gitignored(path: str, gitignores: list[tuple[str, bytes]]) -> bool:
    """The nearest .gitignore that says anything about the path decides."""
    for folder, rules in gitignores:
        ignored = is_ignored(path.removeprefix(folder), rules)
        if ignored is not None:
            return ignored
    return False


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

    stamp = _index_stamp(repository), exclude, rules
    return [path for path in store.remember("tracked", stamp, ask_git) if os.path.isfile(f"{root}/{path}")]


def _index_stamp(repository: str) -> tuple[bytes, int]:
    """Changes whenever git's index does."""
    index = os.path.join(repository, "index")
    with open(index if os.path.isfile(index) else os.devnull, "rb") as file:
        status = os.fstat(file.fileno())
        file.seek(max(status.st_size - _INDEX_CHECKSUM_BYTES, 0))
        return file.read(), status.st_mtime_ns
