"""What a change does to the way pytest is set up."""

import ast
from collections.abc import Iterable
from posixpath import basename

from goalgate.change.change import Change
from goalgate.change.test_diff.support import spelled
from goalgate.config.policy import PYTEST_FILES
from goalgate.config.tool_settings import Settings, settings_in_force
from goalgate.source.project import Project
from goalgate.source.syntax.nodes import FunctionNode, last_name, walk

_SELECTING_SETTINGS = ("addopts", "testpaths", "norecursedirs", "python_files", "python_classes", "python_functions")


def setup_changed(change: Change) -> bool:
    """Whether the change edits a conftest.py, a plugin or pytest's settings, which may bear on any test."""
    return bool(_edited_plugins(change)) or _settings_before(change) != _settings(change.project.root)


def selection_changed(change: Change) -> bool:
    """Whether it edits a setting or a hook that chooses which tests run."""
    before, now = _settings_before(change), _settings(change.project.root)
    if any(before.get(key) != now.get(key) for key in _SELECTING_SETTINGS):
        return True
    paths = _edited_plugins(change)
    return bool(paths) and _choosers(change.project_at(change.base), paths) != _choosers(change.project, paths)


def _edited_plugins(change: Change) -> set[str]:
    paths = {path for edit in change.edits for path in edit[:2] if path}
    return {p for p in paths if p.rpartition("/")[2] == "conftest.py" or b"def pytest_" in change.project.read(p)}


def _settings(root: str) -> Settings:
    return (settings_in_force(root, "pytest") or ("", {}))[1]


def _settings_before(change: Change) -> Settings:
    edited = {path for edit in change.edits for path in (edit.old_path, edit.new_path)}
    edited |= {basename(edit.path) for edit in change.outer_edits}
    return _settings(change.project.root if edited.isdisjoint(PYTEST_FILES) else change.files_at(change.base))


def _choosers(project: Project, paths: Iterable[str]) -> set[str]:
    return {spelled(statement) for path in paths for statement in project.module(path).tree.body if _chooses(statement)}


def _chooses(statement: ast.stmt) -> bool:
    if isinstance(statement, FunctionNode):
        return statement.name.startswith("pytest_") and any(word in statement.name for word in ("collect", "setup"))
    return any(last_name(node).startswith(("collect_ignore", "pytest_plugins")) for node in walk(statement))
