"""This working tree as a git repository that other tools can install goalgate from."""

import shutil

from support.harness import CHECKOUT, Repo

_PARTS = ("src", "gates", "workflows", ".github", ".pre-commit-hooks.yaml", "pyproject.toml", "README.md")


def publish(folder):
    copy = Repo(folder)
    for part in _PARTS:
        if (CHECKOUT / part).is_dir():
            shutil.copytree(CHECKOUT / part, folder / part, ignore=shutil.ignore_patterns("__pycache__"))
        else:
            shutil.copy(CHECKOUT / part, folder)
    return copy.commit()
