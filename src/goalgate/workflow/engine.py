"""Moves a change through its net: fires every transition whose guard holds."""

from collections import Counter
from collections.abc import Callable, Collection, Mapping, Sequence
from typing import NamedTuple

from goalgate.change.change import Change, Outcome
from goalgate.core.errors import CannotJudge
from goalgate.core.verdict import Verdict
from goalgate.core.violation import Violation, errors, ordered
from goalgate.net.marking import feeders, fire, initial, is_enabled
from goalgate.net.model import START, Transition, Workflow
from goalgate.trace.records import Detail, Generation
from goalgate.trace.replay import History
from goalgate.workflow import budgets
from goalgate.workflow.conditions import note_on_kind, reason_if_holds
from goalgate.workflow.fingerprints import APPROVAL, Fingerprints
from goalgate.workflow.guards import Guards, Outcomes, has_failed
from goalgate.workflow.recording import FilesChanged, Judgement, Recorder


class Run(NamedTuple):
    """How to advance."""

    # The places to reach; none means the end of the net.
    to: Collection[str] = ()
    # Judge a blocked goal again though nothing that it reads has changed.
    again: bool = False
    approved: Collection[str] = ()
    # Takes a new snapshot, to see whether the files changed meanwhile; None where nothing else can write to them.
    snapshot: Callable[[], str] | None = None
    announce: Callable[[str], None] = lambda label: None
    # The prompt and output of the agent whose work is being judged, by transition id.
    generated: Mapping[str, Generation] = {}
    # Retries cost nothing, because `drive` counts its generations itself.
    is_free: bool = False
    # Run the tests and tools again even where they passed.
    rerun_tools: bool = False


class Progress(NamedTuple):
    verdict: Verdict
    violations: list[Violation]
    notes: Sequence[str] = ()
    held_back: Mapping[str, int] = {}
    blocked: Sequence[Judgement] = ()
    # The places that hold a token.
    reached: Collection[str] = ()


class _Choice(NamedTuple):
    transition: Transition
    # Why its condition holds, if it was chosen for that.
    reason: str = ""


