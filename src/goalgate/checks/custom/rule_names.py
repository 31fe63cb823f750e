"""The names and paths in a user's rule that match nothing in the project, and so guard nothing."""

from collections.abc import Iterator
from fnmatch import fnmatchcase

from goalgate.checks.imports.imports_resolve import may_exist
from goalgate.checks.locating import in_policy
from goalgate.config.policy import Options
from goalgate.config.rules import names_in, parts_of
from goalgate.core.errors import nearest
from goalgate.core.files import digest
from goalgate.core.names import matches_path
from goalgate.core.violation import Severity, Violation
from goalgate.source.architecture.io_packages import IO_PACKAGES
from goalgate.source.module import Module
from goalgate.source.project import Project
from goalgate.source.semantics.symbols import Missing, classes_of, descend

_STEPS = (
    "If it was renamed, moved or misspelt, write the right name in the rule.",
    "If it is gone for good, a person can take it out of the rule, or record this with `goalgate baseline`.",
)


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
    if (pattern := rule.get("require", {}).get("classes")) and not _has_class(project, name, pattern):
        message = f"rule '{name}' is about classes named {pattern}, and there is none"
        yield in_policy(project, pattern, pattern, message, _STEPS[:1])._replace(severity=Severity.WARNING)


def _why_missing(project: Project, written: str) -> str | None:
    top, _, rest = written.partition(".")
    ours = project.layout.import_roots
    if top in ours:
        # A namespace such as `google` is shared with libraries.
        return None if top in IO_PACKAGES or _exists(project, written) else "which the project does not have"
    meant = nearest(top, ours, cutoff=0.8) if rest and top.isidentifier() else None
    located = project.locate(f"{meant}.{rest}") if meant and top not in IO_PACKAGES else None
    is_module_of_ours = located is not None and located[0].name != meant
    return f"which looks like a misspelling of {meant}.{rest}" if is_module_of_ours else None


def _exists(project: Project, written: str) -> bool:
    if "*" not in written:
        located = project.locate(written)
        found = descend(*located) if located else None
        return not isinstance(found, Missing) or may_exist(found)
    head, _, last = written.rpartition(".")
    for module in project.modules():
        if fnmatchcase(module.name, written) or fnmatchcase(module.name, f"{written}.*"):
            return True
    holders = (module for module in project.modules() if fnmatchcase(module.name, head))
    if any(fnmatchcase(defined, last) for module in holders for defined in module.definitions):
        return True
    # It may be about the members of a class.
    literal = written.partition("*")[0].rpartition(".")[0]
    located = project.locate(literal)
    return bool(located and located[1]) and _exists(project, literal)


def _unmatched_paths(project: Project, name: str, rule: Options) -> list[str]:
    patterns = [pattern for key in ("in", "to") for pattern in rule.get(key, {}).get("paths", ())]

    def search() -> list[str]:
        # What the config excludes is in no listing, and a rule may still speak of it.
        wanted = [p for p in patterns if not p.startswith("!") and p not in project.policy.exclude]
        return [p for p in wanted if not any(matches_path(path, [p]) for path in project.files)]

    stamp = patterns, project.policy.exclude, digest(list(project.files))
    return project.store.remember(f"rule paths {digest(name)}", stamp, search) if patterns else []


def _has_class(project: Project, name: str, pattern: str) -> bool:
    def holds_one(module: Module) -> bool:
        return any(fnmatchcase(found.name.rpartition(".")[2], pattern) for found in classes_of(module))

    # The file that had one last time usually still does.
    key = f"rule class {digest(name)}"
    if (last := project.store.get(key)) in project.files and holds_one(project.module(last)):
        return True
    holder = next(filter(holds_one, project.modules()), None)
    project.store.put(key, holder and holder.path)
    return holder is not None
