"""Runs a change's test suite: in a scratch checkout, which may mix one tree's tests with another's source."""

import os
from collections.abc import Collection, Iterable, Mapping
from fnmatch import fnmatchcase
from posixpath import basename

from goalgate.change.change import Change
from goalgate.change.test_runs.optional_imports import with_optional_imports
from goalgate.config.policy import PYTEST_FILES
from goalgate.config.tool_settings import settings_in_force
from goalgate.core.files import read_bytes, write_atomically
from goalgate.core.git import ancestors
from goalgate.runners.tools.environment import interpreter
from goalgate.runners.tools.launching import ToolSetup
from goalgate.runners.tools.pytest_run import Order, Run, run_pytest
from goalgate.source.project import Project


def tool_setup(change: Change, folder: str = "") -> ToolSetup:
    """Where tools run: on the files being judged, or at the project's root in another checkout."""
    roots = _source_roots_in_use(change.project)
    folder = folder or change.project.root
    top = ancestors(folder)[change.repository.prefix.count("/")]
    python = interpreter(change.home, change.policy)
    return ToolSetup(python, change.repository.top, top, folder, roots, change.policy.timeout)


def _source_roots_in_use(project: Project) -> tuple[str, ...]:
    """Those that hold production code, and the project's root."""
    layout = project.layout
    used = {""}
    for path in filter(layout.is_production, project.files):
        used.add(next((root for root in layout.source_roots if path.startswith(root)), ""))
    candidates = dict.fromkeys((*layout.source_roots, ""))
    return tuple(root or "." for root in candidates if root in used)


def has_tests(change: Change) -> bool:
    """Whether pytest may find any. Its settings or a conftest.py can have it collect doctests and other files."""

    def look() -> bool:
        project = change.project
        if any(project.layout.holds_tests(path) or basename(path) == "conftest.py" for path in project.files):
            return True
        has_text_doctests = any(fnmatchcase(basename(p), "test*.txt") for p in change.repository.paths(change.tree))
        return has_text_doctests or settings_in_force(project.root, "pytest") is not None

    return change.once("has tests", look)


def is_test_side(project: Project, path: str) -> bool:
    """Whether a file goes with the tests when tests and source are taken from different trees."""
    return project.layout.is_test(path) or path.endswith(".feature") or path in PYTEST_FILES


def scratch_tree(change: Change, source: str, tests: str) -> str:
    """The project's root in a new checkout, with one tree's source and another's tests."""
    edits = change.repository.edits(source, tests, renames=False)
    of_tests = [edit for edit in edits if is_test_side(change.project, edit.path)]
    at_base = source == change.base and source != change.tree
    return change.trees.to_run(source, at_base=at_base, edits=of_tests)


def base_tree(change: Change) -> str:
    """The project's root in a new checkout of the base."""
    return change.trees.to_run(change.base, at_base=True)


def make_imports_optional(change: Change, folder: str, paths: Iterable[str]) -> None:
    for path in paths:
        target = os.path.join(folder, path)
        if not os.path.islink(target) and (content := read_bytes(target)):
            write_atomically(target, with_optional_imports(content, project_packages(change)))


def project_packages(change: Change) -> set[str]:
    """The top-level names under which the project's source can be imported."""
    layout = change.project.layout
    return {
        name
        for name, roots in layout.import_roots.items()
        if not all(layout.is_test(f"{root}{name}/") or layout.is_test(f"{root}{name}.py") for root in roots)
    }


def run_in(
    change: Change,
    folder: str,
    files: Collection[str] | None,
    only: Collection[str] | None = None,
    timeout: float | None = None,
    stop_at_first_failure: bool = False,
    env: Mapping[str, str] = {},
    plugin: str = "",
) -> Run:
    """Run some tests in a scratch tree, whose source is then all that can be imported of the project.

    `plugin` is one of goalgate's own, to be loaded beside the probe.
    """
    setup = tool_setup(change, folder)
    order = Order(files, only, _absent_from(change, folder), project_packages(change), stop_at_first_failure)
    arguments = [*(["-p", plugin] if plugin else []), *change.policy.pytest_args]
    return run_pytest(setup._replace(timeout=timeout or setup.timeout), order, change.scratch(), env, arguments)


def _absent_from(change: Change, folder: str) -> set[str]:
    """The project's modules that a scratch tree lacks, which must not be found anywhere else."""
    layout, packages = change.project.layout, project_packages(change)
    present: set[str] = set()
    absent: set[str] = set()
    prefix = change.repository.prefix
    uncommitted = [path.removeprefix(prefix) for source in change.trees.uncommitted_source for path in source.files]
    for path in (*change.project.files, *uncommitted):
        parts = layout.name_of(path).split(".")
        if parts[0] not in packages:
            continue
        place = os.path.join(folder, path.removesuffix(".py").removesuffix("/__init__"))
        while parts:
            # A module may have become a package, or the other way round.
            if os.path.isdir(place) or os.path.isfile(f"{place}.py"):
                present.add(".".join(parts))
            else:
                absent.add(".".join(parts))
            parts, place = parts[:-1], os.path.dirname(place)
    return absent - present
