"""The imports among some root packages, by the rules of grimp, which is what import-linter's contracts expect."""

from collections.abc import Iterator, Mapping, Sequence
from functools import cached_property
from typing import TYPE_CHECKING

from goalgate.core.digests import digest
from goalgate.core.names import within
from goalgate.source.project import Project

if TYPE_CHECKING:
    from goalgate.source.syntax.facts import Import

# With more edited files than this, the version is worked out afresh.
_MAX_FILES_COMPARED = 10
_IMPORTS_KEY = "graph imports"
_VERSION_KEY = "graph version"
# By module: its file's digest, and the names that it imports as one string, which loads far quicker than a tuple.
_StoredImports = dict[str, tuple[str, str]]


class ImportGraph:
    def __init__(self, project: Project, roots: Sequence[str], externals: bool, type_checking: bool) -> None:
        self.project = project
        self.roots = roots
        # Whether the graph includes outside packages, and imports under TYPE_CHECKING.
        self.externals = externals
        self.type_checking = type_checking
        self.stamp = digest(
            "\0".join(project.files).encode(errors="replace"), roots, externals, type_checking, project.layout
        )
        # Each module's path; that of a namespace package names no file.
        self.paths = project.store.remember("graph paths", self.stamp, self._find_paths)

    def _find_paths(self) -> dict[str, str]:
        paths: dict[str, str] = {}
        for root in self.roots:
            paths.update(_modules_of(self.project, root))
        return paths

    def version(self) -> str:
        """Changes when any module's imports do. After an ordinary edit, only the edited file is looked at."""
        stored: tuple[str, dict[str, str], str] | None = self.project.store.get(_VERSION_KEY)
        if stored:
            stamp, earlier_files, version = stored
            if stamp == self.stamp and self._has_same_imports_as(earlier_files):
                return version
        version = digest(self.stamp, "\0".join(self._imported_names.values()).encode(errors="replace"))
        self.project.store.put(_VERSION_KEY, (self.stamp, self.project.files, version))
        return version

    def _has_same_imports_as(self, earlier_files: dict[str, str]) -> bool:
        edited = [path for path, content in self.project.files.items() if earlier_files[path] != content]
        if len(edited) > _MAX_FILES_COMPARED:
            return False
        return all(self.project.module(path).has_imports_of(earlier_files[path]) for path in edited)

    @cached_property
    def _imported_names(self) -> dict[str, str]:
        """The names that each module imports, joined by spaces. Only files edited since the last run are read."""
        project = self.project
        stamp = self.roots, self.externals, self.type_checking, project.layout
        imports = self._stored_imports(stamp)
        digests = {name: project.files[path] for name, path in self.paths.items() if path in project.files}
        stale = [name for name, content in digests.items() if name not in imports or imports[name][0] != content]
        if stale:
            for extracted in project.in_parallel(stale, self._extract):
                imports.update(extracted)
            project.store.put(_IMPORTS_KEY, (stamp, {name: imports[name] for name in digests}))
        return {name: imports[name][1] for name in digests}

    def _stored_imports(self, stamp: object) -> _StoredImports:
        stored: tuple[object, _StoredImports] | None = self.project.store.get(_IMPORTS_KEY)
        stored_stamp, imports = stored or (None, {})
        return imports if stored_stamp == stamp else {}

    def _extract(self, names: Sequence[str]) -> _StoredImports:
        extracted = {}
        for name in names:
            path = self.paths[name]
            imported = {full_name for full_name, _ in self._imports(name)}
            extracted[name] = self.project.files[path], " ".join(sorted(imported))
            self.project.module(path).release()
        return extracted

    def _imports(self, name: str) -> Iterator[tuple[str, "Import"]]:
        """Each import of a module that counts, with the absolute name of what it imports."""
        module = self.project.module(self.paths[name])
        parts = name.split(".")
        package = parts if module.is_package else parts[:-1]
        for imported in module.imports:
            if "dynamic" in imported.context or ("type_checking" in imported.context and not self.type_checking):
                continue
            start = package[: max(len(package) - imported.level + 1, 0)] if imported.level else []
            full_name = ".".join(filter(None, (*start, imported.module, imported.name)))
            if self.externals or self._is_internal(full_name):
                yield full_name, imported

    def _is_internal(self, name: str) -> bool:
        return any(within(name, root) for root in self.roots)

    def _target(self, full_name: str) -> str | None:
        """The module of the graph that an import of this name leads to."""
        for name in (full_name, full_name.rpartition(".")[0]):
            if name in self.paths:
                return name
        if self._is_internal(full_name):
            return None
        # An outside package is known by its shortest name that is not a namespace above one of the roots.
        parts = full_name.split(".")
        for length in range(1, len(parts) + 1):
            name = ".".join(parts[:length])
            if not any(within(root, name) for root in self.roots):
                return name
        return None

    def edges(self) -> Mapping[str, list[str]]:
        edges = {}
        for name in self.paths:
            targets = map(self._target, self._imported_names.get(name, "").split())
            edges[name] = sorted({target for target in targets if target})
        return edges

    def statements(self, importer: str, imported: str) -> list["Import"]:
        """One Import for each statement that makes an edge."""
        by_position = {}
        for full_name, statement in self._imports(importer):
            if self._target(full_name) == imported:
                by_position[statement.position] = statement
        return list(by_position.values())


def _modules_of(project: Project, root: str) -> dict[str, str]:
    """The path of each module in a root package, by its name."""
    layout = project.layout
    stem = root.replace(".", "/")
    top_level = root.partition(".")[0]
    search_path = dict.fromkeys((*layout.import_roots.get(top_level, ()), *layout.source_roots, "", "src/"))
    for start in search_path:
        if f"{start}{stem}/__init__.py" in project.files:
            return _modules_under(project, root, f"{start}{stem}/")
        if f"{start}{stem}.py" in project.files:
            return {root: f"{start}{stem}.py"}
    # A namespace package may be spread over several folders.
    modules: dict[str, str] = {}
    for start in search_path:
        modules.update(_modules_under(project, root, f"{start}{stem}/"))
    return modules


def _modules_under(project: Project, root: str, folder: str) -> dict[str, str]:
    modules: dict[str, str] = {}
    packages_by_subfolder: dict[str, list[tuple[str, str]]] = {}
    for path in project.files:
        if not path.startswith(folder):
            continue
        subfolder, _, file = path[len(folder) :].removesuffix(".py").rpartition("/")
        if subfolder not in packages_by_subfolder:
            packages_by_subfolder[subfolder] = _packages_down_to(project, root, folder, subfolder)
            modules.update(packages_by_subfolder[subfolder])
        packages = packages_by_subfolder[subfolder]
        if packages and file != "__init__" and "." not in file:
            package, _ = packages[-1]
            modules.setdefault(f"{package}.{file}", path)
    return modules


def _packages_down_to(project: Project, root: str, folder: str, subfolder: str) -> list[tuple[str, str]]:
    """The name and the `__init__.py` of each package from the root down to one of its subfolders.

    Empty where grimp does not look: inside a regular package, at a folder that has no `__init__.py`.
    """
    packages = [(root, f"{folder}__init__.py")]
    for part in filter(None, subfolder.split("/")):
        parent, parent_init = packages[-1]
        folder += f"{part}/"
        init = f"{folder}__init__.py"
        if not part.isidentifier() or (parent_init in project.files and init not in project.files):
            return []
        packages.append((f"{parent}.{part}", init))
    return packages
