"""Works out every fix in memory, one after another, until none is left; so a second run finds nothing to do."""

from collections.abc import Callable, Mapping, Sequence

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
from goalgate.source.semantics.inference import Scope
from goalgate.source.semantics.symbols import Class, resolve, resolve_import, types_in

TAKES_ADAPTER = "dependencies-mockable"
RETURNS_ADAPTER = "factories-return-interfaces"
IMPORTS_ADAPTER = "dependency-direction"
MISNAMED_FACTORY = "factory-names-match-purpose"
# Types come first: a factory's new name is taken from what it returns.
FIXABLE = (TAKES_ADAPTER, RETURNS_ADAPTER, IMPORTS_ADAPTER, MISNAMED_FACTORY)


class Plan:
    def __init__(
        self, open_project: Callable[[Mapping[str, bytes]], Project], is_wanted: Callable[[str], bool]
    ) -> None:
        self._open = open_project
        self._is_wanted = is_wanted
        self.files: dict[str, bytes] = {}
        # What each of those files held when it was read; None for a new one.
        self.originals: dict[str, bytes | None] = {}
        self.edits: list[Edit] = []
        # Why each violation that is left was not fixed, by its key.
        self.reasons: dict[tuple[str, str, str], str] = {}
        self.project = open_project({})
        self._checks = [*self.project.policy.checks_of([DEFAULT_GATE]), *FIXABLE, "acl-interfaces-exist", "parses"]
        self.findings = run_static(self.project, dict.fromkeys(self._checks))
        self._index = Index(self.project)
        self._fix_all()

    @property
    def remaining(self) -> list[Violation]:
        """The violations that are left for `fix`, in the order in which it tries them."""
        violations = self.findings.violations
        fixable = [found for found in violations if found.check in FIXABLE and self._is_wanted(found.path)]
        covered_paths = {violation.path for violation in fixable if violation.check == TAKES_ADAPTER}

        def is_for_fix(violation: Violation) -> bool:
            if violation.check != IMPORTS_ADAPTER:
                return True
            # An import counts only where it serves annotations that no other violation points at.
            return violation.path not in covered_paths and bool(self._annotations_using_import(violation))

        return sorted(filter(is_for_fix, fixable), key=lambda violation: FIXABLE.index(violation.check))

    def _fix_all(self) -> None:
        """One fix can clear the way for another that was declined, so those are tried again after any progress."""
        while True:
            edits_before = len(self.edits)
            self.reasons = {}
            while untried := [violation for violation in self.remaining if violation.key not in self.reasons]:
                try:
                    self._fix(untried[0])
                except Declined as reason:
                    self.reasons[untried[0].key] = str(reason)
            if len(self.edits) == edits_before:
                return

    def _fix(self, violation: Violation) -> None:
        edit = self._edit_for(violation)
        files = {**self.files, **edit.files}
        project = self._open({path: content for path, content in files.items() if path.endswith(".py")})
        findings = run_static(project, dict.fromkeys(self._checks))
        require_no_new_errors(self.findings.violations, findings.violations)
        require_no_new_cycle(self.project, project, edit.files)
        has_fewer = _count(findings.violations, violation.check) < _count(self.findings.violations, violation.check)
        # One import can serve several adapters, and goes with the last; each edit leaves fewer such annotations.
        if not has_fewer and violation.check != IMPORTS_ADAPTER:
            raise Declined("the automatic fix would leave the violation in place")
        self._remember_originals(edit)
        self.files = files
        self.edits.append(edit)
        self.project = project
        self.findings = findings
        self._index = Index(project)

    def _remember_originals(self, edit: Edit) -> None:
        for path in edit.files.keys() - self.originals.keys():
            if path in self.project.files:
                self.originals[path] = self.project.module(path).source
            else:
                self.originals[path] = edit.read.get(path)
        if self.project.changed_during_run:
            raise CannotJudge("a file changed while the fixes were worked out; nothing was written")

    def _edit_for(self, violation: Violation) -> Edit:
        if violation.check == MISNAMED_FACTORY:
            factory = resolve(self.project.module(violation.path), violation.symbol.rpartition(".")[0])
            if violation.severity != Severity.ERROR or not isinstance(factory, Class):
                raise Declined("it is not certain that the name is wrong")
            return rename(self._index, factory, self.files)
        flow = self._flow(violation)
        if len(flow.adapters) > 1 or ports_of(flow.adapters[0]):
            return retype(flow)
        require_extractable(flow)
        return extract([flow, *self._other_extractable_flows(violation, flow.adapters)])

    def _other_extractable_flows(self, violation: Violation, adapters: Sequence[Class]) -> list[Flow]:
        """The flows of the same adapter behind other violations, so that one Protocol serves them all."""
        flows = []
        for other in self.remaining:
            if other.check == MISNAMED_FACTORY or other == violation:
                continue
            try:
                flow = self._flow(other)
                if flow.adapters == adapters:
                    require_extractable(flow)
                    flows.append(flow)
            except Declined:
                continue
        return flows

    def _annotations_using_import(self, violation: Violation) -> dict[Class, list[Slot]]:
        """The annotations that name each adapter which an import statement brings in."""
        module = self.project.module(violation.path)
        symbols = [resolve_import(module, found) for found in module.imports if found.position[0] == violation.line]
        slots: dict[Class, list[Slot]] = {}
        for scope in self._index.scopes(module):
            for name in (*scope.annotations, "return"):
                slot = Slot(scope, name)
                for adapter in adapters_among(types_in(module, slot.annotation)):
                    if adapter in symbols or adapter.module in symbols:
                        slots.setdefault(adapter, []).append(slot)
        return slots

    def _flow(self, violation: Violation) -> Flow:
        if violation.check == IMPORTS_ADAPTER:
            adapter, slots = next(iter(self._annotations_using_import(violation).items()))
            return Flow(self._index, slots, [adapter])
        module = self.project.module(violation.path)
        for scope in self._index.scopes(module):
            for node, name, annotation in scope.signature():
                if not _points_at(violation, scope, name, getattr(node, "lineno", 0)):
                    continue
                adapters = adapters_among(scope.result_types() if name == "return" else types_in(module, annotation))
                if not adapters:
                    raise Declined("a library's client needs a port and an adapter designed for it")
                return Flow(self._index, [Slot(scope, name)], adapters)
        raise Declined("taking it as a parameter changes every caller")


def _points_at(violation: Violation, scope: Scope, name: str, line: int) -> bool:
    """Whether a violation is about this parameter, field or result."""
    if violation.line != line:
        return False
    if violation.check == RETURNS_ADAPTER:
        return name == "return" and violation.symbol == scope.name
    owner = scope.owner.name if scope.owner else ""
    return name != "return" and violation.symbol == f"{owner}.{name}"


def _count(violations: Sequence[Violation], check: str) -> int:
    return sum(violation.check == check for violation in violations)
