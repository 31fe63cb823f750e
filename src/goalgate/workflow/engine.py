"""Moves a change through its net: fires every transition whose guard holds, and records each verdict."""

from collections import Counter
from collections.abc import Callable, Collection, Mapping, Sequence
from typing import Any, NamedTuple

from goalgate.change.change import Change, Outcome
from goalgate.config.net import Transition, Workflow
from goalgate.core.errors import CannotJudge
from goalgate.core.verdict import CANNOT_JUDGE, FATAL, PASS, RETRY
from goalgate.core.violation import Violation, errors, ordered
from goalgate.trace.replay import History
from goalgate.trace.store import Json, Record
from goalgate.workflow.conditions import reason_if_holds
from goalgate.workflow.fingerprints import APPROVAL, Fingerprints
from goalgate.workflow.guards import Guards, Outcomes, outcome_data
from goalgate.workflow.marking import INITIAL, Marking, fire, is_enabled, play


class FilesChanged(CannotJudge):
    """Files that a verdict read changed while it was being judged, so it was not recorded."""


class Run(NamedTuple):
    """How to advance."""

    to: str | None = None
    # Judge a blocked goal again though nothing that it reads has changed.
    again: bool = False
    approved: Collection[str] = ()
    # Takes a new snapshot, to see whether the files stood still; None where nothing else can write to them.
    snapshot: Callable[[], str] | None = None
    announce: Callable[[str], None] = lambda label: None
    # The prompt and output of the agent whose work on each goal is being judged.
    generated: Mapping[str, Json] = {}
    # Retries cost nothing, because `drive` counts its generations itself.
    is_free: bool = False


class Progress(NamedTuple):
    verdict: str
    violations: list[Violation]
    notes: list[str]
    held_back: Mapping[str, int]
    blocked: list[Transition]


