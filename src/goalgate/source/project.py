"""A project's Python files at one moment, and how they import each other."""

import os
from collections import deque
from collections.abc import Callable, Collection, Mapping, Sequence
from functools import cached_property
from typing import TYPE_CHECKING

from goalgate.config.layers import Role
from goalgate.config.policy import Policy
from goalgate.core.digests import digest
from goalgate.core.parallel import Item, Result, spread
from goalgate.source.architecture.contradictions import with_entry_points_outside
from goalgate.source.architecture.layout import Layout
from goalgate.source.cache.store import Store
from goalgate.source.cache.tracking import Tracker
from goalgate.source.files.listing import would_list
from goalgate.source.files.scanning import Scan, content_id, id_endings, read_source, scan

if TYPE_CHECKING:
    from goalgate.source.module import Module
    from goalgate.source.syntax.facts import Import

_PARSED_BYTES_KEPT = 2_000_000
_MIN_TREES_KEPT = 8


class Project:
    """The Python files under a root, as they are on disk or as they would be after an edit.

    `proposed` replaces the content of files; None deletes one. `only` limits the project to the paths named.
    `like` is a project whose layout to reuse. `scanned` is an earlier scan, which saves reading the disk again.
    """

    def __init__(
        self,
        root: str,
        policy: Policy,
        store: Store,
        proposed: Mapping[str, bytes | None] = {},
        only: Collection[str] | None = None,
        like: "Project | None" = None,
        scanned: Scan | None = None,
    ) -> None:
        self.root = root
        self.policy = policy
        self.store = store
        self.proposed = proposed
        self.tracker = Tracker()
        # Set when a file turns out to have changed since its digest was taken.
        self.changed_during_run = False
        self._modules: dict[str, Module] = {}
        self._parsed: deque[tuple[Module, int]] = deque()
        self._parsed_bytes = 0
        # `files` maps each Python file's path to the id of its content.
        paths, self.files = scanned or scan(root, policy.exclude, store)
        # The Python files on disk that `only` leaves out.
        self.left_out = set() if only is None else self.files.keys() - set(only)
        if proposed or only is not None:
            paths, self.files = self._altered(paths, only)
        # Such as pyproject.toml.
        self.other_files = [path for path in paths if not path.endswith(".py")]
        self.layout: Layout
        self.notes: list[str]
        if like:
            self.layout, self.notes = like.layout, []
        else:
            self.layout, self.notes = _cached_layout(paths, policy, store)
            self.layout, corrections = with_entry_points_outside(self.layout, self.files, self.read, store)
            self.notes = [*self.notes, *corrections]

    def _altered(self, paths: list[str], only: Collection[str] | None) -> Scan:
        """The scan with `only` and the proposed edits applied."""
        added = [path for path in self.proposed.keys() - paths if would_list(self.root, path, self.policy.exclude)]
        if only is not None:
            paths = [path for path in paths if path in only]
        files = dict(self.files)
        deleted = set()
        for path, content in self.proposed.items():
            if content is None:
                deleted.add(path)
            else:
                files[path] = content_id(content)
        paths = [path for path in sorted(paths + added) if path not in deleted]
        return Scan(paths, {path: files[path] for path in paths if path.endswith(".py")})

    def read(self, path: str) -> bytes:
        if path not in self.files:
            return b""
        if path in self.proposed:
            return self.proposed[path] or b""
        content = read_source(f"{self.root}/{path}")
        if not self.files[path].startswith(digest(content)):
            self.changed_during_run = True
        return content

    def note_parsed(self, module: "Module") -> None:
        """Keeps the latest trees only: they take some thirty times the memory of their source."""
        self._parsed.append((module, len(module.source)))
        self._parsed_bytes += len(module.source)
        while self._parsed_bytes > _PARSED_BYTES_KEPT and len(self._parsed) > _MIN_TREES_KEPT:
            oldest, size = self._parsed.popleft()
            oldest.release()
            self._parsed_bytes -= size

    def module(self, path: str) -> "Module":
        if path not in self._modules:
            # A run that finds every result in the cache never pays for the parser.
            from goalgate.source.module import Module

            self._modules[path] = Module(self, path)
        return self._modules[path]

    def modules(self, *roles: Role) -> list["Module"]:
        """Every module, or those of the layers with some roles."""
        self.tracker.reading.add("#files")
        names = [layer.name for layer in self.layout.layers if layer.role in roles]
        return [self.module(path) for path in self.files if not roles or self.layout.layer_of(path) in names]

    def mentioning(self, marker: bytes) -> list["Module"]:
        """The modules whose text contains one of the scan's MARKERS."""
        self.tracker.reading.add(f"#{marker!r}")
        endings = id_endings(marker)
        return [self.module(path) for path, file_id in self.files.items() if file_id.endswith(endings)]

    @cached_property
    def folders(self) -> set[str]:
        return folders_of(self.files)

    def at(self, stem: str) -> "Module | None":
        """The module or package at a path without `.py`. A folder with no `__init__.py` is an empty package."""
        self.tracker.reading.add(f"?{stem}")
        package = f"{stem}/__init__.py" if stem else "__init__.py"
        if package in self.files:
            return self.module(package)
        if f"{stem}.py" in self.files:
            return self.module(f"{stem}.py")
        return self.module(package) if stem in self.folders else None

    def locate(self, name: str, importer: "Module | None" = None, level: int = 0) -> "tuple[Module, str] | None":
        """The deepest module of the project on the way to a dotted name, and what is left of the name.

        `level` is the number of dots that begin a relative import.
        """
        parts = name.split(".") if name else []
        if level:
            starts = _relative_starts(importer, level)
        elif parts:
            starts = self._absolute_starts(parts[0], importer)
        else:
            return None
        # A relative import may name the package itself, as `from . import x` does.
        shortest = 0 if level else 1
        for length in range(len(parts), shortest - 1, -1):
            for start in starts:
                stem = start + "/".join(parts[:length])
                if found := self.at(stem.rstrip("/")):
                    return found, ".".join(parts[length:])
        return None

    def _absolute_starts(self, top_level_name: str, importer: "Module | None") -> list[str]:
        """The folders in which to look for an absolute import, the nearest to the importer first."""
        starts = list(self.layout.import_roots.get(top_level_name, ()))
        if importer is None:
            return starts
        if len(starts) > 1:
            starts.sort(key=lambda root: -len(os.path.commonpath([f"/{root}", f"/{importer.path}"])))
        if not starts and importer.is_test:
            # pytest puts a test's folder on sys.path, so its helpers are imported by their bare names.
            parents = importer.path.split("/")[:-1]
            folders = ["/".join(parents[:end]) + "/" for end in range(len(parents), 0, -1)]
            return [folder for folder in folders if self.layout.is_test(folder) and not self._is_package(folder)]
        return starts

    def _is_package(self, folder: str) -> bool:
        self.tracker.reading.add(f"?{folder[:-1]}")
        return f"{folder}__init__.py" in self.files

    def target_of(self, importer: "Module", known: "Import") -> "tuple[Module, str] | None":
        """The module that an import loads, and the name that it takes from there; None if it is not ours."""
        return self.locate(".".join(filter(None, (known.module, known.name))), importer, known.level)

    def in_parallel(self, items: Sequence[Item], work: Callable[[Sequence[Item]], Result]) -> list[Result]:
        """Spread work over the cores, keeping the facts that each process extracts."""

        def run_batch(batch: Sequence[Item]) -> tuple[Result, dict[str, bytes], bool]:
            known = set(self.store.unsaved)
            result = work(batch)
            new_facts = {key: row for key, row in self.store.unsaved.items() if key not in known}
            return result, new_facts, self.changed_during_run

        results = []
        for result, new_facts, changed_during_run in spread(items, run_batch):
            results.append(result)
            self.store.unsaved.update(new_facts)
            self.changed_during_run |= changed_during_run
        return results

    def save(self) -> None:
        if not self.changed_during_run:
            self.store.save(self.files.values())


def folders_of(paths: Collection[str]) -> set[str]:
    """Every folder above these paths; the root is the empty string."""
    found = {""}
    for folder in {path.rpartition("/")[0] for path in paths}:
        while folder not in found:
            found.add(folder)
            folder = folder.rpartition("/")[0]
    return found


def _relative_starts(importer: "Module | None", level: int) -> list[str]:
    """The one folder that a relative import starts from; none if its dots lead out of the project."""
    parents = importer.path.split("/")[:-1] if importer else []
    depth = len(parents) - (level - 1)
    if depth < 0:
        return []
    return ["".join(f"{part}/" for part in parents[:depth])]


def _cached_layout(paths: list[str], policy: Policy, store: Store) -> tuple[Layout, list[str]]:
    """The layout, with notes on how it was detected."""

    def detect() -> tuple[Layout, list[str]]:
        from goalgate.source.architecture.detection import build_layout

        return build_layout(paths, policy)

    stamp = digest(
        "\0".join(paths).encode(errors="replace"),
        policy.source_roots,
        policy.layers,
        policy.stack,
        policy.modules,
        policy.detect_layers,
        policy.test_naming,
    )
    return store.remember("layout", stamp, detect)
