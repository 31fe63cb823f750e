"""Runs a change's test suite: in place, or in a scratch tree that mixes one moment's tests with another's source."""

import os
import shutil
from collections.abc import Collection, Iterable, Mapping
from contextlib import suppress
from glob import escape, glob

from goalgate.change.change import Change
from goalgate.change.optional_imports import with_optional_imports
from goalgate.config.policy import PYTEST_FILES
from goalgate.core.files import read_bytes, write_atomically
from goalgate.core.git import git, split_paths
from goalgate.runners.environment import interpreter
from goalgate.runners.pytest_run import Order, Run, run_pytest
from goalgate.runners.tools import Bench
from goalgate.source.project import Project

_LARGEST_IGNORED_FILE = 50_000_000


def bench_of(change: Change, scratch: str = "") -> Bench:
    """Where tools run: on the files being judged, or in a scratch copy."""
    layout = change.project.layout
    production = [path for path in change.project.files if layout.is_production(path)]
    used = {next((root for root in layout.source_roots if path.startswith(root)), "") for path in production}
    roots = tuple(root or "." for root in dict.fromkeys((*layout.source_roots, "")) if root in used or not root)
    python, folder = interpreter(change.home, change.policy), scratch or change.project.root
    return Bench(python, change.home, folder, roots, change.policy.timeout, bool(scratch))


def has_tests(project: Project) -> bool:
    return any(project.layout.holds_tests(path) for path in project.files)


def full_run(change: Change) -> Run:
    """Every test that the project's settings select, on the files being judged. Checks share the one run."""

    def run() -> Run:
        bench = bench_of(change)
        if bench.folder != change.home:
            _copy_ignored_files(change, bench.folder)
        _forget_stale_bytecode(change.project)
        return run_pytest(bench, Order(), change.scratch())

    return change.once("full run", run)


def _forget_stale_bytecode(project: Project) -> None:
    """Python trusts bytecode whose source has the same size and was written in the same second."""
    for folder in project.folders:
        place = os.path.join(project.root, folder)
        for cached in glob(os.path.join(escape(place), "__pycache__", "*.pyc")):
            source = os.path.join(place, os.path.basename(cached).partition(".")[0] + ".py")
            with suppress(OSError):
                if os.stat(source).st_ctime_ns >= os.stat(cached).st_mtime_ns:
                    os.remove(cached)


def is_test_side(project: Project, path: str) -> bool:
    """Whether a file goes with the tests when tests and source are taken from different moments."""
    return project.layout.is_test(path) or path.endswith(".feature") or path in PYTEST_FILES


def scratch_tree(change: Change, source: str, tests: str) -> str:
    """A new folder with one tree's source and another's tests."""
    folder = change.copy_of(source)
    for edit in change.repository.edits(source, tests, renames=False):
        if not is_test_side(change.project, edit.path):
            continue
        target = os.path.join(folder, edit.path)
        if edit.old_path and not os.path.isdir(target):
            os.remove(target)
        if edit.new_path and not os.path.isdir(target):
            os.makedirs(os.path.dirname(target), exist_ok=True)
            shutil.copy(os.path.join(change.files_at(tests), edit.path), target, follow_symlinks=False)
    _copy_ignored_files(change, folder)
    return folder


def _copy_ignored_files(change: Change, folder: str) -> None:
    """Code may need `.env`, a `_version.py` or a generated subpackage. Other ignored folders stay behind."""

    def find() -> list[str]:
        listed = git(change.home, "ls-files", "-z", "--others", "--ignored", "--exclude-standard", "--directory")
        return [path.rstrip("/") for path in (*split_paths(listed), ".env")]

    for path in change.once("ignored files", find):
        origin, target = os.path.join(change.home, path), os.path.join(folder, path)
        if os.path.lexists(target) or not os.path.isdir(os.path.dirname(target)):
            continue
        if os.path.isfile(origin) and os.path.getsize(origin) <= _LARGEST_IGNORED_FILE:
            shutil.copy(origin, target)
        elif os.path.isfile(os.path.join(origin, "__init__.py")):
            shutil.copytree(origin, target, symlinks=True, ignore=shutil.ignore_patterns("__pycache__"))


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
) -> Run:
    """Run some tests in a scratch tree, whose source is then all that can be imported of the project."""
    bench = bench_of(change, folder)
    order = Order(files, only, _absent_from(change, folder), project_packages(change), stop_at_first_failure)
    return run_pytest(bench._replace(timeout=timeout or bench.timeout), order, change.scratch(), env)


def _absent_from(change: Change, folder: str) -> set[str]:
    layout, packages = change.project.layout, project_packages(change)
    present: set[str] = set()
    absent: set[str] = set()
    for path in change.project.files:
        parts = layout.name_of(path).split(".")
        if parts[0] not in packages:
            continue
        place = os.path.join(folder, path.removesuffix(".py").removesuffix("/__init__"))
        while parts:
            # A module may have become a package, or the other way round.
            (present if os.path.isdir(place) or os.path.isfile(f"{place}.py") else absent).add(".".join(parts))
            parts, place = parts[:-1], os.path.dirname(place)
    return absent - present
