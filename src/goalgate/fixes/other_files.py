"""The files that mention a name and are not among the project's modules: scripts, notebooks, settings and docs."""

import os
import re
from collections.abc import Callable

from goalgate.config.policy import BASELINE_FILE, folders_above
from goalgate.core.files import read_bytes
from goalgate.core.git import git_bytes, git_folder, is_left_out_by_sparse_checkout, split_paths, try_git
from goalgate.source.project import Project

_CODE_SUFFIXES = (".py", ".pyi", ".pyw", ".pyx", ".pxd", ".ipynb", ".wsgi", ".tac", ".spec")
_PROSE_SUFFIXES = (".md", ".markdown", ".rst", ".adoc")
_HISTORY_FILE = (
    r"(?i)(^|/)\.?(change-?logs?|changes|changesets?|history|news(fragments)?|release[-_]?notes|releases|whatsnew"
    r"|adrs?|decisions)([/._-]|$)"
)
_HISTORY_SECTION = r"(?im)^(?:(?P<marks>#+) +)?(change ?log|changes|(release|version) (notes|history)|history)\s*$"


def others_mentioning(project: Project, name: str) -> dict[str, bytes]:
    """Each one's content, by its path from the project's root. In a monorepo, the other projects' files count."""
    root = project.root
    repository_top = [".", *folders_above(root)][-1]
    # No one search finds the untracked files, the tracked ones that .gitignore matches, and those that are not on disk.
    searches = [["--untracked"], [], ["--cached"]] if git_folder(root) else [["--no-index", "--exclude-standard"]]
    paths = set(_ignored_modules(root))
    for options in searches:
        listed = try_git(root, "grep", "--no-full-name", *options, "-IlzF", "-e", name, "--", repository_top)
        paths.update(split_paths(listed))
    contents = {path: _content(root, path) for path in sorted(paths - project.files.keys())}
    return {path: text for path, text in contents.items() if name.encode() in text and not path.endswith(BASELINE_FILE)}


def _ignored_modules(root: str) -> list[str]:
    """Single files such as local settings. Ignored folders hold builds and environments."""
    ignored = try_git(root, "ls-files", "-z", "--others", "--ignored", "--exclude-standard", "--directory")
    return [path for path in split_paths(ignored) if path.endswith(".py")]


def _content(root: str, path: str) -> bytes:
    if is_left_out_by_sparse_checkout(root, path):
        return git_bytes(root, "cat-file", "blob", f":./{path}")
    return read_bytes(os.path.join(root, path)) or b""


def outside_history(text: str, rewrite: Callable[[str], str]) -> str:
    """Rewrite a doc, except for a section such as Changelog."""
    section = re.search(_HISTORY_SECTION, text)
    if not section:
        return rewrite(text)
    end = len(text)
    if marks := section["marks"]:
        next_heading = re.compile(rf"(?m)^#{{1,{len(marks)}}} ").search(text, section.end())
        if next_heading:
            end = next_heading.start()
    return rewrite(text[: section.start()]) + text[section.start() : end] + rewrite(text[end:])


def is_history_file(path: str) -> bool:
    """A changelog or a decision record should keep the names that were right when it was written."""
    is_text = path.endswith((*_PROSE_SUFFIXES, ".txt")) or "." not in os.path.basename(path)
    return is_text and re.search(_HISTORY_FILE, path) is not None


def code_using(project: Project, name: str) -> dict[str, bytes]:
    """The files, among those others, that run Python which may use the name."""
    others = others_mentioning(project, name)
    return {path: content for path, content in others.items() if _uses_in_code(project, path, content, name)}


def _uses_in_code(project: Project, path: str, content: bytes, name: str) -> bool:
    if path.startswith("../") and not any(f"{top}.".encode() in content for top in project.layout.import_roots):
        # Another project has a class of the same name.
        return False
    if path.endswith(_CODE_SUFFIXES) or re.match(rb"#!.*\b(python|pypy|uv run)", content):
        return True
    if is_history_file(path):
        return False
    word = re.escape(name).encode()
    in_doctest = re.search(rb"(?m)^\s*(>>>|\.\.\.) .*" + word, content)
    if in_doctest:
        return True
    # Such as `python -c` in a Makefile. An example in a doc does not run.
    imports = re.search(rb"\bimport\s+(\([^)]*|[^\n(]*)" + word, content)
    return imports is not None and not path.endswith(_PROSE_SUFFIXES)
