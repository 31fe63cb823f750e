"""The ways to open the base of a change as a `Project`, from the cheapest to the most complete."""

from collections.abc import Collection

from goalgate.change.change import Change
from goalgate.config.policy import Policy
from goalgate.core.errors import CannotJudge
from goalgate.source.architecture.layout import Layout
from goalgate.source.cache.store import Store
from goalgate.source.project import Project


def project_before(change: Change) -> Project:
    """The base's Python files, without a checkout. Only its modules are the base's: `root` holds the new files."""
    return change.once("project before", lambda: _open_without_checkout(change))


def open_with_current_layout(change: Change, tree: str) -> Project:
    """A checkout of a tree, with the roots and layers that the project has now, so that it opens even if empty."""
    return Project(change.files_at(tree), change.policy, Store(), like=change.project)


def open_with_own_layout(root: str, policy: Policy) -> Project | None:
    """A checkout with the roots and layers that the policy finds in it; None if the policy does not fit its files."""
    try:
        return Project(root, policy, Store())
    except CannotJudge:
        return None


def open_for_checks(
    change: Change, root: str, policy: Policy, store: Store, only: Collection[str] | None = None
) -> Project:
    """A checkout with its own layout if the policy fits it, and otherwise with the current one."""
    try:
        return Project(root, policy, store, only=only)
    except CannotJudge:
        # The config names a package that the change adds or renames.
        return Project(root, policy, store, only=only, like=change.project)


def base_as_change(change: Change) -> Change:
    """The base as a change that alters nothing, on which any check can run under the same policy."""

    def make() -> Change:
        from goalgate.change.test_runs.suite import base_tree

        root = base_tree(change)
        committed = set(change.repository.paths(change.base))
        project = open_for_checks(change, root, change.policy, change.project.store.detached(), only=committed)
        return change.unchanged(project)

    return change.once("base as a change", make)


def _open_without_checkout(change: Change) -> Project:
    now = change.project
    old_content = {
        edit.old_path: change.repository.read(edit.old_blob) for edit in change.edits if edit.old_path.endswith(".py")
    }
    absent = {edit.new_path: None for edit in change.edits if edit.new_path.endswith(".py")}
    before = Project(now.root, change.policy, Store(), proposed={**absent, **old_content}, like=now)
    before.layout = _layout_before(change, old_content.keys())
    return before


def _layout_before(change: Change, old_paths: Collection[str]) -> Layout:
    """The current layout, plus the top-level packages that the change renames, deletes or moves to another root."""
    layout = change.project.layout
    former_roots = _former_roots(change)
    shallowest_first = sorted({*layout.source_roots, *former_roots.values()}, key=len)
    layout = layout._replace(source_roots=tuple(reversed(shallowest_first)))
    import_roots: dict[str, tuple[str, ...]] = {}
    for path in old_paths:
        root = _source_root_of(layout, path)
        if root is not None and not layout.is_test(path):
            package = layout.name_of(path).partition(".")[0]
            import_roots[package] = (root,)
    import_roots.update(layout.import_roots)
    for package, root in former_roots.items():
        import_roots[package] = (root, *import_roots.get(package, ()))
    return layout._replace(import_roots=import_roots)


def _former_roots(change: Change) -> dict[str, str]:
    """Where each top-level package was, if it moves whole, as from the project's folder into `src`."""
    project = change.project
    found = {}
    for old_path, new_path in change.moves.moved.items():
        if new_path not in project.files or not project.layout.is_production(new_path):
            continue
        below_root = new_path.removeprefix(_source_root_of(project.layout, new_path) or "")
        only_root_differs = f"/{old_path}".endswith(f"/{below_root}")
        if "/" not in below_root or not only_root_differs:
            continue
        old_root = old_path.removesuffix(below_root)
        package = below_root.partition("/")[0]
        if old_root + package not in project.folders:
            found[package] = old_root
    return found


def _source_root_of(layout: Layout, path: str) -> str | None:
    return next((root for root in layout.source_roots if path.startswith(root)), None)
