"""Tells the docs that tests may read from those whose edits cannot change a test's result."""

import os
import posixpath

from goalgate.change.change import Change, is_prose
from goalgate.config.tool_settings import settings_in_force
from goalgate.core.digests import digest
from goalgate.core.files import read_bytes

# These name docs in order to package, publish or check them, and no test reads a doc through them.
_NOT_READERS = (
    *("*.md", "*.rst", "*.adoc", ".*", "docs/conf.py", "mkdocs.y*ml", "MANIFEST.in"),
    *("pyproject.toml", "setup.py", "setup.cfg", "goalgate*.yaml", "gates/*", "workflows/*"),
)


def may_affect_tests(change: Change, path: str) -> bool:
    return not is_prose(path) or change.once(f"doc in use {path}", lambda: _is_in_use(change, path))


def _is_in_use(change: Change, doc: str) -> bool:
    """It is package data, pytest is set to collect such files, or some code names it, its folder or its kind."""
    folders = [doc[:end] for end, character in enumerate(doc) if character == "/"]
    if any(os.path.isfile(os.path.join(change.home, folder, "__init__.py")) for folder in folders):
        return True
    texts = _ways_to_name(change, doc, folders)
    if _is_named_on_base(change, doc, texts) or _is_named_in_edits(change, texts):
        return True
    settings = ascii(settings_in_force(change.home, "pytest"))
    return any(text in settings for text in texts)


def _ways_to_name(change: Change, doc: str, folders: list[str]) -> list[str]:
    """The texts that code which reads the doc is likely to hold."""
    name = posixpath.basename(doc)
    stem, suffix = posixpath.splitext(name)
    ending = suffix or name
    # Its name, a glob such as `*.md`, and an f-string such as `{name}.md`.
    texts = [name, f"*{ending}", f"}}{ending}"]
    words = [stem, ending, *map(posixpath.basename, folders)]
    for quote in ('"', "'"):
        for word in words:
            texts += [f"{quote}{word}{quote}", f"{quote}{word}/"]
    pyproject = read_bytes(os.path.join(change.home, "pyproject.toml")) or b""
    if name.encode() in pyproject:
        # A test may find the README through the project's metadata.
        texts.append("pyproject.toml")
    return texts


def _is_named_on_base(change: Change, doc: str, texts: list[str]) -> bool:
    stamp = change.base, texts
    return change.store.remember(f"named {digest(doc)}", stamp, lambda: _is_named(change, change.base, texts, []))


def _is_named_in_edits(change: Change, texts: list[str]) -> bool:
    edited = [f":(literal){edit.new_path}" for edit in change.edits if edit.new_path and not is_prose(edit.new_path)]
    return bool(edited) and _is_named(change, change.tree, texts, edited)


def _is_named(change: Change, tree: str, texts: list[str], among: list[str]) -> bool:
    excluded = [f":!{pattern}" for pattern in _NOT_READERS]
    return bool(change.repository.files_holding(tree, texts, *among, *excluded))
