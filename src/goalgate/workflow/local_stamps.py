"""Notices edits to the files that tools can read but no snapshot holds, such as ignored data and `.env`.

Each such file or folder has a label, which goes into fingerprints. The label changes when the file does, except
during `advance`: what a guard writes, such as a built wheel, must not make the verdicts around it stale.
"""

import os
import posixpath
import re
from contextlib import suppress
from itertools import islice

from goalgate.change.change import Change
from goalgate.core.digests import lasting_digest
from goalgate.runners.git.local_files import MOST_FILES_COPIED, files_under, list_local_files

_KEY = "local files"
# What editors, agents and running servers keep rewriting.
_NOISE = r"(^|/)\.(idea|vscode|claude|cursor|codex|gemini|aider[^/]*|hypothesis|DS_Store)(/|$)|(\.log|\.sw[a-p]|~)$"

# By path from the project's root: the stamp that was last seen, and the label that goes with it.
_Seen = dict[str, tuple[str, str]]


def labels_of(change: Change) -> dict[str, str]:
    def read() -> dict[str, str]:
        seen: _Seen = change.store.get(_KEY) or {}
        stamps = _stamps(change)
        labels = {}
        for path in sorted({*stamps, *seen}):
            stamp = stamps.get(path, "")
            old_stamp, old_label = seen.get(path, ("", ""))
            label = old_label if stamp == old_stamp else stamp
            if label:
                labels[path] = label
        return labels

    return {} if change.intent.in_ci else change.once(_KEY, read)


def overlook_what_guards_wrote(change: Change) -> None:
    labels, stamps = labels_of(change), _stamps(change)
    change.store.put(_KEY, {path: (stamps.get(path, ""), labels.get(path, "")) for path in {*stamps, *labels}})


def _stamps(change: Change) -> dict[str, str]:
    repository = change.repository
    stamps = {}
    local = list_local_files(repository)
    for path in (*local.extra, *local.edited_submodules):
        states = []
        for file in islice(files_under(os.path.join(repository.top, path)), MOST_FILES_COPIED):
            if not re.search(_NOISE, os.path.relpath(file, repository.top)):
                with suppress(OSError):
                    found = os.stat(file)
                    states.append((file, found.st_size, found.st_mtime_ns, found.st_ctime_ns))
        if states:
            name = posixpath.relpath(path, repository.prefix or ".")
            if os.path.isdir(os.path.join(repository.top, path)):
                name += "/"
            stamps[name] = lasting_digest(states)
    return stamps
