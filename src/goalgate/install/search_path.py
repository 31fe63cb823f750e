"""How the shell lines that installers write find goalgate."""

import os
import re
import shutil
import sys

MISSING = "goalgate is neither in .venv nor on PATH. It is not on PyPI: install it from its git repository."


def search_path(root: str, project_folder: str) -> str:
    """A value for PATH, to go between double quotes: the project's .venv, then PATH."""
    path = f"{project_folder}/.venv/bin:$PATH"
    folder = _own_folder(root)
    return f"{path}:{folder}" if folder else path


def _own_folder(root: str) -> str | None:
    """The folder of this goalgate, only if it would not be found otherwise."""
    if shutil.which("goalgate") or os.path.isfile(os.path.join(root, ".venv", "bin", "goalgate")):
        return None
    folder = os.path.dirname(sys.executable)
    home = os.path.expanduser("~") + os.sep
    if folder.startswith(home):
        return "$HOME/" + _escaped(folder.removeprefix(home))
    return _escaped(folder)


def notes_on_search(root: str) -> list[str]:
    folder = _own_folder(root)
    if not folder:
        return []
    return [f"goalgate is neither in .venv nor on PATH, so the file also names {folder}, which only this machine has."]


def _escaped(text: str) -> str:
    return re.sub(r'["$`\\]', r"\\\g<0>", text)
