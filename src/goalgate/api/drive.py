"""`drive`."""

from collections.abc import Callable

from goalgate.api.changes import locked_change
from goalgate.api.session import Session
from goalgate.core.verdict import Report
from goalgate.workflow.advancing import local_report
from goalgate.workflow.drive.driving import Driver
from goalgate.workflow.drive.generating import Agent
from goalgate.workflow.engine import Run
from goalgate.workflow.local import goal_named


def drive(session: Session, agent: str, timeout: int, to: str | None, tell: Callable[[str], None]) -> Report:
    """`tell` gets one line for each attempt and its verdict."""
    with locked_change(session) as local:
        target = [goal_named(local.workflow, to)] if to else []
        run = Run(target, announce=session.announce, is_free=True)
        progress = Driver(local, Agent(agent, timeout), run, tell).drive()
        return local_report(local, progress, run)