class Engine:
    def __init__(self, workflow: Workflow, change: Change, history: History, run: Run, known: Outcomes) -> None:
        self.workflow, self.change, self.history, self.run = workflow, change, history, run
        self.fingerprints = Fingerprints(workflow, change)
        self._guards = Guards(workflow, change, history, self.fingerprints, known)
        self._uncommitted: list[Transition] = []
        self._trees = {change.tree}
        self._shown: list[Outcome] = []

    def advance(self) -> Progress:
        """Walk from the initial marking, so that every earlier goal is known to hold for the files as they are."""
        wanted = self.workflow.leading_to([self.run.to or self.workflow.root]) if self.run.to else None
        waiting = [group for group in self.workflow.alternatives().values() if wanted is None or group[0].id in wanted]
        marking = INITIAL
        blocked: list[Transition] = []
        while not self.history.escalation and (ready := [group for group in waiting if is_enabled(group[0], marking)]):
            # Steps that need no verdict go first, so that all the lanes of a fork are judged together.
            ready = [group for group in ready if not any(transition.is_guarded for transition in group)] or ready
            waiting = [group for group in waiting if group not in ready]
            chosen = [self._choose(group) for group in ready]
            passed = self._judge([pair for pair in chosen if not self._holds(pair[0])], marking)
            for transition, _ in chosen:
                if passed.get(transition, True):
                    marking = fire(self.workflow, transition, marking)
                else:
                    blocked.append(transition)
        self._commit()
        return self._progress(blocked)

    def _holds(self, transition: Transition) -> bool:
        firing = self.history.fired.get(transition.id)
        if firing and firing.body.get("evidence") and self.change.intent.red_on_base:
            # `--code-first` takes the red anew.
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

    def _judge(self, chosen: Sequence[tuple[Transition, str]], marking: Marking) -> dict[Transition, bool]:
        transitions = [transition for transition, _ in chosen]
        for transition in transitions:
            self._guards.recall(transition, failures_too=not self.run.again and transition.goal in self.history.retries)
        try:
            ran_tools = self._guards.run(transitions, self.run.announce, self._commit)
        except FilesChanged:
            raise
        except CannotJudge as error:
            self._record(transitions[0], CANNOT_JUDGE, marking, {}, {"error": str(error)})
            self._commit()
            raise
        passed = {transition: self._conclude(transition, reason, marking) for transition, reason in chosen}
        if ran_tools:
            self._commit()
        return passed

    def _conclude(self, transition: Transition, reason: str, marking: Marking) -> bool:
        prints = self.fingerprints.of_checks(transition)
        outcomes = {check: self._guards.known[fingerprint] for check, fingerprint in prints.items()}
        is_clean = not any(errors(outcome.violations) or outcome.fatal for outcome in outcomes.values())
        if is_clean and transition.approval and not self._is_approved(transition):
            outcomes[APPROVAL] = Outcome([self._missing_approval(transition)])
        self._shown += outcomes.values()
        violations = ordered(violation for outcome in outcomes.values() for violation in outcome.violations)
        goal, count = self.workflow.goals[transition.goal], len(errors(violations))
        fails_by_design = goal.terminal == "failure" and not count
        is_fatal = fails_by_design or any(outcome.fatal for outcome in outcomes.values())
        verdict = FATAL if is_fatal else RETRY if count else PASS
        body: dict[str, Any] = {"checks": prints, "errors": count, "cost": 0}
        if verdict == RETRY:
            last = self.history.last_retry(goal.name, generated_too=False)
            is_same_tree = last is not None and last.body["tree"] == self.change.tree
            if last and is_same_tree and last.body["checks"] == prints and last.body["errors"] == count:
                return False
            body["cost"] = int(
                bool(last and not is_same_tree and APPROVAL not in outcomes and count >= last.body["errors"])
            )
            body["cost"] *= not self.run.is_free
            verdict = FATAL if self.history.spent[goal.name] + body["cost"] >= goal.budget else RETRY
        elif verdict == PASS:
            evidence = {check: outcome.evidence for check, outcome in outcomes.items() if outcome.evidence is not None}
            body["evidence"] = list(evidence)
            self._trees.update(kept["tree"] for kept in evidence.values() if isinstance(kept, dict) and "tree" in kept)
        skips = [outcome.skipped for outcome in outcomes.values()]
        if (reason and not transition.is_guarded) or (skips and all(skips)):
            body["skipped"] = reason or skips[0]
        detail = {
            "violations": [violation._asdict() for violation in violations],
            "outcomes": {check: outcome_data(outcome) for check, outcome in outcomes.items()},
        }
        self._record(transition, verdict, marking, body, detail)
        return verdict == PASS

    def _is_approved(self, transition: Transition) -> bool:
        approval = self.history.approvals.get(transition.goal)
        is_current = approval is not None and approval.body["fingerprint"] == self.fingerprints.of_approval(transition)
        return is_current or transition.goal in self.run.approved

    def _missing_approval(self, transition: Transition) -> Violation:
        goal = transition.goal
        lapsed = "; the last one lapsed when what it approved changed" if goal in self.history.approvals else ""
        how = (
            f"pass `--approved {goal}`" if self.change.intent.in_ci else f'run `goalgate approve {goal} --reason "..."`'
        )
        steps = (f"Ask a person to review the change and {how}.",)
        message = f"{goal} needs a person's approval{lapsed}"
        return Violation(self.change.intent.spec, 1, 1, goal, message, steps, check=APPROVAL)

    def _record(self, transition: Transition, verdict: str, marking: Marking, body: Json, detail: Json) -> None:
        generated = self.run.generated.get(transition.goal) if transition.is_guarded else None
        fingerprint = self.fingerprints.of_transition(transition) if verdict != CANNOT_JUDGE else ""
        record_attempt(
            self.workflow,
            self.history,
            transition,
            marking,
            {
                **body,
                "verdict": verdict,
                "fingerprint": fingerprint,
                "tree": self.change.tree,
                "generated": bool(generated),
            },
            {**detail, **(generated or {})},
        )
        self._uncommitted.append(transition)

    def _commit(self) -> None:
        if not self._uncommitted:
            return
        if self.run.snapshot:
            edits = self.change.repository.edits(self.change.tree, self.run.snapshot(), renames=False)
            moved = [e.path for e in edits if any(self.fingerprints.is_read(t, e.path) for t in self._uncommitted)]
            if moved:
                advice = "if the tests write them, add them to .gitignore"
                raise FilesChanged(
                    f"these files kept changing while they were judged: {', '.join(moved[:5])}; {advice}"
                )
            if self._trees:
                self.change.repository.keep(*self._trees)
            self._trees = set()
        self.history.commit()
        self._uncommitted = []

    def _progress(self, blocked: list[Transition]) -> Progress:
        shown = list({id(outcome): outcome for outcome in self._shown}.values())
        verdict = FATAL if self.history.escalation else RETRY if blocked else PASS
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
        return Progress(verdict, violations, notes + sorted(skipped), dict(held_back), blocked)


def record_attempt(
    workflow: Workflow, history: History, transition: Transition, marking: Marking, body: Json, detail: Json
) -> Record:
    """Add a verdict to the trace, with the firings that it takes back: its alternatives', and all that fed on them."""
    rivals = {other.id for other in workflow.alternatives()[transition.inputs]}
    standing = history.fired.keys() - rivals | ({transition.id} if body["verdict"] == PASS else set())
    is_unchanged = body["verdict"] == CANNOT_JUDGE or (standing >= history.fired.keys())
    undone = (
        [] if is_unchanged else sorted(history.fired.keys() - {played.id for played in play(workflow, standing)[1]})
    )
    via = dict.fromkeys(feeder for place in transition.inputs for feeder in marking[place].via)
    previous = history.fired.get(transition.id) or history.arrival
    facts = {
        "transition": transition.id,
        "goal": transition.goal,
        "gates": transition.gates,
        "before": previous.body["tree"] if previous else body["tree"],
        "parents": [history.fired[feeder].id for feeder in via] or [history.records[0].id],
        "undone": undone,
        "recheck": transition.id in history.fired,
    }
    is_attempt = transition.is_guarded or body["verdict"] != PASS
    return history.add(
        "attempt" if is_attempt else "step", {"checks": {}, "errors": 0, "cost": 0, **facts, **body}, detail
    )
