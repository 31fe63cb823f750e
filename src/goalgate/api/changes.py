"""What the workflow commands share: finding the change in progress, and holding its lock."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager

from goalgate.api.session import Session
from goalgate.change.change import Change, Intent
from goalgate.core.errors import CannotJudge
from goalgate.core.violation import Violation
from goalgate.net.model import Workflow
from goalgate.runners.git.snapshots import Repository
from goalgate.trace.records import Moved
from goalgate.trace.replay import changes_by_branch
from goalgate.workflow.choosing import load_workflow
from goalgate.workflow.local import LocalChange, find_change

HOW_TO_START = "Run `goalgate start NAME` to begin one."


def current_change(session: Session) -> LocalChange | None:
    return find_change(session.root, session.policy, session.store, session.trace)


def active_workflow(session: Session) -> Workflow:
    local = current_change(session)
    if local:
        return local.workflow
    return load_workflow(session.root, session.policy.workflow, session.policy, session.store)


def no_change(session: Session) -> str:
    message = "no change is in progress on this branch"
    if others := ", ".join(changes_by_branch(session.trace)):
        message += f" (there are changes on: {others})"
    return message


@contextmanager
def locked_change(session: Session) -> Iterator[LocalChange]:
    """The change in progress, for a command that writes to its trace."""
    # This raises outside a git repository, before the lock creates any file.
    Repository(session.root)
    trace = session.trace
    with trace.locked():
        local = find_change(session.root, session.policy, session.store, trace)
        if local is None:
            raise CannotJudge(f"{no_change(session)}. {HOW_TO_START}")
        if local.branch not in changes_by_branch(trace):
            local.history.add(Moved(local.branch))
        yield local
        local.history.commit()
        session.store.save()


def existing_violations(session: Session, checks: Sequence[str]) -> list[Violation]:
    """What checks of a change find when nothing has changed, including what the baseline lists."""
    from goalgate.engine.dispatch import run_check

    repository = Repository(session.root)
    tree = repository.snapshot()
    with Change(repository, session.project, session.policy, tree, tree, Intent()) as change:
        return [violation for check in checks for violation in run_check(change, check).violations]
