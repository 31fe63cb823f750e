"""Declines an edit that would add an error or an import cycle, before anything is written."""

from collections import Counter
from collections.abc import Collection, Sequence

from goalgate.core.violation import Violation, errors
from goalgate.fixes.edit import Declined
from goalgate.source.architecture.chains import loaded_by
from goalgate.source.module import Module
from goalgate.source.project import Project

# These checks apply only once a port exists, so a new port reveals their faults without causing them.
_REVEALED = ("factory-interfaces-in-domain", "container-injects-abstractions")


def require_no_new_errors(before: Sequence[Violation], after: Sequence[Violation]) -> None:
    """They are counted by check and file, as a renaming changes their symbols."""
    allowed = Counter((violation.check, violation.path) for violation in errors(before))
    known = {violation.key for violation in before}
    # The known ones use up the allowance first, so that a new one is named.
    for violation in sorted(errors(after), key=lambda violation: violation.key not in known):
        allowed[violation.check, violation.path] -= 1
        if allowed[violation.check, violation.path] < 0 and violation.check not in _REVEALED:
            raise Declined(f"it would break {violation.check} in {violation.path}: {violation.message}")


def require_no_new_cycle(before: Project, after: Project, paths: Collection[str]) -> None:
    for path in paths:
        if path not in after.files:
            continue
        module = after.module(path)
        already_imported = {imported.path for imported in _imported_on_load(before.module(path))}
        for imported in _imported_on_load(module):
            if imported.path not in already_imported and module in _reachable_from(imported):
                raise Declined(f"importing {imported.name} into {module.name} would make a cycle")


def _reachable_from(start: Module) -> list[Module]:
    reached = [start]
    for module in reached:
        reached += [imported for imported in _imported_on_load(module) if imported not in reached]
    return reached


def _imported_on_load(module: Module) -> list[Module]:
    modules: list[Module] = []
    for imported in module.imports:
        if "local" not in imported.context and "type_checking" not in imported.context:
            modules += loaded_by(module, imported)
    return list(dict.fromkeys(modules))
