"""Python files that git ignores. Some are built in every checkout; others are source that the commit lacks."""

import ast
import os
import posixpath
import re
from collections.abc import Iterator
from itertools import islice
from typing import NamedTuple

from goalgate.core.files import read_bytes
from goalgate.runners.git.local_files import MOST_FILES_COPIED, files_under
from goalgate.runners.git.snapshots import Repository
from goalgate.source.architecture.layout import stem_of
from goalgate.source.syntax.extraction import extract_imports
from goalgate.source.syntax.facts import Import
from goalgate.source.syntax.parsing import parse

_GENERATED_NAME = r"(^|/)(_version|__version__|\w+_pb2(_grpc)?)\.py$|(^|[/_])generated([/_.]|$)"
_GENERATED_HEADER = rb"(?i)@generated|auto-?generated|generated (by|from|code|file|automatically)|do not edit"
_HEADER_BYTES = 1000


class IgnoredSource(NamedTuple):
    """An ignored file or folder, and the Python files in it; all paths are from the top of the repository."""

    path: str
    files: list[str]


class Use(NamedTuple):
    importer: str
    statement: Import


def uncommitted_source(repository: Repository, ignored: list[str], base: str) -> list[IgnoredSource]:
    """Those that are neither generated nor imported by the base, so that no other checkout will have them."""
    found = []
    for path in ignored:
        inside = islice(files_under(os.path.join(repository.top, path)), MOST_FILES_COPIED)
        files = [os.path.relpath(file, repository.top).replace(os.sep, "/") for file in inside if file.endswith(".py")]
        source = IgnoredSource(path, files)
        if (
            files
            and not _is_generated(repository, source)
            and not any(uses_of(repository, source, base, any_root=True))
        ):
            found.append(source)
    return found


def _is_generated(repository: Repository, source: IgnoredSource) -> bool:
    for path in source.files:
        header = read_bytes(os.path.join(repository.top, path), _HEADER_BYTES) or b""
        if re.search(_GENERATED_NAME, path) or re.search(_GENERATED_HEADER, header):
            return True
    return False


def uses_of(repository: Repository, source: IgnoredSource, whole_tree: str, any_root: bool) -> Iterator[Use]:
    """The imports of it in a tree of the top. With `any_root`, any folder may be on the import path."""
    stems = {stem_of(path) for path in source.files}
    names = _own_names(repository, source, whole_tree, any_root)
    if not names:
        return
    last_words = sorted({name.rpartition(".")[2] for name in names})
    for importer in repository.files_holding(whole_tree, last_words, "*.py"):
        content = repository.read(f"{whole_tree}:{importer}")
        tree = parse(content)
        if not isinstance(tree, ast.Module):
            continue
        for statement in extract_imports(tree, content):
            wanted = stems if statement.level else names
            if not wanted.isdisjoint(_loaded_by(statement, importer)):
                yield Use(importer, statement)


def _own_names(repository: Repository, source: IgnoredSource, whole_tree: str, any_root: bool) -> set[str]:
    """The dotted names that only its modules have. A folder such as build/lib repeats the tree's own."""
    tracked = [path for path in repository.paths(whole_tree) if path.endswith(".py")]
    packages = {posixpath.dirname(path) for path in (*tracked, *source.files) if path.endswith("/__init__.py")}
    names: set[str] = set()
    for path in source.files:
        names.update(_names_of(stem_of(path), packages, repository.prefix, any_root))
    for path in tracked:
        names.difference_update(_names_of(stem_of(path), packages, repository.prefix, any_root=True))
    return names


def _names_of(stem: str, packages: set[str], prefix: str, any_root: bool) -> list[str]:
    """The dotted names by which a module might be imported."""
    parts = stem.split("/")
    folder = posixpath.dirname(stem)
    is_in_root = folder == prefix.rstrip("/") or posixpath.basename(folder) == "src"
    shortest = 1 if folder not in packages and (any_root or is_in_root) else 2
    return [".".join(parts[-length:]) for length in range(shortest, len(parts) + 1)]


def _loaded_by(statement: Import, importer: str) -> list[str]:
    """The modules on the way to what is imported: as paths for a relative import, else as dotted names."""
    parts = [part for part in (*statement.module.split("."), statement.name) if part]
    if not statement.level:
        return [".".join(parts[: end + 1]) for end in range(len(parts))]
    start = importer.split("/")[: -statement.level]
    return ["/".join(start + parts[: end + 1]) for end in range(len(parts))]
