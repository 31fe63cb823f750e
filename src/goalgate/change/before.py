"""The base's Python files, without exporting the base."""

from goalgate.change.change import Change
from goalgate.source.project import Project
from goalgate.source.store import Store


def project_before(change: Change) -> Project:
    """Only its modules are the base's: `root` still holds the new files."""
    return change.once("project before", lambda: _open(change))


def _open(change: Change) -> Project:
    now = change.project
    old = {e.old_path: change.repository.read(e.old_blob) for e in change.edits if e.old_path.endswith(".py")}
    added = dict.fromkeys(edit.new_path for edit in change.edits if edit.new_path.endswith(".py"))
    before = Project(now.root, change.policy, Store(), proposed={**added, **old}, like=now)
    # A top-level package that the change renames or deletes could still be imported then.
    roots = {
        now.layout.name_of(path).partition(".")[0]: (root,)
        for path in old
        for root in now.layout.source_roots[::-1]
        if path.startswith(root) and not now.layout.is_test(path)
    }
    before.layout = now.layout._replace(import_roots={**roots, **now.layout.import_roots})
    return before
