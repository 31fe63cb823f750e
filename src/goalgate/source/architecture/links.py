"""Which production files import which. After an ordinary edit, only the edited file is looked at."""

from collections.abc import Iterator, Sequence
from functools import cached_property, partial
from typing import TYPE_CHECKING, NamedTuple

from goalgate.core.digests import digest
from goalgate.source.project import Project

if TYPE_CHECKING:
    from goalgate.source.module import Module
    from goalgate.source.syntax.facts import Import

_LINKS_KEY = "links"
_VERSION_KEY = "links version"
# With more edited files than this, comparing their imports costs more than it saves.
_MAX_FILES_COMPARED = 10


class Link(NamedTuple):
    """One imported name."""

    importer: str
    target: str
    # What is taken from the target; empty if that is imported whole.
    name: str
    # As in `Import.context`.
    context: tuple[str, ...]


# By path: the id of the file's content, and its links as plain tuples, which load far quicker.
_Stored = dict[str, tuple[str, list[tuple[str, str, tuple[str, ...]]]]]


class Links:
    def __init__(self, project: Project) -> None:
        self._project = project
        self._stamp = digest("\0".join(project.files).encode(errors="replace"), project.layout)

    def version(self) -> str:
        """Changes when any link does."""
        project = self._project
        stored: tuple[str, dict[str, str], str] = project.store.get(_VERSION_KEY) or ("", {}, "")
        stamp, earlier, version = stored
        edited = [path for path, content in project.files.items() if earlier.get(path) != content]
        is_comparable = stamp == self._stamp and len(edited) <= _MAX_FILES_COMPARED
        if not is_comparable or not all(self._links_as_before(path, earlier[path]) for path in edited):
            version = digest(self._stamp, [links for _, links in self._by_path.values()])
        if edited or not is_comparable:
            project.store.put(_VERSION_KEY, (self._stamp, project.files, version))
        return version

    def _links_as_before(self, path: str, earlier: str) -> bool:
        module = self._project.module(path)
        return not module.is_production or module.has_imports_of(earlier)

    def all(self) -> list[Link]:
        return [Link(path, *link) for path, (_, links) in self._by_path.items() for link in links]

    @cached_property
    def _by_path(self) -> _Stored:
        project = self._project
        stamp, stored = project.store.get(_LINKS_KEY) or ("", {})
        if stamp != self._stamp:
            stored = {path: ("", []) for path in project.files if project.layout.is_production(path)}
        stale = [path for path, (content, _) in stored.items() if content != project.files[path]]
        found: _Stored = dict(stored)
        if stale:
            for extracted in project.in_parallel(stale, partial(_extract, project)):
                found.update(extracted)
            project.store.put(_LINKS_KEY, (self._stamp, found))
        return found


def _extract(project: Project, paths: Sequence[str]) -> _Stored:
    found: _Stored = {}
    for module in map(project.module, paths):
        links = [(link.target, link.name, link.context) for link, _ in links_of(module)]
        found[module.path] = project.files[module.path], links
        module.release()
    return found


def links_of(module: "Module") -> "Iterator[tuple[Link, Import]]":
    project = module.project
    for imported in module.imports:
        target, name = project.target_of(module, imported) or (module, "")
        if target is not module and target.path in project.files:
            yield Link(module.path, target.path, name if name == imported.name else "", imported.context), imported
