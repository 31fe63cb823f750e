"""Writes all files or none. The journal is written first, so a run that is killed can be completed by the next."""

import json
import os
from collections.abc import Mapping
from contextlib import AbstractContextManager

from goalgate.core.errors import CannotJudge
from goalgate.core.files import STATE_FOLDER, read_bytes, state_folder, write_atomically
from goalgate.core.git import is_left_out_by_sparse_checkout
from goalgate.core.locks import locked

JOURNAL = f"{STATE_FOLDER}/fix-journal.json"
# Each file's content before, which is None if it is new, and after.
Rewrites = Mapping[str, tuple[bytes | None, bytes]]
# Latin-1 carries any bytes through JSON unchanged.
_AS_TEXT = "latin-1"


def exclusively(root: str) -> AbstractContextManager[None]:
    return locked(os.path.join(state_folder(root), "fix.lock"))


def write_all(root: str, rewrites: Rewrites) -> None:
    _require_unchanged(root, rewrites)
    _require_links_to_agree(root, rewrites)
    entries = {}
    for path, (before, after) in rewrites.items():
        entries[path] = [None if before is None else before.decode(_AS_TEXT), after.decode(_AS_TEXT)]
    write_atomically(os.path.join(root, JOURNAL), json.dumps(entries).encode(), new_mode=0o600)
    _complete(root, rewrites)


def unfinished(root: str) -> Rewrites:
    """What an interrupted run set out to write."""
    try:
        entries = json.loads(read_bytes(os.path.join(root, JOURNAL)) or b"{}")
        return {
            path: (None if before is None else before.encode(_AS_TEXT), after.encode(_AS_TEXT))
            for path, (before, after) in entries.items()
        }
    except (ValueError, TypeError, AttributeError):
        raise CannotJudge("the journal is damaged; review the working tree, then delete it", JOURNAL) from None


def recover(root: str) -> int:
    """Complete an interrupted run, and say how many files it had."""
    rewrites = unfinished(root)
    for path, versions in rewrites.items():
        if read_bytes(_real_path(root, path)) not in versions:
            advice = f"review {', '.join(rewrites)}, then delete {JOURNAL}"
            raise CannotJudge(f"it was edited after a run of `goalgate fix` was interrupted; {advice}", path)
    if rewrites:
        _complete(root, rewrites)
    return len(rewrites)


def _require_unchanged(root: str, rewrites: Rewrites) -> None:
    for path, (before, _) in rewrites.items():
        if read_bytes(_real_path(root, path)) != before:
            raise CannotJudge("it changed while the fixes were worked out; nothing was written", path)
        if before is None and is_left_out_by_sparse_checkout(root, path):
            raise CannotJudge("git has this file, but the sparse checkout leaves it out; nothing was written", path)


def _require_links_to_agree(root: str, rewrites: Rewrites) -> None:
    content_by_real_path: dict[str, bytes] = {}
    for path, (_, after) in rewrites.items():
        if content_by_real_path.setdefault(_real_path(root, path), after) != after:
            raise CannotJudge("it is a link to a file that needs another edit; nothing was written", path)


def _complete(root: str, rewrites: Rewrites) -> None:
    try:
        for path, (before, after) in rewrites.items():
            if not _replace(_real_path(root, path), before, after):
                raise CannotJudge("it changed while the fixes were written", path)
    except (OSError, CannotJudge) as error:
        for path, (before, after) in rewrites.items():
            _replace(_real_path(root, path), after, before)
        os.remove(os.path.join(root, JOURNAL))
        raise CannotJudge(f"a file could not be written, so none was changed: {error}") from None
    os.remove(os.path.join(root, JOURNAL))


def _replace(path: str, expected: bytes | None, content: bytes | None) -> bool:
    """A file that holds something else than expected is left alone."""
    present = read_bytes(path)
    if present == content:
        return True
    if present != expected:
        return False
    if content is None:
        os.remove(path)
    else:
        write_atomically(path, content)
    return True


def _real_path(root: str, path: str) -> str:
    """With links followed. It must lie in the project, and outside .git."""
    real = os.path.realpath(os.path.join(root, path))
    if not real.startswith(os.path.join(root, "")) or ".git" in real[len(root) :].split(os.sep):
        raise CannotJudge("this is not one of the project's files; nothing was written", path)
    return real
