"""What an edit would make worse. It is asked before anything is written."""

from collections import Counter
from collections.abc import Collection, Sequence

from goalgate.core.violation import Violation, errors
from goalgate.fixes.edit import Declined
from goalgate.source.architecture.chains import loaded_by
from goalgate.source.module import Module
from goalgate.source.project import Project

# These speak only once a port exists, so a new port reveals their faults without causing them.
_REVEALED = ("factory-interfaces-in-domain", "container-injects-abstractions")


def require_no_new_errors(before: Sequence[Violation], after: Sequence[Violation]) -> None:
    """They are counted by check and file, as a renaming changes their symbols."""
    allowed = Counter((violation.check, violation.path) for violation in errors(before))
    known = {violation.key for violation in before}
    for violation in sorted(errors(after), key=lambda violation: violation.key not in known):
        allowed[violation.check, violation.path] -= 1
        if allowed[violation.check, violation.path] < 0 and violation.check not in _REVEALED:
            raise Declined(f"it would break {violation.check} in {violation.path}: {violation.message}")


def require_no_new_cycle(before: Project, after: Project, paths: Collection[str]) -> None:
    for path in (path for path in paths if path in after.files):
        module = after.module(path)
        old = {loaded.path for loaded in _loaded(before.module(path))}
        for start in (loaded for loaded in _loaded(module) if loaded.path not in old):
            reached = [start]
            for current in reached:
                reached += [loaded for loaded in _loaded(current) if loaded not in reached]
            if module in reached:
                raise Declined(f"importing {start.name} into {module.name} would make a cycle")


def _loaded(module: Module) -> list[Module]:
    eager = [known for known in module.imports if not {"local", "type_checking"} & set(known.context)]
    return list(dict.fromkeys(loaded for known in eager for loaded in loaded_by(module, known)))
