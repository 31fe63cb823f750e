"""What each verdict read, so that it is judged again only when that changes."""

from collections.abc import Callable, Iterable
from functools import cached_property

from goalgate import __version__
from goalgate.change.change import Change, is_prose, is_spec
from goalgate.checks.check import Input, Runs, Scope, Traits
from goalgate.checks.registry import traits_of
from goalgate.core.digests import lasting_digest
from goalgate.core.names import matches_path
from goalgate.net.model import KIND_CONDITIONS, Transition, Workflow
from goalgate.runners.git.snapshots import Edit

Reads = Callable[[str], bool]

_KINDS: dict[Input, Reads] = {
    Input.SPEC: is_spec,
    Input.DOCS: lambda path: is_prose(path) and not is_spec(path),
    Input.CODE: lambda path: not is_prose(path),
    # The layout depends on these files too.
    Input.PYTHON: lambda path: path.endswith((".py", ".pyi", ".gitignore", "pyproject.toml", "setup.cfg")),
}
COMMAND, APPROVAL = "command", "approval"


class Fingerprints:
    """The files are the base plus the change's edits, so the edits that a check reads stand for all of its input."""

    def __init__(self, workflow: Workflow, change: Change) -> None:
        self._workflow, self._change, self._policy = workflow, change, change.policy
        self._alternatives = workflow.alternatives()
        self._by_transition: dict[Transition, dict[str, str]] = {}

    @cached_property
    def _common(self) -> str:
        workflow = self._workflow.spec, self._workflow.new_behaviour
        return lasting_digest(__version__, self._change.base, self._policy._replace(lines={}), workflow)

    @cached_property
    def _environment(self) -> object:
        from goalgate.runners.tools.environment import environment_stamp

        return environment_stamp(self._change.home, self._policy)

    def _outside_inputs(self, patterns: Iterable[str] = ()) -> object:
        """What a tool can read besides the project's snapshot. `patterns` narrow that, as a rule's `reads` do."""
        from goalgate.workflow.local_stamps import labels_of

        labels = labels_of(self._change)
        if not patterns:
            return self._environment, labels, self._change.outer_edits
        # A pattern may name a file inside an ignored folder.
        named = [pattern.strip("/") for pattern in patterns]
        is_read = _any([_matching(patterns), lambda path: any(name.startswith(path) for name in named)])
        return self._environment, {path: label for path, label in labels.items() if is_read(path)}

    def _fingerprint(self, reads: Reads, *others: object) -> str:
        return lasting_digest(self._common, self._edits(reads), others)

    def _edits(self, reads: Reads) -> list[Edit]:
        return [edit for edit in self._change.edits if _reads_either_side(reads, edit)]

    def traits(self, check: str) -> Traits:
        if check == COMMAND:
            return Traits(Scope.CHANGE, reads=(), runs=Runs.TOOLS)
        return traits_of(check, self._policy, self._change.store)

    def reads(self, check: str) -> Reads:
        traits = self.traits(check)
        if traits.runs == Runs.TESTS:
            from goalgate.change.diff.docs_in_use import may_affect_tests

            reads_spec = Input.SPEC in traits.reads
            return lambda path: may_affect_tests(self._change, path) or (reads_spec and is_spec(path))
        if kinds := traits.reads:
            return lambda path: any(_KINDS[kind](path) for kind in kinds)
        return _matching(self._policy.rules[check].get("reads", ()))

    def of_checks(self, transition: Transition) -> dict[str, str]:
        if transition not in self._by_transition:
            self._by_transition[transition] = self._of_checks(transition)
        return self._by_transition[transition]

    def _of_checks(self, transition: Transition) -> dict[str, str]:
        overrides = self._workflow.goals[transition.goal].checks
        found = {}
        for check in self._policy.checks_of(transition.gates):
            traits, options = self.traits(check), self._policy.options_for(check, overrides)
            if traits.runs_tools:
                outside = self._outside_inputs(options.get("reads", ()))
            elif traits.guards_policy:
                outside = self._change.outer_edits
            else:
                outside = None
            found[check] = self._fingerprint(self.reads(check), check, options, outside)
        if transition.command:
            outside = self._outside_inputs(transition.reads)
            found[COMMAND] = self._fingerprint(_matching(transition.reads), transition.id, transition.command, outside)
        return found

    def of_approval(self, transition: Transition) -> str:
        """What a person approves: the named paths, else what the goal's checks read, else everything."""
        return lasting_digest(self._edits(self._approval_reads(transition)))

    def _approval_reads(self, transition: Transition) -> Reads:
        # A person approves a goal, so the answer is the same for every transition into it.
        checks_by_transition = [self._policy.checks_of(gates) for gates in self._approved_gates[transition.goal]]
        if transition.reads or not all(checks_by_transition):
            return _matching(transition.reads)
        return _any([self.reads(check) for checks in checks_by_transition for check in checks])

    @cached_property
    def _approved_gates(self) -> dict[str, list[tuple[str, ...]]]:
        found: dict[str, list[tuple[str, ...]]] = {}
        for transition in self._workflow.transitions:
            if transition.approval:
                found.setdefault(transition.goal, []).append(transition.gates)
        return found

    def of_transition(self, transition: Transition) -> str:
        group = self._alternatives[transition.inputs]
        choice = None
        if len(group) > 1:
            choice = self._fingerprint(self._condition_reads(group), [other.id for other in group])
        approval = self.of_approval(transition) if transition.approval else False
        return lasting_digest(self.of_checks(transition), choice, approval)

    def _condition_reads(self, group: Iterable[Transition]) -> Reads:
        conditions = [transition.when for transition in group if transition.when]
        kinds = {"nothing-to-wire": _KINDS[Input.PYTHON]}
        kinds |= dict.fromkeys(KIND_CONDITIONS, _any([_KINDS[Input.CODE], _KINDS[Input.SPEC]]))
        return _any([kinds.get(when.kind) or _matching(when.paths) for when in conditions])

    def is_read(self, transition: Transition, path: str) -> bool:
        readers = [self.reads(check) for check in self._policy.checks_of(transition.gates)]
        if transition.command:
            readers.append(_matching(transition.reads))
        if transition.approval:
            readers.append(self._approval_reads(transition))
        readers.append(self._condition_reads(self._alternatives[transition.inputs]))
        return any(reads(path) for reads in readers)


def _reads_either_side(reads: Reads, edit: Edit) -> bool:
    return any(reads(path) for path in (edit.old_path, edit.new_path) if path)


def _matching(patterns: Iterable[str]) -> Reads:
    return lambda path: not patterns or matches_path(path, patterns)


def _any(readers: list[Reads]) -> Reads:
    return lambda path: any(reads(path) for reads in readers)
