"""Writes verdicts to the trace, and commits them only if the files that they read did not change meanwhile."""

import re
from collections.abc import Callable, Mapping, Sequence
from typing import NamedTuple

from goalgate.change.change import Change
from goalgate.core.errors import CannotJudge
from goalgate.core.git import git, split_paths
from goalgate.core.verdict import Verdict
from goalgate.net.model import Leaving, Transition, Workflow
from goalgate.trace.records import Attempt, Detail, Generation, Kind
from goalgate.trace.replay import History
from goalgate.workflow.fingerprints import Fingerprints

_REPORT_FILE = r"(?i)\.(xml|html|log|lcov|sarif)$|(report|result|coverage|junit).*\.(json|txt|csv|js|css)$"


class FilesChanged(CannotJudge):
    """Files that a verdict read changed while it was being judged, so it was not recorded."""


class Judgement(NamedTuple):
    """A verdict on a transition, not yet recorded. The fields after `detail` are as in `Attempt`."""

    transition: Transition
    # All the transitions from the same inputs, this one included.
    alternatives: Sequence[Transition]
    # The ids of the guarded transitions that led to it.
    via: Sequence[str]
    verdict: Verdict
    detail: Detail
    checks: Mapping[str, str] = {}
    errors: int = 0
    cost: int = 0
    waiting: bool | None = None
    evidence: Sequence[str] | None = None
    skipped: str = ""


def record_attempt(
    leaving: Leaving, history: History, judgement: Judgement, *, before: str, tree: str, fingerprint: str
) -> None:
    transition = judgement.transition
    is_step = not transition.is_guarded and judgement.verdict == Verdict.PASS
    attempt = Attempt(
        kind=Kind.STEP if is_step else Kind.ATTEMPT,
        transition=transition.id,
        goal=transition.goal,
        gates=transition.gates,
        checks=judgement.checks,
        errors=judgement.errors,
        cost=judgement.cost,
        before=before,
        parents=[history.fired[feeder].id for feeder in judgement.via] or [history.start.id],
        undone=_undone(leaving, history, judgement),
        recheck=transition.id in history.fired,
        verdict=judgement.verdict,
        waiting=judgement.waiting,
        evidence=judgement.evidence,
        skipped=judgement.skipped,
        fingerprint=fingerprint,
        tree=tree,
        generated=judgement.detail.generation is not None,
    )
    history.add(attempt, judgement.detail)


def _tree_before(history: History, transition: Transition, is_generated: bool) -> str:
    """The files as they were when work on the transition's goal began."""
    sibling = history.last_retry(transition.goal, generated_too=False)
    if sibling and not is_generated:
        # A concurrent goal may have passed since, and siblings' diffs must start from the same files.
        return sibling.before
    if transition.id in history.fired:
        return history.fired[transition.id].tree
    if history.goal_switches:
        return history.goal_switches[-1].tree
    return history.start.tree


def _undone(leaving: Leaving, history: History, judgement: Judgement) -> list[str]:
    """The passes that a verdict takes back: its own or its alternatives', and all that depended on them."""
    if judgement.verdict == Verdict.CANNOT_JUDGE:
        return []
    to_undo = list(judgement.alternatives)
    still_reached: Sequence[str] = ()
    if judgement.verdict == Verdict.PASS:
        to_undo = [other for other in to_undo if other.id != judgement.transition.id]
        still_reached = judgement.transition.outputs
    undone = set()
    while to_undo:
        transition = to_undo.pop()
        if transition.id in undone or transition.id not in history.fired:
            continue
        undone.add(transition.id)
        for place in transition.outputs:
            if place not in still_reached:
                to_undo += leaving.get(place, ())
    return sorted(undone)


class Recorder:
    """`snapshot` and `generated` are as in the engine's `Run`."""

    def __init__(
        self,
        workflow: Workflow,
        change: Change,
        history: History,
        fingerprints: Fingerprints,
        snapshot: Callable[[], str] | None,
        generated: Mapping[str, Generation],
    ) -> None:
        self._change, self._history, self._fingerprints = change, history, fingerprints
        self._leaving = workflow.leaving()
        self._snapshot, self._generated = snapshot, generated
        self._uncommitted: list[Transition] = []
        # The snapshots that the next commit must protect from `git gc`.
        self._trees = {change.tree}

    def keep_tree(self, tree: str) -> None:
        self._trees.add(tree)

    def add(self, judgement: Judgement) -> None:
        transition = judgement.transition
        generation = self._generated.get(transition.id)
        fingerprint = ""
        if judgement.verdict != Verdict.CANNOT_JUDGE:
            fingerprint = self._fingerprints.of_transition(transition)
        record_attempt(
            self._leaving,
            self._history,
            judgement._replace(detail=judgement.detail._replace(generation=generation)),
            before=_tree_before(self._history, transition, is_generated=generation is not None),
            tree=self._change.tree,
            fingerprint=fingerprint,
        )
        self._uncommitted.append(transition)

    def commit(self) -> None:
        if not self._uncommitted:
            return
        if self._snapshot:
            self._refuse_if_files_changed(self._snapshot())
            if self._trees:
                self._change.repository.keep(*self._trees)
            self._trees = set()
        self._history.commit()
        self._uncommitted = []

    def _refuse_if_files_changed(self, now: str) -> None:
        edits = self._change.repository.edits(self._change.tree, now, renames=False)
        changed = self._without_reports([edit.path for edit in edits if self._was_read(edit.path)])
        if changed:
            advice = "if a command in the workflow writes them, add them to .gitignore"
            raise FilesChanged(f"these files kept changing while they were judged: {', '.join(changed[:5])}; {advice}")

    def _was_read(self, path: str) -> bool:
        return any(self._fingerprints.is_read(transition, path) for transition in self._uncommitted)

    def _without_reports(self, paths: list[str]) -> list[str]:
        """A report that a guard writes does not void its verdict. The next run finds that verdict stale."""
        reports = {path for path in paths if re.search(_REPORT_FILE, path)}
        if reports:
            tracked = split_paths(git(self._change.home, "ls-files", "-z"))
            reports.difference_update(tracked)
        return [path for path in paths if path not in reports]
