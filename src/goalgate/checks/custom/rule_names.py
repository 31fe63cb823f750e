"""The names and paths in a user's rule that match nothing in the project, so that they have no effect."""

from collections.abc import Iterator
from fnmatch import fnmatchcase

from goalgate.checks.locating import in_policy
from goalgate.config.policy import Options
from goalgate.config.rules import names_in, parts_of
from goalgate.core.digests import digest
from goalgate.core.errors import nearest
from goalgate.core.names import matches_path
from goalgate.core.violation import Severity, Violation
from goalgate.source.architecture.io_packages import IO_PACKAGES
from goalgate.source.module import Module
from goalgate.source.project import Project
from goalgate.source.semantics.missing_names import may_exist
from goalgate.source.semantics.symbols import Missing, classes_of, descend

_CORRECT_IT = "If it was renamed, moved or misspelt, write the right name in the rule."
_REMOVE_IT = "If it is gone for good, a person can take it out of the rule, or record this with `goalgate baseline`."
_STEPS = (_CORRECT_IT, _REMOVE_IT)


def unmatched(project: Project, name: str) -> Iterator[Violation]:
    """For a rule and its parts."""
    rule = project.policy.rules.get(name, {})
    for part in parts_of(rule):
        yield from unmatched(project, part)
    for written in names_in(rule):
        if problem := _why_missing(project, written.removeprefix("!")):
            yield in_policy(project, written, written, f"rule '{name}' names {written}, {problem}", _STEPS)
    for pattern in _unmatched_paths(project, name, rule):
        yield in_policy(project, pattern, pattern, f"in rule '{name}', {pattern} matches no Python file", _STEPS)
    classes = rule.get("require", {}).get("classes")
    if classes and not _has_class(project, name, classes):
        message = f"rule '{name}' is about classes named {classes}, and there is none"
        yield in_policy(project, classes, classes, message, [_CORRECT_IT])._replace(severity=Severity.WARNING)


def _why_missing(project: Project, written: str) -> str | None:
    top_level = written.partition(".")[0]
    # Such a name is a library's, even where the project shares its namespace.
    if top_level in IO_PACKAGES:
        return None
    if top_level in project.layout.import_roots:
        return None if _exists(project, written) else "which the project does not have"
    corrected = _corrected_spelling(project, written)
    return f"which looks like a misspelling of {corrected}" if corrected else None


def _corrected_spelling(project: Project, written: str) -> str | None:
    """The name with its top-level package corrected, if it then leads to a module inside one of the project's."""
    top_level, _, rest = written.partition(".")
    if not rest or not top_level.isidentifier():
        return None
    package = nearest(top_level, project.layout.import_roots, cutoff=0.8)
    located = project.locate(f"{package}.{rest}") if package else None
    if located is None:
        return None
    module, _ = located
    return f"{package}.{rest}" if module.name != package else None


def _exists(project: Project, written: str) -> bool:
    if "*" in written:
        return (
            _matches_module(project, written)
            or _matches_definition(project, written)
            or _may_match_member(project, written)
        )
    located = project.locate(written)
    found = descend(*located) if located else None
    return not isinstance(found, Missing) or may_exist(found)


def _matches_module(project: Project, pattern: str) -> bool:
    names = (module.name for module in project.modules())
    return any(fnmatchcase(name, pattern) or fnmatchcase(name, f"{pattern}.*") for name in names)


def _matches_definition(project: Project, pattern: str) -> bool:
    module_pattern, _, name_pattern = pattern.rpartition(".")
    for module in project.modules():
        if fnmatchcase(module.name, module_pattern) and any(
            fnmatchcase(name, name_pattern) for name in module.definitions
        ):
            return True
    return False


def _may_match_member(project: Project, pattern: str) -> bool:
    """Whether the part before the first wildcard names something in a module, such as a class."""
    owner = pattern.partition("*")[0].rpartition(".")[0]
    located = project.locate(owner)
    if located is None:
        return False
    _, name_in_module = located
    return bool(name_in_module) and _exists(project, owner)


def _unmatched_paths(project: Project, name: str, rule: Options) -> list[str]:
    patterns = [*rule.get("in", {}).get("paths", ()), *rule.get("to", {}).get("paths", ())]
    if not patterns:
        return []

    def is_unmatched(pattern: str) -> bool:
        # What the config excludes is in no listing, and a rule may still speak of it.
        if pattern.startswith("!") or pattern in project.policy.exclude:
            return False
        return not any(matches_path(path, [pattern]) for path in project.files)

    stamp = patterns, project.policy.exclude, digest(list(project.files))
    return project.store.remember(f"rule paths {digest(name)}", stamp, lambda: list(filter(is_unmatched, patterns)))


def _has_class(project: Project, name: str, pattern: str) -> bool:
    def has_one(module: Module) -> bool:
        return any(fnmatchcase(found.name.rpartition(".")[2], pattern) for found in classes_of(module))

    # The file that had one last time usually still does.
    key = f"rule class {digest(name)}"
    last_path = project.store.get(key)
    if last_path in project.files and has_one(project.module(last_path)):
        return True
    path = next((module.path for module in project.modules() if has_one(module)), None)
    project.store.put(key, path)
    return path is not None
