"""Which Python runs a project's tools. Nothing here starts a program."""

import os
import sys

from goalgate.config.policy import Policy, folders_above
from goalgate.core.digests import lasting_digest
from goalgate.core.errors import CannotJudge

_BINARY = os.path.join("Scripts", "python.exe") if sys.platform == "win32" else os.path.join("bin", "python")


def interpreter(home: str, policy: Policy) -> str:
    """The config's `python`, else the active environment's or `.venv`'s, else goalgate's own."""
    return project_interpreter(home, policy) or sys.executable


def project_interpreter(home: str, policy: Policy) -> str | None:
    if policy.python:
        return _configured(home, policy.python, policy.config_file)
    # conda's base environment is active in every shell, and pre-commit activates goalgate's own.
    conda = os.environ.get("CONDA_PREFIX") if os.environ.get("CONDA_DEFAULT_ENV") != "base" else None
    active = os.environ.get("VIRTUAL_ENV")
    is_own = active and os.path.realpath(active) == os.path.realpath(sys.prefix)
    # The members of a workspace share the environment at its top.
    nearby = [os.path.join(home, folder, ".venv") for folder in ("", *folders_above(home))]
    folders = nearby if is_own else [active, nearby[0], conda, *nearby[1:]]
    binaries = (os.path.abspath(os.path.join(folder, _BINARY)) for folder in folders if folder)
    return next(filter(os.path.isfile, binaries), None)


def _configured(home: str, python: str, config_file: str) -> str:
    from shutil import which

    place = os.path.join(home, os.path.expanduser(python))
    found = which(os.path.join(place, _BINARY)) or which(place)
    is_bare_name = not os.path.dirname(python)
    if not found and is_bare_name:
        found = which(python)
    if not found:
        raise CannotJudge(f"`python` names '{python}', which is no interpreter here; create it first", config_file)
    return os.path.abspath(found)


def environment_stamp(home: str, policy: Policy) -> str:
    """Changes when another interpreter is chosen, or a package is installed or removed."""
    try:
        python = interpreter(home, policy)
    except CannotJudge:
        # The check that needs the interpreter reports this.
        return ""
    prefix = os.path.dirname(os.path.dirname(python))
    library = os.path.join(prefix, "lib")
    versions = sorted(os.listdir(library)) if os.path.isdir(library) else []
    places = [os.path.join(library, name, "site-packages") for name in versions if name.startswith(("python", "pypy"))]
    places.append(os.path.join(prefix, "Lib", "site-packages"))
    installed = [sorted(set(os.listdir(place)) - {"__pycache__"}) for place in places if os.path.isdir(place)]
    return f"{python} {lasting_digest(installed)}"
