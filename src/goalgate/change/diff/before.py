"""The base's Python files, without exporting the base."""

from goalgate.change.change import Change
from goalgate.source.cache.store import Store
from goalgate.source.project import Project


def project_before(change: Change) -> Project:
    """Only its modules are the base's: `root` still holds the new files."""
    return change.once("project before", lambda: _open(change))


def _open(change: Change) -> Project:
    now = change.project
    old = {e.old_path: change.repository.read(e.old_blob) for e in change.edits if e.old_path.endswith(".py")}
    added = dict.fromkeys(edit.new_path for edit in change.edits if edit.new_path.endswith(".py"))
    before = Project(now.root, change.policy, Store(), proposed={**added, **old}, like=now)
    # A top-level package that the change renames, deletes or moves to another root could still be imported then.
    left = _roots_left(change)
    layout = now.layout._replace(source_roots=tuple(sorted({*now.layout.source_roots, *left.values()}, key=len)[::-1]))
    roots: dict[str, tuple[str, ...]] = {
        layout.name_of(path).partition(".")[0]: (root,)
        for path in old
        for root in layout.source_roots[::-1]
        if path.startswith(root) and not layout.is_test(path)
    }
    roots |= layout.import_roots
    roots |= {name: (root, *roots.get(name, ())) for name, root in left.items()}
    before.layout = layout._replace(import_roots=roots)
    return before


def _roots_left(change: Change) -> dict[str, str]:
    """Where each top-level package was, if it moves whole, as from the project's folder into `src`."""
    project = change.project
    found = {}
    for old, new, *_ in change.edits:
        if old not in ("", new) and new in project.files and project.layout.is_production(new):
            inside = new.removeprefix(next((root for root in project.layout.source_roots if new.startswith(root)), ""))
            root, (package, is_package, _) = old.removesuffix(inside), inside.partition("/")
            if is_package and f"/{old}".endswith(f"/{inside}") and root + package not in project.folders:
                found[package] = root
    return found
