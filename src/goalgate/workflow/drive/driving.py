"""The generate-and-guard loop: prompt an agent for each unmet goal, and keep only what passes."""

from collections.abc import Callable

from goalgate.core.errors import CannotJudge
from goalgate.core.files import read_text
from goalgate.core.verdict import Verdict
from goalgate.core.violation import Violation, errors
from goalgate.runners.git.branches import current_branch, is_mid_operation
from goalgate.runners.git.landing import EditsClash, land
from goalgate.trace.store import Json, Record
from goalgate.workflow.advancing import advance_local
from goalgate.workflow.drive.generating import Agent
from goalgate.workflow.drive.prompts import compose
from goalgate.workflow.drive.review_attempt import POLICY_CHECK, edits_in_submodules, gave_up, policy_among, vet
from goalgate.workflow.drive.workspace import workspace_for
from goalgate.workflow.edit_rules import goals_in_hand
from goalgate.workflow.engine import Progress, Run
from goalgate.workflow.guards import Outcomes, violation_from
from goalgate.workflow.local import LocalChange
from goalgate.workflow.recording import Attempt, record

_OUTPUT_KEPT = 20_000


class Driver:
    """The caller holds the trace's lock. `tell` gets one line for each thing that happens."""

    def __init__(self, local: LocalChange, agent: Agent, run: Run, tell: Callable[[str], None]) -> None:
        self.local, self.agent, self.run, self.tell = local, agent, run, tell
        self.known: Outcomes = {}

    def drive(self) -> Progress:
        if is_mid_operation(self.local.repository.git_folder):
            raise CannotJudge("`drive` makes commits, so finish or abort the merge, rebase or cherry-pick first")
        self._finish_landing()
        generated: dict[str, Json] = {}
        while True:
            progress = advance_local(self.local, self.run._replace(generated=generated), self.known)
            blocked = next((attempt for attempt in progress.blocked if not self._needs_a_person(attempt)), None)
            if progress.verdict != Verdict.RETRY or blocked is None:
                return progress
            if blocked.transition.id in generated:
                problem = "passed in the scratch checkout but not here"
                raise CannotJudge(f"{blocked.transition.goal} {problem}. Run `goalgate advance` to see why")
            generated = self._generate(blocked, progress)

    def _needs_a_person(self, blocked: Attempt) -> bool:
        """It waits for approval, or for the undoing of a policy edit, which no agent may touch."""
        loosened = [found.path for found in errors(_violations(blocked.detail)) if found.check == POLICY_CHECK]
        return bool(blocked.body["waiting"] or policy_among(loosened, self.local, self.local.root))

    def _generate(self, blocked: Attempt, progress: Progress) -> dict[str, Json]:
        """One generation. If it is accepted, its prompt and output, by transition id."""
        local, goal = self.local, self.local.workflow.goals[blocked.transition.goal]
        rejected = [retry for retry in local.history.retries.get(goal.name, ()) if retry.body["generated"]]
        prompt = self._prompt(blocked, rejected)
        self.tell(f"{goal.name}: attempt {len(rejected) + 1}")
        self.run.announce(f"{goal.name}: the agent is working")
        with workspace_for(local.repository) as workspace:
            finished = self.agent.call(prompt, workspace.root, goal.name, len(rejected) + 1, local.spec)
            before, tree, submodules = workspace.before, workspace.snapshot(), workspace.edited_submodules()
        local.repository.keep(before, tree)
        # Concurrent goals that are met must stay so, or the agent could trade one for another for ever.
        trial = self.run._replace(to=[*blocked.transition.outputs, *progress.reached])
        refusal = edits_in_submodules(submodules) or gave_up(finished, tree == before)
        judged = refusal or vet(local, before, tree, trial, self.known)
        generation = {"prompt": prompt, "output": (finished.stdout + finished.stderr)[-_OUTPUT_KEPT:]}
        if judged.verdict == Verdict.PASS:
            local.history.add("accepted", {"goal": goal.name, "before": before, "tree": tree})
            local.history.commit()
            self._finish_landing()
            self.tell(f"{goal.name}: accepted")
            return {blocked.transition.id: generation}
        found = errors(judged.violations)
        verdict = Verdict.FATAL if local.history.spent[goal.name] + 1 >= goal.budget else judged.verdict
        body: dict[str, object] = {"verdict": verdict, "errors": len(found), "cost": 1, "generated": True}
        body |= {"fingerprint": "", "before": before, "tree": tree}
        detail = {**generation, "violations": [violation._asdict() for violation in judged.violations], "outcomes": {}}
        record(local.workflow.leaving(), local.history, blocked._replace(body=body, detail=detail))
        local.history.commit()
        checks = ", ".join(sorted({violation.check for violation in found})) or "the workflow"
        self.tell(f"{goal.name}: rejected by {checks}" + "; the agent changed no file" * (tree == before))
        return {}

    def _prompt(self, blocked: Attempt, rejected: list[Record]) -> str:
        local = self.local
        goals = [local.workflow.goals[blocked.transition.goal], *goals_in_hand(local.workflow, local.history)]
        feedback = [_violations(local.history.detail(retry)) for retry in rejected]
        diff = local.repository.diff(rejected[-1].body["before"], rejected[-1].body["tree"]) if rejected else ""
        spec = local.spec, read_text(local.root, local.spec) or ""
        return compose(blocked.transition, goals, local.policy, spec, _violations(blocked.detail), feedback, diff)

    def _finish_landing(self) -> None:
        history = self.local.history
        last = next((event for event in reversed(history.records) if event.kind in ("accepted", "landed")), None)
        if last is None or last.kind == "landed":
            return
        if current_branch(self.local.root, self.local.repository.git_folder) != self.local.branch:
            raise CannotJudge(f"the agent's edit is kept for {self.local.branch}; switch back, and run `drive` again")
        goal = self.local.workflow.goals.get(last.body["goal"])
        message = f"Reach {last.body['goal']} for {history.start['name']}" + (f"\n\n{goal.aim}." if goal else "")
        try:
            untracked = land(self.local.repository, last.body["before"], last.body["tree"], [self.local.spec], message)
        except EditsClash as clash:
            self._close_landing(last)
            raise CannotJudge(f"{clash}. `goalgate log {last.id} --restore DIR` writes out the agent's files") from None
        self._close_landing(last)
        if untracked:
            self.tell(f"edited but not committed, since git does not track them: {', '.join(untracked)}")

    def _close_landing(self, accepted: Record) -> None:
        self.local.history.add("landed", {key: accepted.body[key] for key in ("goal", "before", "tree")})
        self.local.history.commit()


def _violations(detail: Json) -> list[Violation]:
    return list(map(violation_from, detail["violations"]))
