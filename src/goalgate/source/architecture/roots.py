"""Finds the folders that a project's dotted names start from."""

import sys
from collections.abc import Iterable, Sequence
from fnmatch import fnmatchcase

from goalgate.config.policy import Policy
from goalgate.core.errors import CannotJudge, nearest
from goalgate.source.architecture.io_packages import IO_PACKAGES
from goalgate.source.architecture.layout import Layout
from goalgate.source.files.listing import PROJECT_FILES

# In this module a folder ends in a slash, and the project root is "". The entries of `packages` have no slash.


def folder_of(path: str) -> str:
    return path[: path.rfind("/") + 1]


def folders_above(path: str) -> list[str]:
    """The outermost first, without the project root."""
    return [path[: end + 1] for end, character in enumerate(path) if character == "/"]


def configured_roots(paths: Sequence[str], policy: Policy) -> list[str]:
    """The folders that `source_roots` in the config names."""
    folders = {folder for path in paths if path.endswith(".py") for folder in folders_above(path)}
    roots = []
    for pattern in policy.source_roots or ():
        matched = _folders_matching(pattern, folders)
        if not matched:
            message = f"the source root '{pattern}' holds no Python files"
            if suggestion := nearest(pattern, folders):
                message += f"; did you mean '{suggestion.removesuffix('/')}'?"
            raise CannotJudge(message, policy.config_file, policy.lines.get(pattern, 0))
        roots += matched
    return roots


def _folders_matching(pattern: str, folders: set[str]) -> list[str]:
    from glob import has_magic

    if pattern == ".":
        return [""]
    if not has_magic(pattern):
        return [f"{pattern}/"] if f"{pattern}/" in folders else []
    # fnmatch lets `*` match a slash, so the depth is compared too.
    depth = pattern.count("/") + 1
    return sorted(folder for folder in folders if folder.count("/") == depth and fnmatchcase(folder[:-1], pattern))


def find_source_roots(
    paths: Sequence[str], packages: set[str], layer_paths: Iterable[str], policy: Policy
) -> tuple[str, ...]:
    """The deepest first."""
    if policy.source_roots:
        roots = set(configured_roots(paths, policy))
    else:
        roots = _conventional_roots(paths, packages)
        _add_roots_above_layers(roots, layer_paths, packages)
    return tuple(sorted(roots, key=lambda root: (-len(root), root)))


def _conventional_roots(paths: Sequence[str], packages: set[str]) -> set[str]:
    """The project root, each subproject and each `src`, unless it is a package itself."""
    roots = {""}
    for path in paths:
        if _marks_a_project(path, packages):
            roots.add(folder_of(path))
        if "/src/" in f"/{path}":
            roots.add(path[: path.index("src/")] + "src/")
    return {root for root in roots if not _is_package(root, packages)}


def _add_roots_above_layers(roots: set[str], layer_paths: Iterable[str], packages: set[str]) -> None:
    """Add the folder above the outermost package that holds a layer, such as `backend/` for `backend/app`."""
    for place in layer_paths:
        outermost = next((folder for folder in folders_above(place) if _is_package(folder, packages)), "")
        is_under_src = any(outermost.startswith(root) for root in roots if root.endswith("src/"))
        if outermost and not is_under_src:
            roots.add(folder_of(outermost.removesuffix("/")))


def _marks_a_project(path: str, packages: set[str]) -> bool:
    name = path.rpartition("/")[2]
    # Inside a package, a setup.py is an ordinary module.
    if name == "setup.py" and any(_is_package(folder, packages) for folder in folders_above(path)):
        return False
    return name in PROJECT_FILES


def _is_package(folder: str, packages: set[str]) -> bool:
    return folder[:-1] in packages


def find_import_roots(python: list[str], packages: set[str], layout: Layout) -> dict[str, tuple[str, ...]]:
    """The folders in which each top-level name can be imported.

    Any folder above a layer may be on sys.path, so an import spelt from there is the project's own too.
    """
    leading_to_layers: set[str] = set()
    for place in layout.layer_paths:
        leading_to_layers.update(folders_above(place + "/"))
    possible_roots = {folder for folder in ("", *leading_to_layers) if layout.layer_of(folder + "__init__.py") is None}

    def is_importable(root: str, entry: str) -> bool:
        name = entry.removesuffix(".py")
        if root in layout.source_roots and (entry.endswith(".py") or root + name in packages):
            return True
        # A plain folder named `redis` or `alembic` does not hide the library, nor one named `email` Python's own.
        if name in sys.stdlib_module_names or name in IO_PACKAGES:
            return False
        return f"{root}{name}/" in leading_to_layers or not _is_package(root, packages)

    roots_by_name: dict[str, list[str]] = {}
    for root in (*layout.source_roots, *sorted(possible_roots - set(layout.source_roots))):
        for entry in _entries_of(root, python):
            if is_importable(root, entry):
                roots_by_name.setdefault(entry.removesuffix(".py"), []).append(root)
    return {name: tuple(dict.fromkeys(roots)) for name, roots in roots_by_name.items()}


def _entries_of(folder: str, paths: list[str]) -> set[str]:
    return {path[len(folder) :].partition("/")[0] for path in paths if path.startswith(folder)}