class Engine:
    def __init__(self, workflow: Workflow, change: Change, history: History, run: Run, known: Outcomes) -> None:
        self.workflow, self.change, self.history, self.run = workflow, change, history, run
        self.fingerprints = Fingerprints(workflow, change)
        self._guards = Guards(workflow, change, history, self.fingerprints, known)
        self._recorder = Recorder(workflow, change, history, self.fingerprints, run.snapshot, run.generated)
        self._alternatives = workflow.alternatives()
        self._marking = initial()
        self._blocked: list[Judgement] = []
        self._errors_fixed = 0
        self._shown: list[Outcome] = []

    def advance(self) -> Progress:
        try:
            self._walk()
        except FilesChanged:
            raise
        except CannotJudge:
            self._record_retries()
            raise
        self._record_retries()
        return self._progress()

    def _walk(self) -> None:
        """From the initial marking, so that every earlier goal is known to hold for the files as they are."""
        groups = self._groups_to_walk()
        # Groups go by their position, which is the order in which they are judged.
        group_after = {}
        for number, group in enumerate(groups):
            group_after.update(dict.fromkeys(group[0].inputs, number))
        ready = {group_after[START]} if START in group_after else set()
        while ready and not self.history.escalation:
            # Steps that need no verdict go first, so that all the lanes of a fork are judged together.
            batch = {number for number in ready if not _needs_verdict(groups[number])} or ready
            reached = self._fire_those_that_pass([groups[number] for number in sorted(batch)])
            following = {group_after[place] for place in reached if place in group_after}
            enabled = {number for number in following if is_enabled(groups[number][0], self._marking)}
            ready = (ready - batch) | enabled

    def _groups_to_walk(self) -> list[list[Transition]]:
        """The groups of alternatives that lie on the way to where this run should end."""
        groups = list(self._alternatives.values())
        if not self.run.to:
            return groups
        wanted = self.workflow.leading_to(self.run.to)
        return [group for group in groups if group[0].id in wanted]

    def _fire_those_that_pass(self, groups: Sequence[list[Transition]]) -> list[str]:
        """Judge one alternative of each group, and return the places that were reached."""
        reached: list[str] = []
        for transition in self._judge([self._choose(group) for group in groups]):
            fire(self.workflow, transition, self._marking)
            reached += transition.outputs
        return reached

    def _still_holds(self, transition: Transition) -> bool:
        """Whether it passed before, and need not be judged again."""
        passed = self.history.fired.get(transition.id)
        if passed is None:
            return False
        if passed.evidence and self.change.intent.must_fail_on_base:
            # `--code-first` checks again that the new tests fail, this time on the base's code.
            return False
        if self.run.rerun_tools and any(map(self._guards.is_built_in_tool, self.fingerprints.of_checks(transition))):
            return False
        return passed.fingerprint == self.fingerprints.of_transition(transition)

    def _choose(self, group: list[Transition]) -> _Choice:
        """The alternative that still holds, else the first whose condition holds, else the default."""
        for transition in group:
            if self._still_holds(transition):
                return _Choice(transition)
        *conditional, default = group
        for transition in conditional:
            if transition.when and (reason := reason_if_holds(transition.when, self.change)):
                return _Choice(transition, reason)
        return _Choice(default)

    def _judge(self, choices: Sequence[_Choice]) -> list[Transition]:
        """Those that may fire."""
        to_judge = [choice.transition for choice in choices if not self._still_holds(choice.transition)]
        ran_tools = self._run_guards(to_judge)
        passed = []
        for transition, reason in choices:
            if transition not in to_judge or self._conclude(transition, reason) == Verdict.PASS:
                passed.append(transition)
        if ran_tools:
            self._recorder.commit()
        return passed

    def _run_guards(self, transitions: Sequence[Transition]) -> bool:
        """Get the outcome of each of their checks, and say whether that started any tool."""
        for transition in transitions:
            failures_too = not self.run.again and transition.goal in self.history.retries
            self._guards.recall(transition, failures_too, self.run.rerun_tools)
        try:
            return self._guards.run(transitions, self.run.announce, self._recorder.commit)
        except FilesChanged:
            raise
        except CannotJudge as error:
            unfinished = next((step for step in transitions if not self._guards.knows(step)), transitions[0])
            self._recorder.add(self._judgement(unfinished, Verdict.CANNOT_JUDGE, Detail(error=str(error))))
            raise

    def _conclude(self, transition: Transition, reason: str) -> Verdict:
        """Turn the outcomes of a transition's checks into its verdict, and record that unless it is a retry."""
        checks = self.fingerprints.of_checks(transition)
        outcomes = {check: self._guards.known[fingerprint] for check, fingerprint in checks.items()}
        is_waiting = self._lacks_only_approval(transition, outcomes.values())
        if is_waiting:
            outcomes[APPROVAL] = Outcome([self._missing_approval(transition)])
        self._shown += outcomes.values()
        violations = _violations_in(outcomes.values())
        error_count = len(errors(violations))
        verdict = self._verdict(transition, outcomes.values(), error_count)
        judgement = self._judgement(transition, verdict, Detail(violations, outcomes))._replace(
            checks=checks,
            errors=error_count,
            waiting=is_waiting,
            skipped=_why_not_applicable(transition, reason, outcomes.values()),
        )
        if verdict == Verdict.PASS:
            judgement = judgement._replace(evidence=self._keep_evidence(outcomes))
        if transition.is_guarded:
            self._errors_fixed += budgets.errors_fixed(self.history, judgement)
        if verdict == Verdict.RETRY:
            self._blocked.append(judgement)
        else:
            self._recorder.add(judgement)
        return verdict

    def _verdict(self, transition: Transition, outcomes: Collection[Outcome], error_count: int) -> Verdict:
        if any(outcome.fatal for outcome in outcomes):
            return Verdict.FATAL
        if error_count:
            return Verdict.RETRY
        if self.workflow.goals[transition.goal].terminal == "failure":
            return Verdict.FATAL
        return Verdict.PASS

    def _keep_evidence(self, outcomes: Mapping[str, Outcome]) -> list[str]:
        """Protect the snapshots that any evidence names, and return the checks that have some."""
        checks = []
        for check, outcome in outcomes.items():
            if outcome.evidence is not None:
                checks.append(check)
            if isinstance(outcome.evidence, dict) and "tree" in outcome.evidence:
                self._recorder.keep_tree(outcome.evidence["tree"])
        return checks

    def _judgement(self, transition: Transition, verdict: Verdict, detail: Detail) -> Judgement:
        alternatives = self._alternatives[transition.inputs]
        return Judgement(transition, alternatives, feeders(transition, self._marking), verdict, detail)

    def _record_retries(self) -> None:
        """Retries are recorded last, since what one costs depends on how the other goals fared."""
        for judgement in self._blocked:
            if not budgets.is_repeat(self.history, judgement, self.change.tree):
                self._recorder.add(self._charged(judgement))
        self._recorder.commit()
        if self._guards.has_run_tools and self.run.snapshot:
            from goalgate.workflow.local_stamps import overlook_what_guards_wrote

            overlook_what_guards_wrote(self.change)

    def _charged(self, retry: Judgement) -> Judgement:
        """The retry with its cost, and fatal if that uses up the goal's budget."""
        if self.run.is_free:
            return retry
        goal = self.workflow.goals[retry.transition.goal]
        cost = budgets.cost(self.history, retry, self.change.tree, self._errors_fixed)
        if cost and self.history.spent[goal.name] + cost >= goal.budget:
            return retry._replace(cost=cost, verdict=Verdict.FATAL)
        return retry._replace(cost=cost)

    def _lacks_only_approval(self, transition: Transition, outcomes: Collection[Outcome]) -> bool:
        if not transition.approval or any(map(has_failed, outcomes)):
            return False
        approval = self.history.approvals.get(transition.goal)
        is_current = approval is not None and approval.fingerprint == self.fingerprints.of_approval(transition)
        return not is_current and transition.goal not in self.run.approved

    def _missing_approval(self, transition: Transition) -> Violation:
        import shlex

        goal = transition.goal
        message = f"{goal} needs a person's approval"
        if goal in self.history.approvals:
            message += "; the last one lapsed when what it approved changed"
        if self.change.intent.in_ci:
            how = f"pass `--approved {shlex.quote(goal)}`"
        else:
            how = f'run `goalgate approve {shlex.quote(goal)} --reason "..."`'
        steps = (f"Ask a person to review the change and {how}.",)
        return Violation(self.change.intent.spec, 1, 1, goal, message, steps, check=APPROVAL)

    def _progress(self) -> Progress:
        # Goals that share a check share its outcome, which must be counted once.
        shown = {id(outcome): outcome for outcome in self._shown}.values()
        notes: list[str] = []
        held_back: Counter[str] = Counter()
        for outcome in shown:
            notes += outcome.notes
            held_back += Counter(outcome.held_back)
        if self.history.escalation:
            verdict = Verdict.FATAL
        elif self._blocked:
            verdict = Verdict.RETRY
        else:
            verdict = Verdict.PASS
        return Progress(
            verdict,
            _violations_in(shown),
            notes=[*self._note_on_kind(), *dict.fromkeys(notes), *self._notes_on_skipped_checks()],
            held_back=dict(held_back),
            blocked=self._blocked,
            reached=list(self._marking),
        )

    def _note_on_kind(self) -> list[str]:
        return note_on_kind(self.workflow, self.change, may_run_tests=self.change.intent.in_ci)

    def _notes_on_skipped_checks(self) -> list[str]:
        notes = set()
        for transition in self.workflow.transitions:
            passed = self.history.fired.get(transition.id)
            if passed is None or passed.tree != self.change.tree:
                continue
            for check, fingerprint in passed.checks.items():
                outcome = self._guards.known.get(fingerprint)
                if outcome and outcome.skipped:
                    notes.add(f"{check} is not applicable: {outcome.skipped}")
        return sorted(notes)


def _needs_verdict(group: Sequence[Transition]) -> bool:
    return any(transition.is_guarded for transition in group)


def _violations_in(outcomes: Collection[Outcome]) -> list[Violation]:
    return ordered(violation for outcome in outcomes for violation in outcome.violations)


def _why_not_applicable(transition: Transition, reason: str, outcomes: Collection[Outcome]) -> str:
    """Empty if the goal applies. `reason` is why the transition's condition holds."""
    if reason and not transition.is_guarded:
        return reason
    skips = [outcome.skipped for outcome in outcomes]
    if skips and all(skips) and not transition.approval:
        return reason or skips[0]
    return ""
