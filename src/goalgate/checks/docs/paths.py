"""Looks up the paths that a doc gives, alone or in a folder tree."""

import re
from collections.abc import Iterator, Sequence

from goalgate.change.spec.markdown import Block
from goalgate.checks.docs import hedges
from goalgate.checks.docs.code_index import CodeIndex, last_part
from goalgate.checks.docs.mismatch import Kind, Mismatch
from goalgate.checks.docs.trees import Entry, entries_of
from goalgate.core.errors import nearest

_USUAL_FILES = ("__init__.py", "__main__.py", "setup.py", "conftest.py", "manage.py")


def check_path(index: CodeIndex, line: int, path: str) -> Iterator[Mismatch]:
    """Only Python files and folders are judged, and only inside a folder that holds Python."""
    if _exists(index, path):
        return
    first, _, rest = path.partition("/")
    is_python = path.endswith(".py") and last_part(path) not in _USUAL_FILES and not path.startswith(".")
    if not rest:
        if is_python:
            yield _missing(index, line, path)._replace(kind=Kind.BARE_NAME)
    elif first and index.holds_python(first) and (is_python or _is_source_folder(index, path)):
        yield _missing(index, line, path)


def _is_source_folder(index: CodeIndex, path: str) -> bool:
    looks_like_folder = path.endswith("/") or path.startswith("src/") or path.count("/") > 1
    if "." in path or not looks_like_folder:
        return False
    above = [path[:end] for end, character in enumerate(path) if character == "/"]
    deepest = next((folder for folder in reversed(above) if index.paths_ending(folder)), "")
    return index.holds_python(deepest)


def check_tree(index: CodeIndex, block: Block) -> Iterator[Mismatch]:
    entries = _without_checkout_name(index, entries_of(block))
    # A tree of which less than a third exists is some other project's.
    if 3 * _count_existing(index, entries) < len(entries):
        return
    hedged = tuple(entry.path for entry in entries if hedges.in_text(entry.comment))
    reported: list[str] = []
    for entry in entries:
        is_inside_reported = entry.path.startswith(tuple(reported))
        if not is_inside_reported and _is_code(index, entry.path, entries) and not _exists(index, entry.path):
            reported.append(entry.path)
            yield _missing(index, entry.line, entry.path)._replace(is_doubtful=entry.path.startswith(hedged))


def _without_checkout_name(index: CodeIndex, entries: list[Entry]) -> list[Entry]:
    """The top line is taken for the name of the checkout if more paths exist without it."""
    if not entries:
        return []
    top = entries[0].path.partition("/")[0] + "/"
    if not all(entry.path.startswith(top) for entry in entries):
        return entries
    inner = [entry._replace(path=entry.path.removeprefix(top)) for entry in entries if entry.path != top]
    return inner if _count_existing(index, inner) > _count_existing(index, entries) else entries


def _count_existing(index: CodeIndex, entries: Sequence[Entry]) -> int:
    return sum(1 for entry in entries if index.paths_ending(entry.path))


def _is_code(index: CodeIndex, path: str, entries: Sequence[Entry]) -> bool:
    if path.endswith(("__init__.py", "__pycache__/")):
        return False
    if any(entry.path.startswith(path) and entry.path.endswith(".py") for entry in entries):
        return True
    parent = _parent(path)
    return path.endswith("/") and bool(parent) and index.holds_python(parent)


def _exists(index: CodeIndex, path: str) -> bool:
    is_pattern = re.search(r"[^\w./-]|\.\.", path) is not None
    return is_pattern or bool(index.paths_ending(path) or index.paths_ending(f"{path}.py"))


def _missing(index: CodeIndex, line: int, path: str) -> Mismatch:
    return Mismatch(Kind.MISSING, line, path, "does not exist", _nearest_path(index, path))


def _nearest_path(index: CodeIndex, path: str) -> str | None:
    moved = index.paths_ending(last_part(path))
    if moved:
        return moved[0]
    parent = _parent(path)
    folders = tuple(index.paths_ending(parent)) if parent else ("",)
    ending = ".py" if path.endswith(".py") else "/"
    alike = [real for real in index.paths if real.endswith(ending) and real.startswith(folders) and real not in folders]
    by_name = {last_part(real): real for real in alike}
    similar = nearest(last_part(path), by_name, 0.6)
    return by_name[similar] if similar else None


def _parent(path: str) -> str:
    return path.rstrip("/").rpartition("/")[0]
