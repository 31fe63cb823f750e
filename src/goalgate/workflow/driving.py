"""The generate-and-guard loop: prompt an agent for each unmet goal, and keep only what passes."""

import os
import shlex
from collections.abc import Callable
from typing import NamedTuple

from goalgate.change.change import Change
from goalgate.checks.dispatch import judge_check
from goalgate.checks.registry import CHECKS
from goalgate.config.net import Transition
from goalgate.config.policy import policy_files
from goalgate.core.errors import CannotJudge
from goalgate.core.files import read_bytes, read_text
from goalgate.core.verdict import FATAL, PASS, RETRY
from goalgate.core.violation import Violation, errors
from goalgate.runners.process import Finished, run
from goalgate.runners.scratch import scratch_folder
from goalgate.runners.snapshots import Repository
from goalgate.runners.worktrees import EditsClash, land, scratch_worktree
from goalgate.source.project import Project
from goalgate.source.store import Store
from goalgate.trace.store import Json, Record
from goalgate.workflow import edit_rules
from goalgate.workflow.advancing import advance_local
from goalgate.workflow.choosing import named_by_spec
from goalgate.workflow.engine import Engine, Progress, Run, record_attempt
from goalgate.workflow.fingerprints import APPROVAL
from goalgate.workflow.guards import Outcomes, violation_from
from goalgate.workflow.local import LocalChange
from goalgate.workflow.marking import play
from goalgate.workflow.prompts import compose

PROMPT_PLACEHOLDER = "{prompt_file}"
_OUTPUT_KEPT = 20_000


class Agent(NamedTuple):
    command: str
    timeout: int


