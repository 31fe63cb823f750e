"""The status of a change: its goal tree, and the next thing to do."""

from collections import Counter
from collections.abc import Mapping, Sequence
from enum import StrEnum
from shlex import quote

from goalgate.core.names import counted
from goalgate.core.verdict import GoalView, Report, Verdict
from goalgate.core.violation import Key, Violation, errors
from goalgate.net.marking import frontier, open_places, play, states_of
from goalgate.net.model import Goal, Transition, Workflow
from goalgate.trace.records import Attempt
from goalgate.trace.replay import History

_MOST_STEPS = 6
_MOST_ATTEMPTS_LISTED = 10
_MOST_ERRORS_LISTED = 3


class GoalStatus(StrEnum):
    MET = "met"
    ACTIVE = "active"
    # It was met, but something that its checks read has changed since.
    STALE = "stale"
    NOT_APPLICABLE = "not applicable"
    FAILED = "failed"
    PENDING = "pending"


def status_of(
    workflow: Workflow, history: History, stale: Mapping[str, str] = {}, broken: Mapping[str, str] = {}
) -> Report:
    """`stale` and `broken` say, by transition id, why a pass may no longer hold, and why it does not."""
    fired = history.fired.keys() - broken.keys()
    marking, played = play(workflow, fired)
    active = frontier(workflow, fired, history.blocked)
    tree = _GoalTree(workflow, history, played, active, {**stale, **broken})
    report = Report(Verdict.PASS, state=states_of(marking), goals=tree.view_of(workflow.goals[workflow.root]))
    if history.escalation:
        return _escalated(workflow, history, history.escalation.goal, report)
    if stale or broken:
        return report._replace(next_step="Run `goalgate advance` to judge the stale goals again.")
    if workflow.root in marking:
        return report._replace(next_step=f"{workflow.root} is met. Commit, and let `goalgate ci` confirm it.")
    steps = list(dict.fromkeys(_next_step(workflow.goals[transition.goal], history) for transition in active))
    if len(steps) > _MOST_STEPS:
        steps = [*steps[:_MOST_STEPS], f"Do likewise for {counted(len(steps) - _MOST_STEPS, 'more goal')}."]
    steps.append("Then run `goalgate advance`." if steps else "Run `goalgate advance`.")
    return report._replace(next_step=" ".join(steps))


def _next_step(goal: Goal, history: History) -> str:
    if goal.terminal == "failure":
        return f"Undo what leads to {goal.aim}."
    if _awaits_approval(goal, history):
        return f'Ask a person to review the change and run `goalgate approve {quote(goal.name)} --reason "..."`.'
    retries = history.retries.get(goal.name)
    if retries and retries[0].recheck:
        return f"{goal.name} was met, and has stopped holding: fix what `goalgate log {retries[-1].id}` shows."
    return f"Reach {goal.aim}."


def _awaits_approval(goal: Goal, history: History) -> bool:
    last = history.last_retry(goal.name)
    if last is None or not last.waiting:
        return False
    approval = history.approvals.get(goal.name)
    return approval is None or approval.id < last.id


def _escalated(workflow: Workflow, history: History, goal: str, report: Report) -> Report:
    tries = history.retries[goal]
    is_spent = goal in workflow.goals and history.spent[goal] >= workflow.goals[goal].budget
    cause = "its retry budget is spent" if is_spent else "the verdict was fatal"
    notes = [f"A person must step in at {goal}: {cause}, after {counted(len(tries), 'attempt')}."]
    notes += [_note_on_attempt(attempt, history) for attempt in tries[-_MOST_ATTEMPTS_LISTED:]]
    notes += _notes_on_commonest_errors(tries, history)
    return report._replace(
        verdict=Verdict.FATAL,
        violations=history.detail(tries[-1]).violations,
        notes=notes,
        state=[workflow.failure_state(goal)],
        next_step='A person fixes the cause, then runs `goalgate resume --reason "..."`.',
    )


