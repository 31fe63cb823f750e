"""Tells failures that come from running the wrong Python from those that are the code's fault."""

import os
import re
import shlex
import sys
import tomllib
from collections.abc import Iterable
from glob import glob

from goalgate.change.change import Change
from goalgate.change.diff.before import project_before
from goalgate.core.errors import CannotJudge
from goalgate.core.files import read_bytes, read_text
from goalgate.core.git import common_folder
from goalgate.runners.process import run
from goalgate.runners.tools.environment import interpreter, project_interpreter
from goalgate.runners.tools.pytest_run import FAILED, Result

_DEPENDENCY_FILES = ("pyproject.toml", "setup.py", "setup.cfg", "Pipfile", "*requirements*.txt", "requirements/*.txt")


def interpreter_in_words(change: Change) -> str:
    python = interpreter(change.home, change.policy)
    if project_interpreter(change.home, change.policy):
        return python.removeprefix(change.home + os.sep)
    return f"{python}, goalgate's own Python, as the project has no environment here"


def require_right_python_for_tests(change: Change, results: Iterable[Result]) -> None:
    failures = [result.failure for result in results if result.status == FAILED]
    if failures:
        missing = [failure.module for failure in failures if failure and "ModuleNotFoundError" in failure.kinds]
        require_right_python(change, "the tests", missing)


def require_right_python(change: Change, what_failed: str, missing_modules: Iterable[str]) -> None:
    """After a tool has failed: raise if the interpreter is not one that the project could be expected to work in."""
    problem = _unsupported_version(change)
    if not problem and not project_interpreter(change.home, change.policy):
        lacking = [name for name in dict.fromkeys(missing_modules) if _is_dependency(change, name.partition(".")[0])]
        if lacking:
            problem = f"It lacks {lacking[0]}, which the project depends on"
    if problem:
        raise CannotJudge(f"{what_failed} failed under {interpreter_in_words(change)}. {problem}. {_remedy(change)}")


def _unsupported_version(change: Change) -> str:
    from packaging.specifiers import InvalidSpecifier, SpecifierSet

    try:
        settings = tomllib.loads(read_text(change.project.root, "pyproject.toml") or "")
        required = str(settings.get("project", {}).get("requires-python", ""))
        supported = SpecifierSet(required)
    except (tomllib.TOMLDecodeError, InvalidSpecifier):
        return ""
    if not required:
        return ""
    command = [interpreter(change.home, change.policy), "-I", "-c", "import sys; print(*sys.version_info[:3], sep='.')"]
    version = run(command, change.home, change.policy.timeout).stdout.strip()
    if not version or version in supported:
        return ""
    return f"That interpreter is Python {version}, and requires-python is {required}"


def _is_dependency(change: Change, name: str) -> bool:
    """Whether the project declares the package, or used it before the change."""
    if not name or name in change.project.layout.import_roots or name in sys.stdlib_module_names:
        return False
    return _is_declared(change.project.root, name) or _was_imported(change, name)


def _is_declared(root: str, name: str) -> bool:
    spelling = re.escape(name).replace("_", "[-_.]")
    # A requirement starts a line or a string. Extras, a version, a marker or a URL may follow its name.
    requirement = re.compile(rf"""(?im)(^\s*|["']){spelling}\s*([\[<>=!~;@"']|$)""".encode())
    files = [path for pattern in _DEPENDENCY_FILES for path in glob(pattern, root_dir=root)]
    return any(requirement.search(read_bytes(os.path.join(root, path)) or b"") for path in files)


def _was_imported(change: Change, name: str) -> bool:
    """An import inside a `try` does not count."""
    for module in project_before(change).modules():
        if name.encode() not in module.source:
            continue
        for known in module.imports:
            if not known.level and known.module.partition(".")[0] == name and "guarded" not in known.context:
                return True
    return False


def _remedy(change: Change) -> str:
    repository = change.repository
    main_worktree = os.path.dirname(common_folder(repository.git_folder))
    activate = os.path.join(main_worktree, repository.prefix, ".venv", "bin", "activate")
    if main_worktree != repository.top and os.path.isfile(activate):
        return f"Create .venv in this worktree, or activate the main worktree's with `. {shlex.quote(activate)}`"
    return "Create the project's environment in .venv, activate it, or name its Python under `python` in goalgate.yaml"
