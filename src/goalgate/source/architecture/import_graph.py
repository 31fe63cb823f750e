"""The imports among some root packages, by the rules of grimp, which is what import-linter's contracts expect."""

from collections.abc import Iterator, Mapping, Sequence
from functools import cached_property
from typing import TYPE_CHECKING

from goalgate.core.files import digest
from goalgate.core.names import within
from goalgate.source.project import Project

if TYPE_CHECKING:
    from goalgate.source.syntax.facts import Import

_MOST_COMPARED = 10
_KEY = "graph imports"
# A file's digest, and the names that it imports as one string, which loads far quicker than a tuple.
_Written = dict[str, tuple[str, str]]


class ImportGraph:
    def __init__(self, project: Project, roots: Sequence[str], externals: bool, type_checking: bool) -> None:
        self.project, self.roots, self.externals, self.type_checking = project, roots, externals, type_checking
        self.stamp = digest(
            "\0".join(project.files).encode(errors="replace"), roots, externals, type_checking, project.layout
        )
        # Each module's path; that of a namespace package names no file.
        self.paths = project.store.remember("graph paths", self.stamp, self._find_paths)

    def _find_paths(self) -> dict[str, str]:
        return {name: path for root in self.roots for name, path in _modules_of(self.project, root).items()}

    def version(self) -> str:
        """Changes when any module's imports do. After an ordinary edit, only the edited file is looked at."""
        project = self.project
        known: tuple[str, dict[str, str], str] | None = project.store.get("graph version")
        if known and known[0] == self.stamp:
            edited = [path for path, content in project.files.items() if known[1][path] != content]
            if len(edited) <= _MOST_COMPARED and all(project.module(p).has_imports_of(known[1][p]) for p in edited):
                return known[2]
        version = digest(self.stamp, "\0".join(self.written.values()).encode(errors="replace"))
        project.store.put("graph version", (self.stamp, project.files, version))
        return version

    @cached_property
    def written(self) -> dict[str, str]:
        """The names that each module imports, as written. Only files edited since the last run are read."""
        project, stamp = self.project, (self.roots, self.externals, self.type_checking, self.project.layout)
        stored = project.store.get(_KEY)
        known: _Written = stored[1] if stored and stored[0] == stamp else {}
        files = {name: project.files[path] for name, path in self.paths.items() if path in project.files}
        if stale := [name for name, content in files.items() if known.get(name, ("",))[0] != content]:
            for found in project.in_parallel(stale, self._extract):
                known.update(found)
            project.store.put(_KEY, (stamp, {name: known[name] for name in files}))
        return {name: known[name][1] for name in files}

    def _extract(self, names: Sequence[str]) -> _Written:
        found = {}
        for name in names:
            path = self.paths[name]
            found[name] = self.project.files[path], " ".join(sorted({full for full, _ in self._imports(name)}))
            self.project.module(path).release()
        return found

    def _imports(self, name: str) -> Iterator[tuple[str, "Import"]]:
        module = self.project.module(self.paths[name])
        package = name.split(".")[: None if module.is_package else -1]
        for known in module.imports:
            if "dynamic" in known.context or ("type_checking" in known.context and not self.type_checking):
                continue
            start = package[: max(len(package) - known.level + 1, 0)] if known.level else []
            full = ".".join(filter(None, (*start, known.module, known.name)))
            if self.externals or self._is_internal(full):
                yield full, known

    def _is_internal(self, name: str) -> bool:
        return any(within(name, root) for root in self.roots)

    def _target(self, full: str) -> str | None:
        for name in (full, full.rpartition(".")[0]):
            if name in self.paths:
                return name
        if self._is_internal(full):
            return None
        # An outside package is known by its shortest name that is not a namespace above one of the roots.
        parts = full.split(".")
        prefixes = (".".join(parts[:length]) for length in range(1, len(parts) + 1))
        return next((name for name in prefixes if not any(within(root, name) for root in self.roots)), None)

    def edges(self) -> Mapping[str, list[str]]:
        targets = {name: map(self._target, self.written.get(name, "").split()) for name in self.paths}
        return {name: sorted(set(filter(None, found))) for name, found in targets.items()}

    def statements(self, importer: str, imported: str) -> list["Import"]:
        """One Import for each statement that makes an edge."""
        matching = (known for full, known in self._imports(importer) if self._target(full) == imported)
        return list({known.position: known for known in matching}.values())


def _modules_of(project: Project, root: str) -> dict[str, str]:
    layout, stem = project.layout, root.replace(".", "/")
    starts = dict.fromkeys((*layout.import_roots.get(root.partition(".")[0], ()), *layout.source_roots, "", "src/"))
    for start in starts:
        if f"{start}{stem}/__init__.py" in project.files:
            return _modules_under(project, root, f"{start}{stem}/")
        if f"{start}{stem}.py" in project.files:
            return {root: f"{start}{stem}.py"}
    return {name: path for start in starts for name, path in _modules_under(project, root, f"{start}{stem}/").items()}


def _modules_under(project: Project, root: str, folder: str) -> dict[str, str]:
    found: dict[str, str] = {}
    packages: dict[str, list[tuple[str, str]]] = {}
    for path in project.files:
        if path.startswith(folder):
            place, _, file = path[len(folder) : -3].rpartition("/")
            if place not in packages:
                packages[place] = _packages_down_to(project, root, folder, place)
                found.update(packages[place])
            if packages[place] and file != "__init__" and "." not in file:
                found.setdefault(f"{packages[place][-1][0]}.{file}", path)
    return found


def _packages_down_to(project: Project, root: str, folder: str, place: str) -> list[tuple[str, str]]:
    """Empty where grimp does not look: inside a regular package, at a folder that has no `__init__.py`."""
    found = [(root, f"{folder}__init__.py")]
    for part in filter(None, place.split("/")):
        name, above = found[-1]
        folder += f"{part}/"
        found.append((f"{name}.{part}", f"{folder}__init__.py"))
        if not part.isidentifier() or (above in project.files and found[-1][1] not in project.files):
            return []
    return found