def _note_on_attempt(attempt: Attempt, history: History) -> str:
    checks = sorted({violation.check for violation in errors(history.detail(attempt).violations)})
    result = f"{counted(attempt.errors, 'error')} ({', '.join(checks)})" if checks else "the workflow leads here"
    if attempt.skipped:
        result += f", since {attempt.skipped}"
    if attempt.generated and attempt.before == attempt.tree:
        result += ", changing no file"
    return f"tried: {result}; see `goalgate log {attempt.id}`"


def _notes_on_commonest_errors(tries: Sequence[Attempt], history: History) -> list[str]:
    latest: dict[Key, Violation] = {}
    attempts_with: Counter[Key] = Counter()
    for attempt in tries:
        by_key = {violation.key: violation for violation in errors(history.detail(attempt).violations)}
        latest.update(by_key)
        attempts_with.update(by_key.keys())
    notes = []
    for key, times in attempts_with.most_common(_MOST_ERRORS_LISTED):
        violation = latest[key]
        headline = violation.message.splitlines()[0]
        notes.append(f"kept failing, {times} of {len(tries)} times: {violation.check} in {violation.path}: {headline}")
    return notes


class _GoalTree:
    def __init__(
        self,
        workflow: Workflow,
        history: History,
        played: list[Transition],
        active: list[Transition],
        stale: Mapping[str, str],
    ) -> None:
        self.workflow, self.history = workflow, history
        self.met: dict[str, Attempt] = {}
        for transition in played:
            self.met.update(dict.fromkeys(transition.outputs, history.fired[transition.id]))
        self.active = {transition.goal for transition in active}
        self.stale = {step.goal: stale[step.id] for step in workflow.transitions if step.id in stale}
        self.gates = {step.goal: ", ".join(step.gates) for step in workflow.transitions if step.gates}
        self.failed = history.escalation.goal if history.escalation else None
        self.reachable = open_places(workflow, {step.id for step in played})

    def view_of(self, goal: Goal, parent_skipped: str = "") -> GoalView:
        skipped = parent_skipped or self._why_skipped(goal)
        inner = [self.workflow.goals[name] for name in goal.children]
        children = [self.view_of(child, skipped) for child in inner if child.terminal != "failure"]
        view = GoalView(goal.name, GoalStatus.PENDING, gate=self.gates.get(goal.name, ""), children=children)
        return self._with_status(view, goal, skipped)

    def _why_skipped(self, goal: Goal) -> str:
        if goal.name in self.met:
            return self.met[goal.name].skipped
        if goal.name not in self.reachable:
            return "another branch was taken"
        return ""

    def _with_status(self, view: GoalView, goal: Goal, skipped: str) -> GoalView:
        below = {child.status for child in view.children}
        if self.failed in (goal.name, *goal.children) or GoalStatus.FAILED in below:
            return view._replace(status=GoalStatus.FAILED)
        if goal.name in self.stale or GoalStatus.STALE in below:
            return view._replace(status=GoalStatus.STALE, detail=self.stale.get(goal.name, ""))
        if skipped:
            return view._replace(status=GoalStatus.NOT_APPLICABLE, detail=skipped)
        if goal.name in self.met:
            return view._replace(status=GoalStatus.MET)
        if goal.name in self.active:
            left = max(goal.budget - self.history.spent[goal.name], 1)
            return view._replace(status=GoalStatus.ACTIVE, detail=self._what_blocks(goal), attempts_left=left)
        if GoalStatus.ACTIVE in below:
            return view._replace(status=GoalStatus.ACTIVE)
        return view

    def _what_blocks(self, goal: Goal) -> str:
        last = self.history.last_retry(goal.name)
        if last is None:
            return ""
        if not last.waiting:
            return f"blocked by {counted(last.errors, 'error')}"
        return "waiting for approval" if _awaits_approval(goal, self.history) else "approved"
