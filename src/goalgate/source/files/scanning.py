"""Tells what each file holds now, reading only those that may have changed."""

import os
import time
from collections.abc import Sequence
from typing import NamedTuple

from goalgate.config import suppression_syntax
from goalgate.core.digests import digest
from goalgate.core.files import read_bytes
from goalgate.source.cache.store import Store
from goalgate.source.files.listing import Signature, list_files, signature

MAX_BYTES = 5_000_000
# Words whose presence is noted as a file is read, so that a search of the project parses only likely files.
MARKERS = (b"Protocol", b"Factory", suppression_syntax.MARKER, b"def now", b"def today", b"def utcnow")


class Scan(NamedTuple):
    # The Python files and the project files.
    paths: list[str]
    # The `content_id` of each Python file, by path.
    files: dict[str, str]


def content_id(content: bytes) -> str:
    """A digest, then two hex digits with one bit for each marker that the content contains."""
    bits = sum(1 << index for index, marker in enumerate(MARKERS) if marker in content)
    return f"{digest(content)}{bits:02x}"


def id_endings(marker: bytes) -> tuple[str, ...]:
    """The digits in which a `content_id` can end when the content contains this marker."""
    marker_bit = 1 << MARKERS.index(marker)
    return tuple(f"{bits:02x}" for bits in range(1 << len(MARKERS)) if bits & marker_bit)


def scan(root: str, exclude: Sequence[str], store: Store) -> Scan:
    paths = list_files(root, exclude, store)
    stored: tuple[dict[str, Signature], dict[str, str]] | None = store.get("files")
    old_signatures, old_ids = stored or ({}, {})
    now = time.time_ns()
    prefix = root + os.sep
    signatures = {path: signature(prefix + path, now) for path in paths if path.endswith(".py")}
    files = {}
    for path, current in signatures.items():
        if current and current == old_signatures.get(path):
            files[path] = old_ids[path]
        else:
            files[path] = content_id(read_source(prefix + path))
    if signatures != old_signatures:
        store.put("files", (signatures, files))
    return Scan(paths, files)


def read_source(path: str) -> bytes:
    return read_bytes(path, MAX_BYTES) or b""
