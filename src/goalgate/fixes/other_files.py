"""The files that mention a name and are not among the project's modules: scripts, notebooks, settings and docs."""

import os
import re

from goalgate.config.policy import BASELINE_FILE, folders_above
from goalgate.core.files import read_bytes
from goalgate.core.git import git_folder, split_paths, try_git
from goalgate.source.project import Project

_CODE_SUFFIXES = (".py", ".pyi", ".pyw", ".pyx", ".pxd", ".ipynb", ".wsgi", ".tac", ".spec")
_PROSE_SUFFIXES = (".md", ".markdown", ".rst", ".adoc")
_RECORDS = (
    r"(?i)(^|/)\.?(change-?logs?|changes|changesets?|history|news(fragments)?|release[-_]?notes|releases|whatsnew"
    r"|adrs?|decisions)([/._-]|$)"
)


def others_mentioning(project: Project, name: str) -> dict[str, bytes]:
    """Each one's content, by its path from the project's root. In a monorepo, the other projects' files count."""
    search = ("-IlzF", "-e", name, "--", [".", *folders_above(project.root)][-1])
    # No one search finds both the untracked files and the tracked ones that .gitignore matches.
    ways = [["--untracked"], []] if git_folder(project.root) else [["--no-index", "--exclude-standard"]]
    paths = {p for way in ways for p in split_paths(try_git(project.root, "grep", "--no-full-name", *way, *search))}
    wanted = sorted(path for path in paths if path not in project.files and not path.endswith(BASELINE_FILE))
    return {path: read_bytes(os.path.join(project.root, path)) or b"" for path in wanted}


def tells_of_the_past(path: str) -> bool:
    """A changelog or a decision record is right about the names of its day."""
    is_text = path.endswith((*_PROSE_SUFFIXES, ".txt")) or "." not in os.path.basename(path)
    return is_text and re.search(_RECORDS, path) is not None


def unread_code(project: Project, name: str) -> dict[str, bytes]:
    """Those that run Python which may use the name."""
    others = others_mentioning(project, name)
    return {path: content for path, content in others.items() if _uses_in_code(project, path, content, name)}


def _uses_in_code(project: Project, path: str, content: bytes, name: str) -> bool:
    if path.startswith("../") and not any(f"{top}.".encode() in content for top in project.layout.import_roots):
        # Another project has a class of the same name.
        return False
    if path.endswith(_CODE_SUFFIXES) or re.match(rb"#!.*\b(python|pypy|uv run)", content):
        return True
    if tells_of_the_past(path):
        return False
    word = re.escape(name).encode()
    if re.search(rb"(?m)^\s*(>>>|\.\.\.) .*" + word, content):
        return True
    # Such as `python -c` in a Makefile. An example in a doc does not run.
    imports = re.search(rb"\bimport\s+(\([^)]*|[^\n(]*)" + word, content)
    return imports is not None and not path.endswith(_PROSE_SUFFIXES)
