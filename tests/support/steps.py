"""Edits as values, so that a table of cases can spell out a branch's history. A step is a function of a repository."""

from support.branches import ci


def write(files):
    return lambda repo: repo.write(files)


def swap(path, old, new):
    return lambda repo: repo.replace(path, old, new)


def append(path, text):
    return lambda repo: repo.write({path: (repo.read(path) + text).encode()})


def prepend(path, text):
    return lambda repo: repo.write({path: (text + repo.read(path)).encode()})


def move(old, new):
    return lambda repo: repo.write({new: repo.read(old).encode(), old: None})


def setting(table, line):
    """A line added at the top of a table of pyproject.toml."""
    return swap("pyproject.toml", f"[tool.{table}]\n", f"[tool.{table}]\n{line}\n")


def ci_after(repo, steps, *arguments, **options):
    """Take the steps on the branch, commit, and judge it."""
    for step in steps:
        step(repo)
    return ci(repo, {}, *arguments, **options)
