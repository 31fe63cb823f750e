"""How the shell lines that installers write find goalgate."""

import os
import re
import shutil
import sys

MISSING = "goalgate is neither in .venv nor on PATH. It is not on PyPI: install it from its git repository."


def search_path(root: str, project_folder: str) -> str:
    """A value for PATH, to go between double quotes: the project's .venv, then PATH."""
    return ":".join([f"{project_folder}/.venv/bin", "$PATH", *filter(None, [machine_folder(root)])])


def machine_folder(root: str) -> str | None:
    """The folder of this goalgate, only if it would not be found otherwise."""
    if shutil.which("goalgate") or os.path.isfile(os.path.join(root, ".venv", "bin", "goalgate")):
        return None
    folder, home = os.path.dirname(sys.executable), os.path.expanduser("~") + os.sep
    return "$HOME/" + escaped(folder.removeprefix(home)) if folder.startswith(home) else escaped(folder)


def notes_on_search(root: str) -> list[str]:
    folder = machine_folder(root)
    note = f"goalgate is neither in .venv nor on PATH, so the file also names {folder}, which only this machine has."
    return [note] if folder else []


def escaped(text: str) -> str:
    return re.sub(r'["$`\\]', r"\\\g<0>", text)
