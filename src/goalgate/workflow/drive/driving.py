"""The loop of `drive`: prompt an agent for each unmet goal, and keep only what passes."""

from collections.abc import Callable

from goalgate.core.errors import CannotJudge
from goalgate.core.files import read_text
from goalgate.core.verdict import Verdict
from goalgate.core.violation import errors
from goalgate.runners.git.branches import current_branch, is_mid_operation
from goalgate.runners.git.landing import EditsClash, land
from goalgate.trace.records import AgentEdit, Attempt, Detail, Generation, Kind
from goalgate.workflow.advancing import advance_local
from goalgate.workflow.drive.generating import Agent
from goalgate.workflow.drive.prompts import compose
from goalgate.workflow.drive.review_attempt import POLICY_CHECK, edits_in_submodules, gave_up, policy_among, review
from goalgate.workflow.drive.workspace import workspace_for
from goalgate.workflow.edit_rules import open_goals
from goalgate.workflow.engine import Progress, Run
from goalgate.workflow.guards import Outcomes
from goalgate.workflow.local import LocalChange
from goalgate.workflow.recording import Judgement, record_attempt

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
        generated: dict[str, Generation] = {}
        while True:
            progress = advance_local(self.local, self.run._replace(generated=generated), self.known)
            blocked = next((retry for retry in progress.blocked if not self._needs_a_person(retry)), None)
            if progress.verdict != Verdict.RETRY or blocked is None:
                return progress
            if blocked.transition.id in generated:
                problem = "passed in the scratch checkout but not here"
                raise CannotJudge(f"{blocked.transition.goal} {problem}. Run `goalgate advance` to see why")
            generated = self._generate(blocked, progress)

    def _needs_a_person(self, blocked: Judgement) -> bool:
        """It waits for approval, or for the undoing of a policy edit, which no agent may touch."""
        loosened = [found.path for found in errors(blocked.detail.violations) if found.check == POLICY_CHECK]
        return bool(blocked.waiting or policy_among(loosened, self.local, self.local.root))

    def _generate(self, blocked: Judgement, progress: Progress) -> dict[str, Generation]:
        """Call the agent once. If its edit is accepted, return its prompt and output, by transition id."""
        local, goal = self.local, blocked.transition.goal
        rejected = [retry for retry in local.history.retries.get(goal, ()) if retry.generated]
        prompt = self._prompt(blocked, rejected)
        number = len(rejected) + 1
        self.tell(f"{goal}: attempt {number}")
        self.run.announce(f"{goal}: the agent")
        with workspace_for(local.repository) as workspace:
            finished = self.agent.call(prompt, workspace.root, goal, number, local.spec)
            before, tree = workspace.before, workspace.snapshot()
            submodules = workspace.edited_submodules()
        local.repository.keep(before, tree)
        # Concurrent goals that are met must stay so, or the agent could trade one for another for ever.
        review_run = self.run._replace(to=[*blocked.transition.outputs, *progress.reached])
        refusal = edits_in_submodules(submodules) or gave_up(finished, changed_nothing=tree == before)
        result = refusal or review(local, before, tree, review_run, self.known)
        generation = Generation(prompt, (finished.stdout + finished.stderr)[-_OUTPUT_KEPT:])
        if result.verdict != Verdict.PASS:
            self._reject(blocked, result, generation, before, tree)
            return {}
        local.history.add(AgentEdit(goal, before, tree, Kind.ACCEPTED))
        local.history.commit()
        self._finish_landing()
        self.tell(f"{goal}: accepted")
        return {blocked.transition.id: generation}

    def _reject(self, blocked: Judgement, result: Progress, generation: Generation, before: str, tree: str) -> None:
        workflow, history = self.local.workflow, self.local.history
        goal = workflow.goals[blocked.transition.goal]
        found = errors(result.violations)
        is_last_try = history.spent[goal.name] + 1 >= goal.budget
        rejection = Judgement(
            blocked.transition,
            blocked.alternatives,
            blocked.via,
            verdict=Verdict.FATAL if is_last_try else result.verdict,
            detail=Detail(result.violations, generation=generation),
            errors=len(found),
            cost=1,
        )
        record_attempt(workflow.leaving(), history, rejection, before=before, tree=tree, fingerprint="")
        history.commit()
        checks = ", ".join(sorted({violation.check for violation in found}))
        line = f"{goal.name}: rejected by {checks or 'the workflow'}"
        if tree == before:
            line += "; the agent changed no file"
        self.tell(line)

    def _prompt(self, blocked: Judgement, rejected: list[Attempt]) -> str:
        local = self.local
        return compose(
            blocked.transition,
            goals=[local.workflow.goals[blocked.transition.goal], *open_goals(local.workflow, local.history)],
            policy=local.policy,
            spec_path=local.spec,
            spec_text=read_text(local.root, local.spec) or "",
            blocking=blocked.detail.violations,
            rejected=[local.history.detail(retry).violations for retry in rejected],
            last_diff=local.repository.diff(rejected[-1].before, rejected[-1].tree) if rejected else "",
        )

    def _finish_landing(self) -> None:
        """Apply and commit the accepted edit, if there is one that has not been applied yet."""
        local = self.local
        edit = next((record for record in reversed(local.history.records) if isinstance(record, AgentEdit)), None)
        if edit is None or edit.kind == Kind.LANDED:
            return
        if current_branch(local.root, local.repository.git_folder) != local.branch:
            raise CannotJudge(f"the agent's edit is kept for {local.branch}; switch back, and run `drive` again")
        message = f"Reach {edit.goal} for {local.history.start.name}"
        if edit.goal in local.workflow.goals:
            message += f"\n\n{local.workflow.goals[edit.goal].aim}."
        try:
            untracked = land(local.repository, edit.before, edit.tree, [local.spec], message)
        except EditsClash as clash:
            self._record_landing(edit)
            raise CannotJudge(f"{clash}. `goalgate log {edit.id} --restore DIR` writes out the agent's files") from None
        self._record_landing(edit)
        if untracked:
            self.tell(f"edited but not committed, since git does not track them: {', '.join(untracked)}")

    def _record_landing(self, accepted: AgentEdit) -> None:
        self.local.history.add(AgentEdit(accepted.goal, accepted.before, accepted.tree, Kind.LANDED))
        self.local.history.commit()
