"""What a change does to the way pytest is set up."""

import ast
from collections.abc import Iterable
from posixpath import basename

from goalgate.change.change import Change
from goalgate.change.diff.normal_form import normalised_text
from goalgate.change.test_diff.inventory import edited_paths
from goalgate.config.policy import PYTEST_FILES
from goalgate.config.tool_settings import Settings, settings_in_force
from goalgate.source.project import Project
from goalgate.source.syntax.nodes import FunctionNode, last_name, walk

_SELECTING_SETTINGS = ("addopts", "testpaths", "norecursedirs", "python_files", "python_classes", "python_functions")


def selection_changed(change: Change) -> bool:
    """Whether the change edits a setting or a hook that chooses which tests run."""
    before, now = settings_before(change), settings_now(change)
    if any(before.get(key) != now.get(key) for key in _SELECTING_SETTINGS):
        return True
    paths = edited_plugins(change)
    if not paths:
        return False
    return _selecting_code(change.project_at(change.base), paths) != _selecting_code(change.project, paths)


def edited_plugins(change: Change) -> set[str]:
    """The edited files that are a conftest.py or have pytest hooks."""
    return {
        path
        for path in edited_paths(change)
        if basename(path) == "conftest.py" or b"def pytest_" in change.project.read(path)
    }


def settings_now(change: Change) -> Settings:
    return _settings_in(change.project.root)


def settings_before(change: Change) -> Settings:
    edited = edited_paths(change) | {basename(edit.path) for edit in change.outer_edits}
    if edited.isdisjoint(PYTEST_FILES):
        return settings_now(change)
    return _settings_in(change.files_at(change.base))


def _settings_in(root: str) -> Settings:
    found = settings_in_force(root, "pytest")
    if not found:
        return {}
    _, settings = found
    return settings


def _selecting_code(project: Project, paths: Iterable[str]) -> set[str]:
    statements = [statement for path in paths for statement in project.module(path).tree.body]
    return {normalised_text(statement) for statement in statements if _selects_tests(statement)}


def _selects_tests(statement: ast.stmt) -> bool:
    if isinstance(statement, FunctionNode):
        return statement.name.startswith("pytest_") and any(word in statement.name for word in ("collect", "setup"))
    return any(last_name(node).startswith(("collect_ignore", "pytest_plugins")) for node in walk(statement))
