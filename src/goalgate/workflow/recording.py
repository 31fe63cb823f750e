"""Writes verdicts to the trace, and commits them only if the files that they read stood still."""

import re
from collections.abc import Callable, Mapping, Sequence
from typing import Any, NamedTuple

from goalgate.change.change import Change
from goalgate.core.errors import CannotJudge
from goalgate.core.git import git, split_paths
from goalgate.core.verdict import Verdict
from goalgate.net.model import Leaving, Transition, Workflow
from goalgate.trace.replay import History
from goalgate.trace.store import Json
from goalgate.workflow.fingerprints import Fingerprints

_REPORT = r"(?i)\.(xml|html|log|lcov|sarif)$|(report|result|coverage|junit).*\.(json|txt|csv|js|css)$"


class FilesChanged(CannotJudge):
    """Files that a verdict read changed while it was being judged, so it was not recorded."""


class Attempt(NamedTuple):
    transition: Transition
    # The transition and its alternatives.
    rivals: Sequence[Transition]
    # The ids of the guarded transitions that fed it.
    via: Sequence[str]
    body: dict[str, Any]
    detail: Json


def record(leaving: Leaving, history: History, attempt: Attempt) -> None:
    transition, body = attempt.transition, attempt.body
    before = (history.fired.get(transition.id) or history.arrivals[-1]).body["tree"]
    if not body["generated"] and (sibling := history.last_retry(transition.goal, generated_too=False)):
        # A concurrent goal may have passed since, and siblings' diffs must start from the same files.
        before = sibling.body["before"]
    facts = {
        "transition": transition.id,
        "goal": transition.goal,
        "gates": transition.gates,
        "checks": {},
        "errors": 0,
        "cost": 0,
        "before": before,
        "parents": [history.fired[feeder].id for feeder in attempt.via] or [history.records[0].id],
        "undone": _undone(leaving, history, attempt),
        "recheck": transition.id in history.fired,
    }
    is_attempt = transition.is_guarded or body["verdict"] != Verdict.PASS
    history.add("attempt" if is_attempt else "step", {**facts, **body}, attempt.detail)


def _undone(leaving: Leaving, history: History, attempt: Attempt) -> list[str]:
    """The firings that a verdict takes back: its own or its alternatives', and all that fed on them."""
    if attempt.body["verdict"] == Verdict.CANNOT_JUDGE:
        return []
    is_pass = attempt.body["verdict"] == Verdict.PASS
    refilled = attempt.transition.outputs if is_pass else ()
    waiting = [rival for rival in attempt.rivals if not (is_pass and rival.id == attempt.transition.id)]
    undone = set()
    while waiting:
        if (lost := waiting.pop()).id in history.fired and lost.id not in undone:
            undone.add(lost.id)
            waiting += [step for place in lost.outputs if place not in refilled for step in leaving.get(place, ())]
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
        generated: Mapping[str, Json],
    ) -> None:
        self._change, self._history, self._fingerprints = change, history, fingerprints
        self._leaving = workflow.leaving()
        self._snapshot, self._generated = snapshot, generated
        self._uncommitted: list[Transition] = []
        # The snapshots that the next commit must protect from `git gc`.
        self.trees = {change.tree}

    def add(self, attempt: Attempt) -> None:
        transition = attempt.transition
        generated = self._generated.get(transition.id, {})
        fingerprint = (
            self._fingerprints.of_transition(transition) if attempt.body["verdict"] != Verdict.CANNOT_JUDGE else ""
        )
        body = {**attempt.body, "fingerprint": fingerprint, "tree": self._change.tree, "generated": bool(generated)}
        record(self._leaving, self._history, attempt._replace(body=body, detail={**attempt.detail, **generated}))
        self._uncommitted.append(transition)

    def commit(self) -> None:
        if not self._uncommitted:
            return
        if self._snapshot:
            self._refuse_if_moved(self._snapshot())
            if self.trees:
                self._change.repository.keep(*self.trees)
            self.trees = set()
        self._history.commit()
        self._uncommitted = []

    def _refuse_if_moved(self, now: str) -> None:
        paths = [edit.path for edit in self._change.repository.edits(self._change.tree, now, renames=False)]
        moved = [path for path in paths if any(self._fingerprints.is_read(t, path) for t in self._uncommitted)]
        if moved := self._without_reports(moved):
            advice = "if a guard's command writes them, add them to .gitignore"
            raise FilesChanged(f"these files kept changing while they were judged: {', '.join(moved[:5])}; {advice}")

    def _without_reports(self, paths: list[str]) -> list[str]:
        """A report that a guard writes does not void its verdict. The next run finds that verdict stale."""
        reports = {path for path in paths if re.search(_REPORT, path)}
        if reports:
            reports.difference_update(split_paths(git(self._change.home, "ls-files", "-z")))
        return [path for path in paths if path not in reports]
