"""Moves a change through its net: fires every transition whose guard holds."""

from collections import Counter
from collections.abc import Callable, Collection, Mapping, Sequence
from typing import Any, NamedTuple

from goalgate.change.change import Change, Outcome
from goalgate.core.errors import CannotJudge
from goalgate.core.verdict import Verdict
from goalgate.core.violation import Violation, errors, ordered
from goalgate.net.marking import feeders, fire, initial, is_enabled
from goalgate.net.model import START, Transition, Workflow
from goalgate.trace.replay import History
from goalgate.trace.store import Json
from goalgate.workflow import budgets
from goalgate.workflow.conditions import reason_if_holds
from goalgate.workflow.fingerprints import APPROVAL, Fingerprints
from goalgate.workflow.guards import Guards, Outcomes, outcome_data
from goalgate.workflow.recording import Attempt, FilesChanged, Recorder


class Run(NamedTuple):
    """How to advance."""

    # The places to reach; none means the end of the net.
    to: Collection[str] = ()
    # Judge a blocked goal again though nothing that it reads has changed.
    again: bool = False
    approved: Collection[str] = ()
    # Takes a new snapshot, to see whether the files stood still; None where nothing else can write to them.
    snapshot: Callable[[], str] | None = None
    announce: Callable[[str], None] = lambda label: None
    # The prompt and output of the agent whose work is being judged, by transition id.
    generated: Mapping[str, Json] = {}
    # Retries cost nothing, because `drive` counts its generations itself.
    is_free: bool = False
    # Run the tests and tools again even where they passed.
    afresh: bool = False


class Progress(NamedTuple):
    verdict: Verdict
    violations: list[Violation]
    notes: Sequence[str] = ()
    held_back: Mapping[str, int] = {}
    blocked: Sequence[Attempt] = ()
    # The places that hold a token.
    reached: Collection[str] = ()


