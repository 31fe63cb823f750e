"""Works out which of the tracker's keys an edit has changed."""

from collections.abc import Collection

from goalgate.source.files.scanning import MARKERS, id_endings
from goalgate.source.project import Project, folders_of

# Past this many edited files, comparing each one's old and new facts costs more than it saves.
_MAX_FILES_COMPARED = 30


def changed_keys(
    project: Project, old_files: dict[str, str], edited: Collection[str], added_or_removed: Collection[str]
) -> set[str]:
    """`old_files` has the id of each file's content before the edit."""
    keys = _changed_markers(old_files, project.files, [*edited, *added_or_removed])
    for path in edited:
        if len(edited) <= _MAX_FILES_COMPARED:
            keys.update(_changed_facts(project, path, old_files[path]))
        else:
            keys.update(_all_keys(path))
    if added_or_removed:
        keys.add("#files")
        stems = folders_of(old_files) ^ project.folders
        for path in added_or_removed:
            keys.update(_all_keys(path))
            stem = path.removesuffix(".py")
            stems.update((stem, stem.removesuffix("__init__").rstrip("/")))
        keys.update(f"?{stem}" for stem in stems)
    return keys


def _changed_markers(old_files: dict[str, str], new_files: dict[str, str], paths: Collection[str]) -> set[str]:
    """The keys of the markers that one of these files has gained or lost."""
    keys = set()
    for marker in MARKERS:
        endings = id_endings(marker)
        for path in paths:
            if old_files.get(path, "").endswith(endings) != new_files.get(path, "").endswith(endings):
                keys.add(f"#{marker!r}")
                break
    return keys


def _all_keys(path: str) -> list[str]:
    """The keys that stand for any of a file's definitions, for its imports, and for its content."""
    return [path, f"{path}:<imports>", f"!{path}"]


def _changed_facts(project: Project, path: str, old_id: str) -> list[str]:
    """The keys of an edited file's content, and of those of its facts that are no longer the same."""
    from goalgate.source.module import DEFINITIONS, IMPORTS

    module = project.module(path)
    keys = [f"!{path}"]
    if not module.has_imports_of(old_id):
        keys.append(f"{path}:{IMPORTS}")
    old = project.store.get(f"{old_id}/{DEFINITIONS}")
    if old is None:
        return [*keys, path]
    new = module.definitions
    # Unlike `==`, `repr` shows a change in the order of a class's members.
    changed_names = [name for name in old.keys() | new.keys() if repr(old.get(name)) != repr(new.get(name))]
    if changed_names or list(old) != list(new):
        keys += [f"{path}:{name}" for name in (DEFINITIONS, *changed_names)]
    return keys
