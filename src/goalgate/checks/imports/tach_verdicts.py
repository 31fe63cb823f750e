"""Asks tach itself about a folder."""

import json
import os
from fnmatch import fnmatchcase
from pathlib import Path
from typing import Any, NamedTuple

from tach import extension
from tach.errors import TachCircularDependencyError, TachVisibilityError

from goalgate.core.errors import CannotJudge


class Finding(NamedTuple):
    # Empty where the config is at fault.
    path: str
    line: int
    # What is imported, or the module in the config.
    subject: str
    message: str
    # tach's name for the kind of fault.
    kind: str
    is_error: bool = True


def findings(root: str, config_file: str) -> list[Finding]:
    folder = Path(root)
    try:
        if config_file == "pyproject.toml":
            config = extension.parse_project_config_from_pyproject(folder / config_file)
        else:
            config, _ = extension.parse_project_config(folder / config_file)
        return sorted(_with_innermost_roots(folder, config))
    except TachCircularDependencyError as error:
        names = sorted(error.dependencies)
        return [Finding("", 0, names[0], f"`depends_on` makes a cycle of {', '.join(names)}", "Cycle")]
    except TachVisibilityError as error:
        pairs = sorted((importer, imported) for importer, imported, _ in error.visibility_errors)
        return [Finding("", 0, a, f"{a} depends on {b}, which is not visible to it", "Visibility") for a, b in pairs]
    except Exception as error:
        # tach raises errors of many types for a config that it refuses.
        raise CannotJudge(f"tach cannot use this config: {error}", config_file) from None


def _with_innermost_roots(folder: Path, config: extension.ProjectConfig) -> set[Finding]:
    """Where one source root holds another, tach names a file after either, by chance. So the inner is asked again."""
    roots = list(map(Path, config.source_roots))
    found = _run(folder, config)
    for inner in sorted(roots, key=lambda root: len(root.parts)):
        outer = [root for root in roots if root in inner.parents]
        if not outer:
            continue
        config.source_roots = [root for root in roots if root not in outer]
        again = _run(folder, config)
        pattern = f"{inner.as_posix()}/*"
        found = {
            each for each in found if not fnmatchcase(each.path, pattern) and (each.kind != "Unused" or each in again)
        }
        found |= {each for each in again if fnmatchcase(each.path, pattern)}
    return found


def _run(folder: Path, config: extension.ProjectConfig) -> set[Finding]:
    diagnostics = extension.check(folder, config, dependencies=True, interfaces=True)
    written = json.loads(extension.serialize_diagnostics_json(diagnostics, False))
    found = {_finding(diagnostic, data) for diagnostic, data in zip(diagnostics, written, strict=True)}
    for module in extension.detect_unused_dependencies(folder, config) if config.exact else ():
        for dependency in module.dependencies:
            message = f"{module.path} does not import {dependency.path}, and `exact` is on"
            found.add(Finding("", 0, f"{module.path} -> {dependency.path}", message, "Unused"))
    return found


def _finding(diagnostic: extension.Diagnostic, data: dict[str, Any]) -> Finding:
    """`data` is as in {"Located": {"details": {"Code": {"UndeclaredDependency": {"dependency": …}}}}}."""
    [body] = data.values()
    [detail] = body["details"].values()
    [(kind, fields)] = detail.items() if isinstance(detail, dict) else [(detail, None)]
    subject = fields.get("dependency") or fields.get("file_mod_path") if isinstance(fields, dict) else None
    path = (diagnostic.pyfile_path() or "").replace(os.sep, "/")
    line = diagnostic.pyline_number() or 0
    return Finding(path, line, subject or kind, diagnostic.to_string().rstrip("."), kind, diagnostic.is_error())
