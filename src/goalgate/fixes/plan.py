"""Works out every fix in memory, one after another, until none is left; so a second run finds nothing to do."""

from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress

from goalgate.config.policy import DEFAULT_GATE
from goalgate.core.errors import CannotJudge
from goalgate.core.violation import Severity, Violation
from goalgate.engine.static import run_static
from goalgate.fixes.edit import Declined, Edit
from goalgate.fixes.extract import extract, require_extractable
from goalgate.fixes.flow import Flow, Slot
from goalgate.fixes.index import Index
from goalgate.fixes.rename import rename
from goalgate.fixes.retype import retype
from goalgate.fixes.safety import require_no_new_cycle, require_no_new_errors
from goalgate.source.architecture.roles import adapters_among, ports_of
from goalgate.source.project import Project
from goalgate.source.semantics.symbols import Class, resolve, resolve_import, types_in

TAKES, RETURNS, MISNAMED = "dependencies-mockable", "factories-return-interfaces", "factory-names-match-purpose"
IMPORTS = "dependency-direction"
# Types come first: a factory's new name is taken from what it returns.
FIXABLE = (TAKES, RETURNS, IMPORTS, MISNAMED)


class Plan:
    def __init__(
        self, open_project: Callable[[Mapping[str, bytes]], Project], is_wanted: Callable[[str], bool]
    ) -> None:
        self._open, self._is_wanted = open_project, is_wanted
        self.files: dict[str, bytes] = {}
        # What each of those files held when it was read; None for a new one.
        self.originals: dict[str, bytes | None] = {}
        self.edits: list[Edit] = []
        self.reasons: dict[tuple[str, str, str], str] = {}
        self.project = open_project({})
        self._checks = [*self.project.policy.checks_of([DEFAULT_GATE]), *FIXABLE, "acl-interfaces-exist", "parses"]
        self.findings = run_static(self.project, dict.fromkeys(self._checks))
        self._index = Index(self.project)
        # One fix can clear the way for another that was declined, so those are asked again after any progress.
        done = -1
        while done < len(self.edits):
            done, self.reasons = len(self.edits), {}
            while untried := [violation for violation in self.remaining if violation.key not in self.reasons]:
                self._attempt(untried[0])

    @property
    def remaining(self) -> list[Violation]:
        found = [v for v in self.findings.violations if v.check in FIXABLE and self._is_wanted(v.path)]
        # An import is fix's concern only where it serves annotations that no other violation points at.
        pointed_at = {violation.path for violation in found if violation.check == TAKES}
        found = [v for v in found if v.check != IMPORTS or (v.path not in pointed_at and self._imported_for(v))]
        return sorted(found, key=lambda violation: FIXABLE.index(violation.check))

    def _attempt(self, violation: Violation) -> None:
        try:
            edit = self._edit_for(violation)
            files = {**self.files, **edit.files}
            project = self._open({path: content for path, content in files.items() if path.endswith(".py")})
            findings = run_static(project, dict.fromkeys(self._checks))
            require_no_new_errors(self.findings.violations, findings.violations)
            require_no_new_cycle(self.project, project, edit.files)
            # One import can serve several adapters, and goes with the last; each edit leaves fewer such annotations.
            if violation.check != IMPORTS and _count(findings.violations, violation.check) >= _count(
                self.findings.violations, violation.check
            ):
                raise Declined("the mechanical remedy would not fix it")
        except Declined as reason:
            self.reasons[violation.key] = str(reason)
            return
        for path in edit.files.keys() - self.originals.keys():
            self.originals[path] = (
                self.project.module(path).source if path in self.project.files else edit.read.get(path)
            )
        if self.project.raced:
            raise CannotJudge("a file changed while the fixes were worked out; nothing was written")
        self.files |= edit.files
        self.edits.append(edit)
        self.project, self.findings, self._index = project, findings, Index(project)

    def _edit_for(self, violation: Violation) -> Edit:
        if violation.check == MISNAMED:
            factory = resolve(self.project.module(violation.path), violation.symbol.rpartition(".")[0])
            if violation.severity != Severity.ERROR or not isinstance(factory, Class):
                raise Declined("the name is only suspect")
            return rename(self._index, factory, self.files)
        flow = self._flow(violation)
        if len(flow.adapters) > 1 or ports_of(flow.adapters[0]):
            return retype(flow)
        require_extractable(flow)
        flows = [flow]
        for other in self.remaining:
            with suppress(Declined):
                if (
                    other.check != MISNAMED
                    and other != violation
                    and (found := self._flow(other)).adapters == flow.adapters
                ):
                    require_extractable(found)
                    flows.append(found)
        return extract(flows)

    def _imported_for(self, violation: Violation) -> dict[Class, list[Slot]]:
        """The annotations that name each adapter which an import statement brings in."""
        module = self.project.module(violation.path)
        imported = [resolve_import(module, known) for known in module.imports if known.position[0] == violation.line]
        slots: dict[Class, list[Slot]] = {}
        for scope in self._index.scopes(module):
            for slot in (Slot(scope, name) for name in (*scope.annotations, "return")):
                for adapter in adapters_among(types_in(module, slot.annotation)):
                    if adapter in imported or adapter.module in imported:
                        slots.setdefault(adapter, []).append(slot)
        return slots

    def _flow(self, violation: Violation) -> Flow:
        if violation.check == IMPORTS:
            adapter, slots = next(iter(self._imported_for(violation).items()))
            return Flow(self._index, slots, [adapter])
        module = self.project.module(violation.path)
        for scope in self._index.scopes(module):
            for node, name, annotation in scope.signature():
                is_result = name == "return"
                symbol = scope.name if is_result else f"{scope.owner.name if scope.owner else ''}.{name}"
                is_here = (symbol, getattr(node, "lineno", 0)) == (violation.symbol, violation.line)
                if is_here and is_result == (violation.check == RETURNS):
                    adapters = adapters_among(scope.result_types() if is_result else types_in(module, annotation))
                    if not adapters:
                        raise Declined("a library's client needs a port and an adapter designed for it")
                    return Flow(self._index, [Slot(scope, name)], adapters)
        raise Declined("taking it as a parameter changes every caller")


def _count(violations: Sequence[Violation], check: str) -> int:
    return sum(violation.check == check for violation in violations)
