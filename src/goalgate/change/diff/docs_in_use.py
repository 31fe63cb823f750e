"""Tells the docs that tests may read from those whose edits cannot change a test's result."""

import os
import posixpath

from goalgate.change.change import Change, is_prose
from goalgate.config.tool_settings import settings_in_force
from goalgate.core.files import digest, read_bytes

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
    name, suffix = posixpath.basename(doc), posixpath.splitext(doc)[1]
    quoted = [posixpath.splitext(name)[0], suffix or name, *map(posixpath.basename, folders)]
    texts = [name, f"*{suffix or name}", f"}}{suffix or name}"]
    texts += [f"{quote}{word}{end}" for quote in "\"'" for word in quoted for end in (quote, "/")]
    if name.encode() in (read_bytes(os.path.join(change.home, "pyproject.toml")) or b""):
        # A test may find the README through the project's metadata.
        texts.append("pyproject.toml")
    if change.store.remember(
        f"named {digest(doc)}", (change.base, texts), lambda: _is_named(change, change.base, texts, [])
    ):
        return True
    edited = [f":(literal){edit.new_path}" for edit in change.edits if edit.new_path and not is_prose(edit.new_path)]
    if edited and _is_named(change, change.tree, texts, edited):
        return True
    settings = ascii(settings_in_force(change.home, "pytest"))
    return any(text in settings for text in texts)


def _is_named(change: Change, tree: str, texts: list[str], among: list[str]) -> bool:
    return bool(change.repository.files_holding(tree, texts, *among, *(f":!{name}" for name in _NOT_READERS)))
