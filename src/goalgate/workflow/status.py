"""Where a change stands: its goal tree, and the next thing to do."""

from collections import Counter
from collections.abc import Mapping
from shlex import quote

from goalgate.core.names import counted
from goalgate.core.verdict import GoalView, Report, Verdict
from goalgate.core.violation import Severity
from goalgate.net.marking import frontier, open_places, play, states_of
from goalgate.net.model import Goal, Transition, Workflow
from goalgate.trace.replay import History
from goalgate.workflow.guards import violation_from

MET, ACTIVE, STALE, NOT_APPLICABLE, FAILED, PENDING = "met", "active", "stale", "not applicable", "failed", "pending"
_MOST_STEPS = 6


def standing(
    workflow: Workflow, history: History, stale: Mapping[str, str] = {}, broken: Mapping[str, str] = {}
) -> Report:
    """`stale` and `broken` say, by transition id, why a firing may no longer hold, and why it does not."""
    fired = history.fired.keys() - broken.keys()
    marking, played = play(workflow, fired)
    active = frontier(workflow, fired, history.blocked)
    views = _Views(workflow, history, played, active, {**stale, **broken})
    report = Report(Verdict.PASS, state=states_of(marking), goals=views.of(workflow.goals[workflow.root]))
    if history.escalation:
        return _escalated(workflow, history, report)
    if stale or broken:
        return report._replace(next_step="Run `goalgate advance` to judge the stale goals again.")
    if workflow.root in marking:
        return report._replace(next_step=f"{workflow.root} is met. Commit, and let `goalgate ci` confirm it.")
    steps = list(dict.fromkeys(_step(workflow.goals[transition.goal], history) for transition in active))
    if len(steps) > _MOST_STEPS:
        steps[_MOST_STEPS:] = [f"Do likewise for {counted(len(steps) - _MOST_STEPS, 'more goal')}."]
    steps.append("Then run `goalgate advance`." if steps else "Run `goalgate advance`.")
    return report._replace(next_step=" ".join(steps))


def _step(goal: Goal, history: History) -> str:
    retries = history.retries.get(goal.name)
    if goal.terminal == "failure":
        return f"Undo what leads to {goal.aim}."
    if retries and _awaits_approval(goal, history):
        return f'Ask a person to review the change and run `goalgate approve {quote(goal.name)} --reason "..."`.'
    if retries and retries[0].body["recheck"]:
        return f"{goal.name} was met, and has stopped holding: fix what `goalgate log {retries[-1].id}` shows."
    return f"Reach {goal.aim}."


def _awaits_approval(goal: Goal, history: History) -> bool:
    last, approval = history.last_retry(goal.name), history.approvals.get(goal.name)
    return bool(last and last.body.get("waiting") and not (approval and approval.id > last.id))


def _escalated(workflow: Workflow, history: History, report: Report) -> Report:
    assert history.escalation
    goal = history.escalation.body["goal"]
    tries = history.retries[goal]
    found = [list(map(violation_from, history.detail(record)["violations"])) for record in tries]
    errors = [{v.key: v for v in violations if v.severity == Severity.ERROR} for violations in found]
    is_spent = goal in workflow.goals and history.spent[goal] >= workflow.goals[goal].budget
    cause = "its retry budget is spent" if is_spent else "the verdict was fatal"
    notes = [f"A person must step in at {goal}: {cause}, after {counted(len(tries), 'attempt')}."]
    for record, violations in zip(tries[-10:], found[-10:], strict=True):
        checks = ", ".join(
            sorted({violation.check for violation in violations if violation.severity == Severity.ERROR})
        )
        result = f"{counted(record.body['errors'], 'error')} ({checks})" if checks else "the workflow leads here"
        why = f", since {record.body['skipped']}" if record.body.get("skipped") else ""
        is_idle = record.body["generated"] and record.body["before"] == record.body["tree"]
        notes.append(f"tried: {result}{why}{', changing no file' * is_idle}; see `goalgate log {record.id}`")
    latest = {key: violation for blocking in errors for key, violation in blocking.items()}
    for key, times in Counter(key for blocking in errors for key in blocking).most_common(3):
        notes.append(
            f"kept failing, {times} of {len(tries)} times: {key[0]} in {key[1]}: {latest[key].message.splitlines()[0]}"
        )
    next_step = 'A person fixes the cause, then runs `goalgate resume --reason "..."`.'
    state = [workflow.failure_state(goal)]
    return report._replace(verdict=Verdict.FATAL, violations=found[-1], notes=notes, state=state, next_step=next_step)


class _Views:
    def __init__(
        self,
        workflow: Workflow,
        history: History,
        played: list[Transition],
        active: list[Transition],
        stale: Mapping[str, str],
    ) -> None:
        self.workflow, self.history = workflow, history
        self.met = {place: history.fired[step.id] for step in played for place in step.outputs}
        self.active = {transition.goal for transition in active}
        self.stale = {step.goal: stale[step.id] for step in workflow.transitions if step.id in stale}
        self.gates = {step.goal: ", ".join(step.gates) for step in workflow.transitions if step.gates}
        self.failed = history.escalation.body["goal"] if history.escalation else None
        # A goal that neither has had a token nor can get one is on a branch not taken.
        self.open = open_places(workflow, {step.id for step in played})

    def of(self, goal: Goal, skipped: str = "") -> GoalView:
        record = self.met.get(goal.name)
        skipped = skipped or (record.body.get("skipped", "") if record else "")
        if not record and not skipped and goal.name not in self.open:
            skipped = "another branch was taken"
        inner = [self.workflow.goals[name] for name in goal.children]
        children = [self.of(child, skipped) for child in inner if child.terminal != "failure"]
        below = {child.status for child in children}
        view = GoalView(goal.name, PENDING, gate=self.gates.get(goal.name, ""), children=children)
        if self.failed in (goal.name, *goal.children) or FAILED in below:
            return view._replace(status=FAILED)
        if goal.name in self.stale or STALE in below:
            return view._replace(status=STALE, detail=self.stale.get(goal.name, ""))
        if skipped:
            return view._replace(status=NOT_APPLICABLE, detail=skipped)
        if record:
            return view._replace(status=MET)
        if goal.name not in self.active:
            return view._replace(status=ACTIVE) if ACTIVE in below else view
        last = self.history.last_retry(goal.name)
        detail = f"blocked by {counted(last.body['errors'], 'error')}" if last else ""
        if last and last.body.get("waiting"):
            detail = "waiting for approval" if _awaits_approval(goal, self.history) else "approved"
        left = max(goal.budget - self.history.spent[goal.name], 1)
        return view._replace(status=ACTIVE, detail=detail, attempts_left=left)
