"""For `import-contracts`: a project's tach.toml."""

import os
import re
from collections.abc import Iterator
from typing import Any

from goalgate.core.digests import digest
from goalgate.core.files import read_bytes, read_text
from goalgate.core.violation import Severity, Violation
from goalgate.source.files.listing import TACH_DOMAIN_FILE
from goalgate.source.project import Project

_KEY = "tach findings"
_IMPORTS_KEY = "tach imports"
# With these, tach reads more of a file than its imports.
_READS_MORE = (b"include_string_imports", b"plugins", b"data_types")
_PASS_IT_IN = "Move what is needed to a module that this one may import, or have it passed in."
_REMEDIES = {
    "PrivateDependency": "Use a name that the module's interface exposes.",
    "DeprecatedDependency": "Move away from this dependency.",
    "UnusedIgnoreDirective": "Remove the `tach-ignore` comment.",
    "MissingIgnoreDirectiveReason": "Say why, as in `# tach-ignore(reason)`.",
    "ModuleNotFound": "Correct the module's path, or remove its entry.",
    "Unused": "Remove that entry from `depends_on`.",
    "Cycle": "Remove one of those dependencies, with the imports that need it.",
    "Visibility": "Remove that dependency, with the imports that need it.",
}
# The `parses` check reports the first, and the second is said of any project with one module.
_NOT_SHOWN = ("SkippedFileSyntaxError", "NoFirstPartyImportsFound")


def config_file_of(project: Project) -> str | None:
    if os.path.isfile(f"{project.root}/tach.toml"):
        return "tach.toml"
    return "pyproject.toml" if b"[tool.tach" in (read_bytes(f"{project.root}/pyproject.toml") or b"") else None


def broken_rules(project: Project, config_file: str) -> Iterator[Violation]:
    for path, line, subject, message, kind, is_error in _remembered(project, config_file):
        severity = Severity.ERROR if is_error else Severity.WARNING
        steps = [_REMEDIES.get(kind, _PASS_IT_IN)]
        if kind in _NOT_SHOWN:
            continue
        if path in project.files:
            found = project.module(path).violation(line, f"tach: {subject}", f"tach: {message}", steps, severity)
            yield found._replace(causes=(config_file,))
        elif not path:
            yield _in_config(project, config_file, subject, f"tach: {message}", steps, severity)


def _in_config(
    project: Project, config_file: str, subject: str, message: str, steps: list[str], severity: Severity
) -> Violation:
    from goalgate.checks.locating import in_text, line_holding

    lines = (read_text(project.root, config_file) or "").split("\n")
    name = subject.partition(" ")[0]
    line = line_holding(lines, f'path = "{name}"', name)
    return in_text(config_file, lines, line, f"tach: {subject}", message, steps, severity, name)


def _remembered(project: Project, config_file: str) -> list[tuple[Any, ...]]:
    """tach's findings, as plain tuples. It is asked again only after an edit that could change them."""
    domains = [path for path in project.other_files if path.endswith(TACH_DOMAIN_FILE)]
    settings = {path: read_bytes(f"{project.root}/{path}") or b"" for path in (config_file, *domains)}
    stamp = digest(list(project.files), *settings, *settings.values())
    reads_more = any(word in text for text in settings.values() for word in _READS_MORE)
    version = digest(stamp, project.files if reads_more else _imports_by_content(project))
    return project.store.remember(_KEY, version, lambda: _ask(project, config_file, settings))


def _imports_by_content(project: Project) -> list[str]:
    known: dict[str, str] = project.store.get(_IMPORTS_KEY) or {}
    now = {content: known.get(content) or _lines_read(project.read(path)) for path, content in project.files.items()}
    if now != known:
        project.store.put(_IMPORTS_KEY, now)
    return [now[content] for content in project.files.values()]


def _lines_read(content: bytes) -> str:
    """A digest of a file as far as the end of its last import or `tach-ignore`."""
    last = max(content.rfind(b"import"), content.rfind(b"tach-ignore"), 0)
    # A list of names in brackets goes on to later lines.
    rest = re.match(rb"[^(\n]*(\([^)]*\))?.*", content[last:].replace(b"\\\n", b"  "))
    return digest(content[: last + (rest.end() if rest else 0)])


def _ask(project: Project, config_file: str, settings: dict[str, bytes]) -> list[tuple[Any, ...]]:
    from goalgate.checks.imports.tach_verdicts import findings
    from goalgate.runners.scratch import scratch_folder

    if not project.proposed and not project.left_out:
        return [tuple(found) for found in findings(project.root, config_file)]
    with scratch_folder() as folder:
        for path, content in (settings | {path: project.read(path) for path in project.files}).items():
            os.makedirs(os.path.dirname(f"{folder}/{path}"), exist_ok=True)
            with open(f"{folder}/{path}", "wb") as file:
                file.write(content)
        return [tuple(found) for found in findings(folder, config_file)]