class Driver:
    """The caller holds the trace's lock. `tell` gets one line for each thing that happens."""

    def __init__(
        self,
        local: LocalChange,
        agent: Agent,
        to: str | None,
        tell: Callable[[str], None],
        announce: Callable[[str], None],
    ) -> None:
        self.local, self.agent, self.tell = local, agent, tell
        self.run = Run(to, announce=announce)
        self.known: Outcomes = {}

    def drive(self) -> Progress:
        self._finish_landing()
        generated: dict[str, Json] = {}
        while True:
            progress = advance_local(self.local, self.run._replace(generated=generated, is_free=True), self.known)
            waiting = {violation.symbol for violation in progress.violations if violation.check == APPROVAL}
            workable = [transition for transition in progress.blocked if transition.goal not in waiting]
            if progress.verdict != RETRY or not workable:
                return progress
            if workable[0].goal in generated:
                problem = "passed in the scratch worktree but not here; it may depend on files that git ignores"
                raise CannotJudge(f"{workable[0].goal} {problem}. Run `goalgate advance` to see why")
            generated = self._attempt(workable[0], progress)

    def _attempt(self, transition: Transition, progress: Progress) -> dict[str, Json]:
        """One generation. If it is accepted, its prompt and output, by goal."""
        local, goal = self.local, self.local.workflow.goals[transition.goal]
        rejected = [record for record in local.history.retries.get(goal.name, ()) if record.body.get("generated")]
        prompt = self._prompt(transition, progress, rejected)
        self.tell(f"{goal.name}: attempt {len(rejected) + 1}")
        self.run.announce(f"{goal.name}: the agent is working")
        with scratch_worktree(local.repository, local.repository.snapshot(whole=True)) as worktree:
            before = worktree.snapshot()
            finished = self._call(prompt, worktree.root, goal.name, len(rejected) + 1)
            tree = worktree.snapshot()
            local.repository.keep(before, tree)
            verdict, violations = self._judge(transition, worktree, before, tree, finished)
        generation = {"prompt": prompt, "output": (finished.stdout + finished.stderr)[-_OUTPUT_KEPT:]}
        if verdict == PASS:
            local.history.add("accepted", {"goal": goal.name, "before": before, "tree": tree})
            local.history.commit()
            self._finish_landing()
            self.tell(f"{goal.name}: accepted")
            return {goal.name: generation}
        verdict = FATAL if local.history.spent[goal.name] + 1 >= goal.budget else verdict
        count = len(errors(violations))
        body = {
            "verdict": verdict,
            "fingerprint": "",
            "before": before,
            "tree": tree,
            "errors": count,
            "cost": 1,
            "generated": True,
        }
        detail = {**generation, "violations": [violation._asdict() for violation in violations], "outcomes": {}}
        record_attempt(
            local.workflow, local.history, transition, play(local.workflow, local.history.fired)[0], body, detail
        )
        local.history.commit()
        self.tell(
            f"{goal.name}: rejected by {', '.join(sorted({violation.check for violation in errors(violations)}))}"
        )
        return {}

    def _prompt(self, transition: Transition, progress: Progress, rejected: list[Record]) -> str:
        local = self.local
        goals = [local.workflow.goals[transition.goal], *edit_rules.goals_in_hand(local.workflow, local.history)]
        feedback = [list(map(violation_from, local.history.detail(record)["violations"])) for record in rejected]
        diff = local.repository.diff(rejected[-1].body["before"], rejected[-1].body["tree"]) if rejected else ""
        spec = local.spec, read_text(local.root, local.spec) or ""
        own = {*local.policy.checks_of(transition.gates), "command", "suppressions"}
        standing = [violation for violation in progress.violations if violation.check in own]
        return compose(transition, goals, local.policy, spec, standing, feedback, diff)

    def _call(self, prompt: str, folder: str, goal: str, number: int) -> Finished:
        with scratch_folder() as scratch:
            path = os.path.join(scratch, "prompt.md")
            with open(path, "w", encoding="utf-8", errors="replace") as file:
                file.write(prompt)
            env = {
                "GOALGATE_PROMPT_FILE": path,
                "GOALGATE_GOAL": goal,
                "GOALGATE_ATTEMPT": str(number),
                "GOALGATE_SPEC": self.local.spec,
            }
            command = self.agent.command.replace(
                PROMPT_PLACEHOLDER, f'"{path}"' if os.name == "nt" else shlex.quote(path)
            )
            finished = run(command, folder, self.agent.timeout, env, prompt)
        if finished.status in (126, 127):
            raise CannotJudge(f"the agent's command cannot be run: {finished.tail(3)}")
        return finished

    def _judge(
        self, transition: Transition, worktree: Repository, before: str, tree: str, finished: Finished
    ) -> tuple[str, list[Violation]]:
        """By the policy that stood before the agent ran, and on a copy of the history."""
        local = self.local
        if finished.stopped or (finished.status and tree == before):
            message = f"the agent {finished.stopped or f'exited with status {finished.status}, and changed nothing'}"
            step = "Finish sooner, and do only this goal." if finished.stopped else "Edit the files, then exit."
            return RETRY, [
                Violation("", 0, 0, "agent", f"{message}\n{finished.tail(5)}".strip(), (step,), check="agent")
            ]
        try:
            with local.change(tree, lambda: Project(worktree.root, local.policy, Store())) as change:
                if refused := self._forbidden_edits(change, worktree, before):
                    return RETRY, refused
                trial = self.run._replace(to=transition.goal, is_free=True, approved=local.workflow.goals)
                progress = Engine(local.workflow, change, local.history.fork(), trial, self.known).advance()
                return progress.verdict, progress.violations
        except CannotJudge as error:
            # The same goal could be judged before the agent's edit, so the edit is the cause.
            steps = ("Leave the project in a state that the checks can read.",)
            return RETRY, [Violation(error.path, error.line, 1, "agent", error.message, steps, check="agent")]

    def _forbidden_edits(self, change: Change, worktree: Repository, before: str) -> list[Violation]:
        local, root = self.local, worktree.root
        paths = [edit.path for edit in local.repository.edits(before, change.tree, renames=False)]
        policy = {*policy_files(root, local.policy.config_file), *policy_files(local.root, ""), *local.workflow.files}
        guarded = [path for path in paths if path in policy and path.endswith((".yaml", ".yml"))]
        if named_by_spec(root, local.spec, Store()) != named_by_spec(local.root, local.spec, local.store):
            guarded.append(local.spec)
        steps = ("Leave the policy, and the workflow that the spec names, as they are. Mend the code instead.",)
        guards = [check for check, entry in CHECKS.items() if entry.guards_policy]
        found = [
            Violation(path, 1, 1, path, "an agent may not edit the policy", steps, check=guards[0]) for path in guarded
        ]
        goals = edit_rules.goals_in_hand(local.workflow, local.history)
        edits = {path: read_bytes(os.path.join(root, path)) for path in paths}
        found += edit_rules.refused_edits(goals, local.repository, before, change.project, edits)
        # Loosening is caught now: once committed, it would block a later goal that cannot undo it.
        with Change(
            local.repository, lambda: change.project, local.policy, before, change.tree, change.intent, local.root
        ) as step:
            return found or [violation for check in guards for violation in errors(judge_check(step, check).violations)]

    def _finish_landing(self) -> None:
        history = self.local.history
        last = next((record for record in reversed(history.records) if record.kind in ("accepted", "landed")), None)
        if last is None or last.kind == "landed":
            return
        goal = self.local.workflow.goals.get(last.body["goal"])
        message = f"Reach {last.body['goal']} for {history.start['name']}" + (f"\n\n{goal.aim}." if goal else "")
        try:
            land(self.local.repository, last.body["before"], last.body["tree"], [self.local.spec], message)
        except EditsClash:
            self._close_landing(last)
            raise
        self._close_landing(last)

    def _close_landing(self, accepted: Record) -> None:
        self.local.history.add("landed", {key: accepted.body[key] for key in ("goal", "before", "tree")})
        self.local.history.commit()
