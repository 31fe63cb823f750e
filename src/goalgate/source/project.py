"""A project's Python files at one moment, and how they import each other."""

import os
from collections import deque
from collections.abc import Callable, Collection, Mapping, Sequence
from functools import cached_property
from typing import TYPE_CHECKING

from goalgate.config.layers import Role
from goalgate.config.policy import Policy
from goalgate.core.files import digest
from goalgate.core.parallel import Item, Result, spread
from goalgate.source.architecture.layout import Layout
from goalgate.source.cache.store import Store
from goalgate.source.cache.tracking import Tracker
from goalgate.source.files.listing import would_list
from goalgate.source.files.scanning import Scan, identity, marked, read_source, scan

if TYPE_CHECKING:
    from goalgate.source.module import Module
    from goalgate.source.syntax.facts import Import

_PARSED_BYTES_KEPT = 2_000_000


class Project:
    """`proposed` stands in for files' content, with None for a deletion; `only` narrows the files to those named;
    `like` lends its layout; `scanned` saves looking at the disk again.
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
        self.root, self.policy, self.store, self.proposed = root, policy, store, proposed
        self.tracker = Tracker()
        # Set when a file turns out to have changed since its digest was taken.
        self.raced = False
        self._modules: dict[str, Module] = {}
        self._parsed: deque[tuple[Module, int]] = deque()
        self._parsed_bytes = 0
        # The identity of each Python file's content, by path.
        paths, self.files = scanned or scan(root, policy.exclude, store)
        # The Python files on disk that `only` leaves out.
        self.left_out = set() if only is None else self.files.keys() - set(only)
        if proposed or only is not None:
            paths, self.files = self._altered(paths, only)
        stamp = digest(
            "\0".join(paths).encode(errors="replace"),
            policy.source_roots,
            policy.layers,
            policy.detect_layers,
            policy.test_naming,
        )
        detected = (like.layout, []) if like else store.remember("layout", stamp, lambda: _detect(paths, policy))
        self.layout: Layout = detected[0]
        self.notes: list[str] = detected[1]

    def _altered(self, paths: list[str], only: Collection[str] | None) -> Scan:
        new = [path for path in self.proposed.keys() - paths if would_list(self.root, path, self.policy.exclude)]
        kept = paths if only is None else [path for path in paths if path in only]
        paths = [path for path in sorted(kept + new) if self.proposed.get(path, b"") is not None]
        files = self.files | {path: identity(content or b"") for path, content in self.proposed.items()}
        return Scan(paths, {path: files[path] for path in paths if path.endswith(".py")})

    def read(self, path: str) -> bytes:
        if path not in self.files:
            return b""
        if path in self.proposed:
            return self.proposed[path] or b""
        content = read_source(f"{self.root}/{path}")
        self.raced |= not self.files[path].startswith(digest(content))
        return content

    def note_parsed(self, module: "Module") -> None:
        """Keeps the latest trees only: they take some thirty times the memory of their source."""
        self._parsed.append((module, len(module.source)))
        self._parsed_bytes += len(module.source)
        while self._parsed_bytes > _PARSED_BYTES_KEPT and len(self._parsed) > 8:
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
        self.tracker.reading.add(f"#{marker!r}")
        endings = marked(marker)
        return [self.module(path) for path, content in self.files.items() if content.endswith(endings)]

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
        """The deepest module of the project on the way to a dotted name, and what is left of the name."""
        parts = name.split(".") if name else []
        here = importer.path.split("/")[:-1] if importer else []
        if level:
            starts = ["".join(f"{part}/" for part in here[: len(here) - level + 1])] if level <= len(here) + 1 else []
        else:
            starts = list(self.layout.import_roots.get(parts[0], ())) if parts else []
            if importer and len(starts) > 1:
                starts.sort(key=lambda root: -len(os.path.commonpath([f"/{root}", f"/{importer.path}"])))
            if importer and not starts and importer.is_test:
                # pytest puts a test's folder on sys.path, so its helpers are imported by their bare names.
                starts = ["/".join(here[:end]) + "/" for end in range(len(here), 0, -1)]
                starts = [start for start in starts if self.layout.is_test(start) and not self._is_package(start)]
        for length in range(len(parts), -1 if level else 0, -1):
            for start in starts:
                if found := self.at((start + "/".join(parts[:length])).rstrip("/")):
                    return found, ".".join(parts[length:])
        return None

    def _is_package(self, folder: str) -> bool:
        self.tracker.reading.add(f"?{folder[:-1]}")
        return f"{folder}__init__.py" in self.files

    def target_of(self, importer: "Module", known: "Import") -> "tuple[Module, str] | None":
        """The module that an import loads, and the name that it takes from there; None if it is not ours."""
        return self.locate(".".join(filter(None, (known.module, known.name))), importer, known.level)

    def in_parallel(self, items: Sequence[Item], work: Callable[[Sequence[Item]], Result]) -> list[Result]:
        """Spread work over the cores, keeping the facts that each process extracts."""

        def share(batch: Sequence[Item]) -> tuple[Result, dict[str, bytes], bool]:
            known = set(self.store.unsaved)
            result = work(batch)
            return result, {key: row for key, row in self.store.unsaved.items() if key not in known}, self.raced

        shares = spread(items, share)
        for _, facts, raced in shares:
            self.store.unsaved.update(facts)
            self.raced |= raced
        return [result for result, _, _ in shares]

    def save(self) -> None:
        if not self.raced:
            self.store.save(self.files.values())


def folders_of(paths: Collection[str]) -> set[str]:
    found = {""}
    for folder in {path.rpartition("/")[0] for path in paths}:
        while folder not in found:
            found.add(folder)
            folder = folder.rpartition("/")[0]
    return found


def _detect(paths: list[str], policy: Policy) -> tuple[Layout, list[str]]:
    from goalgate.source.architecture.detection import build_layout

    return build_layout(paths, policy)