class Engine:
    def __init__(self, workflow: Workflow, change: Change, history: History, run: Run, known: Outcomes) -> None:
        self.workflow, self.change, self.history, self.run = workflow, change, history, run
        self.fingerprints = Fingerprints(workflow, change)
        self._guards = Guards(workflow, change, history, self.fingerprints, known)
        self._recorder = Recorder(workflow, change, history, self.fingerprints, run.snapshot, run.generated)
        self._alternatives = workflow.alternatives()
        self._marking = initial()
        self._blocked: list[Attempt] = []
        self._fixed = 0
        self._shown: list[Outcome] = []

    def advance(self) -> Progress:
        try:
            self._walk()
        except FilesChanged:
            raise
        except CannotJudge:
            self._settle()
            raise
        self._settle()
        return self._progress()

    def _walk(self) -> None:
        """From the initial marking, so that every earlier goal is known to hold for the files as they are."""
        wanted = self.workflow.leading_to(self.run.to) if self.run.to else None
        groups = [group for group in self._alternatives.values() if wanted is None or group[0].id in wanted]
        leaving = {place: number for number, group in enumerate(groups) for place in group[0].inputs}
        ready = {leaving[START]} if START in leaving else set()
        while ready and not self.history.escalation:
            # Steps that need no verdict go first, so that all the lanes of a fork are judged together.
            now = {number for number in ready if not any(step.is_guarded for step in groups[number])} or ready
            fed = set()
            for transition in self._judge([self._choose(groups[number]) for number in sorted(now)]):
                fire(self.workflow, transition, self._marking)
                fed.update([leaving[place] for place in transition.outputs if place in leaving])
            ready = ready - now | {number for number in fed if is_enabled(groups[number][0], self._marking)}

    def _holds(self, transition: Transition) -> bool:
        firing = self.history.fired.get(transition.id)
        if firing and firing.body.get("evidence") and self.change.intent.red_on_base:
            # `--code-first` takes the red anew.
            return False
        if self.run.afresh and any(map(self._guards.is_built_in_tool, self.fingerprints.of_checks(transition))):
            return False
        return firing is not None and firing.body["fingerprint"] == self.fingerprints.of_transition(transition)

    def _choose(self, group: list[Transition]) -> tuple[Transition, str]:
        """The first alternative whose condition holds, and the reason that it does."""
        if standing := next(filter(self._holds, group), None):
            return standing, ""
        for transition in group[:-1]:
            if transition.when and (reason := reason_if_holds(transition.when, self.change)):
                return transition, reason
        return group[-1], ""

    def _judge(self, chosen: Sequence[tuple[Transition, str]]) -> list[Transition]:
        """Those that may fire."""
        reasons = {transition: reason for transition, reason in chosen if not self._holds(transition)}
        for transition in reasons:
            failures_too = not self.run.again and transition.goal in self.history.retries
            self._guards.recall(transition, failures_too, self.run.afresh)
        try:
            ran_tools = self._guards.run(list(reasons), self.run.announce, self._recorder.commit)
        except FilesChanged:
            raise
        except CannotJudge as error:
            culprit = min(reasons, key=self._guards.knows)
            self._recorder.add(self._attempt(culprit, {"verdict": Verdict.CANNOT_JUDGE}, {"error": str(error)}))
            raise
        passed = [step for step, _ in chosen if step not in reasons or self._conclude(step, reasons[step])]
        if ran_tools:
            self._recorder.commit()
        return passed

    def _conclude(self, transition: Transition, reason: str) -> bool:
        prints = self.fingerprints.of_checks(transition)
        outcomes = {check: self._guards.known[fingerprint] for check, fingerprint in prints.items()}
        is_clean = not any(errors(outcome.violations) or outcome.fatal for outcome in outcomes.values())
        if is_waiting := is_clean and transition.approval and not self._is_approved(transition):
            outcomes[APPROVAL] = Outcome([self._missing_approval(transition)])
        self._shown += outcomes.values()
        violations = ordered(violation for outcome in outcomes.values() for violation in outcome.violations)
        count = len(errors(violations))
        fails_by_design = self.workflow.goals[transition.goal].terminal == "failure" and not count
        is_fatal = fails_by_design or any(outcome.fatal for outcome in outcomes.values())
        verdict = Verdict.FATAL if is_fatal else Verdict.RETRY if count else Verdict.PASS
        body: dict[str, Any] = {"verdict": verdict, "checks": prints, "errors": count, "waiting": is_waiting}
        if verdict == Verdict.PASS:
            evidence = {check: outcome.evidence for check, outcome in outcomes.items() if outcome.evidence is not None}
            body["evidence"] = list(evidence)
            self._recorder.trees |= {e["tree"] for e in evidence.values() if isinstance(e, dict) and "tree" in e}
        skips = [outcome.skipped for outcome in outcomes.values()]
        if (reason and not transition.is_guarded) or (skips and all(skips) and not transition.approval):
            body["skipped"] = reason or skips[0]
        detail = {
            "violations": [violation._asdict() for violation in violations],
            "outcomes": {check: outcome_data(outcome) for check, outcome in outcomes.items()},
        }
        attempt = self._attempt(transition, body, detail)
        self._fixed += budgets.errors_fixed(self.history, attempt) if transition.is_guarded else 0
        if verdict == Verdict.RETRY:
            self._blocked.append(attempt)
        else:
            self._recorder.add(attempt)
        return verdict == Verdict.PASS

    def _attempt(self, transition: Transition, body: dict[str, Any], detail: Json) -> Attempt:
        rivals = self._alternatives[transition.inputs]
        return Attempt(transition, rivals, feeders(transition, self._marking), body, detail)

    def _settle(self) -> None:
        """Retries are recorded last, since what one costs depends on how the other goals fared."""
        history, tree = self.history, self.change.tree
        for attempt in self._blocked:
            if not budgets.is_repeat(history, attempt, tree):
                goal = self.workflow.goals[attempt.transition.goal]
                cost = 0 if self.run.is_free else budgets.cost(history, attempt, tree, self._fixed)
                verdict = Verdict.FATAL if cost and history.spent[goal.name] + cost >= goal.budget else Verdict.RETRY
                self._recorder.add(attempt._replace(body={**attempt.body, "cost": cost, "verdict": verdict}))
        self._recorder.commit()
        if self._guards.has_run_tools and self.run.snapshot:
            from goalgate.workflow.local_stamps import overlook_what_guards_wrote

            overlook_what_guards_wrote(self.change)

    def _is_approved(self, transition: Transition) -> bool:
        approval = self.history.approvals.get(transition.goal)
        is_current = approval is not None and approval.body["fingerprint"] == self.fingerprints.of_approval(transition)
        return is_current or transition.goal in self.run.approved

    def _missing_approval(self, transition: Transition) -> Violation:
        import shlex

        goal = transition.goal
        lapsed = "; the last one lapsed when what it approved changed" if goal in self.history.approvals else ""
        name = shlex.quote(goal)
        how = (
            f"pass `--approved {name}`" if self.change.intent.in_ci else f'run `goalgate approve {name} --reason "..."`'
        )
        steps = (f"Ask a person to review the change and {how}.",)
        message = f"{goal} needs a person's approval{lapsed}"
        return Violation(self.change.intent.spec, 1, 1, goal, message, steps, check=APPROVAL)

    def _progress(self) -> Progress:
        shown = list({id(outcome): outcome for outcome in self._shown}.values())
        verdict = Verdict.FATAL if self.history.escalation else Verdict.RETRY if self._blocked else Verdict.PASS
        notes = list(dict.fromkeys(note for outcome in shown for note in outcome.notes))
        skipped = {
            f"{check} is not applicable: {outcome.skipped}"
            for transition in self.workflow.transitions
            if (record := self.history.fired.get(transition.id)) and record.body["tree"] == self.change.tree
            for check, fingerprint in record.body["checks"].items()
            if (outcome := self._guards.known.get(fingerprint)) and outcome.skipped
        }
        held_back = sum((Counter(outcome.held_back) for outcome in shown), Counter[str]())
        violations = ordered(violation for outcome in shown for violation in outcome.violations)
        return Progress(
            verdict, violations, notes + sorted(skipped), dict(held_back), self._blocked, list(self._marking)
        )
