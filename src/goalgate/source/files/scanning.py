"""Tells what each file holds now, reading only those that may have changed."""

import os
import time
from collections.abc import Sequence
from typing import NamedTuple

from goalgate.config import suppression_syntax
from goalgate.core.files import digest, read_bytes
from goalgate.source.cache.store import Store
from goalgate.source.files.listing import Signature, list_files, signature

MAX_BYTES = 5_000_000
# Words whose presence is noted as a file is read, so that a search of the project parses only likely files.
MARKERS = (b"Protocol", b"Factory", suppression_syntax.MARKER)


class Scan(NamedTuple):
    # The Python files and the project files.
    paths: list[str]
    # The identity of each Python file's content.
    files: dict[str, str]


def identity(content: bytes) -> str:
    """A digest, then a digit with one bit for each marker."""
    return digest(content) + str(sum(1 << bit for bit, word in enumerate(MARKERS) if word in content))


def marked(marker: bytes) -> tuple[str, ...]:
    """How the identity ends of content that holds a marker."""
    return tuple(str(bits) for bits in range(1 << len(MARKERS)) if bits & 1 << MARKERS.index(marker))


def scan(root: str, exclude: Sequence[str], store: Store) -> Scan:
    paths = list_files(root, exclude, store)
    stored: tuple[dict[str, Signature], dict[str, str]] | None = store.get("files")
    signed, known = stored or ({}, {})
    now, prefix = time.time_ns(), root + os.sep
    signatures = {path: signature(prefix + path, now) for path in paths if path.endswith(".py")}
    files = {
        path: known[path] if current and current == signed.get(path) else identity(read_source(prefix + path))
        for path, current in signatures.items()
    }
    if signatures != signed:
        store.put("files", (signatures, files))
    return Scan(paths, files)


def read_source(path: str) -> bytes:
    return read_bytes(path, MAX_BYTES) or b""
