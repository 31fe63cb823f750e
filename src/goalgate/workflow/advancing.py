"""`advance` for the change in progress. It begins again if the files change while they are judged."""

from goalgate.change.change import Change
from goalgate.core.verdict import Report, Verdict
from goalgate.core.violation import Violation
from goalgate.workflow.choosing import load_workflow, refuse_lighter_workflow
from goalgate.workflow.engine import Engine, Progress, Run
from goalgate.workflow.guards import Outcomes
from goalgate.workflow.local import LocalChange
from goalgate.workflow.recording import FilesChanged
from goalgate.workflow.staleness import current_status
from goalgate.workflow.status import status_of

_TRIES = 3


def advance_local(local: LocalChange, run: Run, known: Outcomes | None = None, **intent: bool) -> Progress:
    """The caller holds the trace's lock. `known` has outcomes that this process has judged, and gains the new ones."""
    tries = 0
    while True:
        try:
            with local.change(local.snapshot(), **intent) as change:
                if refusal := _wrong_workflow(local, change):
                    return Progress(Verdict.RETRY, refusal)
                outcomes = dict(known or {})
                engine = Engine(local.workflow, change, local.history, run._replace(snapshot=local.snapshot), outcomes)
                progress = engine.advance()
                if known is not None:
                    known.update(outcomes)
                change.save_cache()
                return progress
        except FilesChanged:
            local.reload()
            tries += 1
            if tries == _TRIES:
                raise


def _wrong_workflow(local: LocalChange, change: Change) -> list[Violation]:
    if local.workflow.name == local.policy.workflow or local.history.escalation:
        return []
    configured = load_workflow(local.root, local.policy.workflow, local.policy, local.store)
    stamp = change.base, change.tree, change.intent, local.policy
    return local.store.remember("too light", stamp, lambda: refuse_lighter_workflow(local.workflow, configured, change))


def report_of(progress: Progress, status: Report) -> Report:
    """One report from what was judged and the status that this leaves the change in."""
    if status.verdict == Verdict.FATAL:
        return status
    if progress.verdict == Verdict.RETRY and not progress.blocked:
        status = status._replace(next_step="Fix this, then run `goalgate advance`.")
    return status._replace(
        verdict=progress.verdict, violations=progress.violations, notes=progress.notes, held_back=progress.held_back
    )


def local_report(local: LocalChange, progress: Progress, run: Run) -> Report:
    # A run that stopped early has not looked at the goals beyond, which may be stale.
    status = current_status(local) if run.to else status_of(local.workflow, local.history)
    return report_of(progress, status)
