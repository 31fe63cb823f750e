"""`drive`."""

import sys

from goalgate.cli.changes import locked_change
from goalgate.cli.session import Session
from goalgate.core.verdict import Report
from goalgate.reports.escaping import printable
from goalgate.reports.progress import announce, erase
from goalgate.workflow.advancing import local_report
from goalgate.workflow.driving import Driver
from goalgate.workflow.engine import Run
from goalgate.workflow.generating import Agent
from goalgate.workflow.local import goal_named


def drive(agent: str, timeout: int, to: str | None, config: str | None) -> Report:
    with locked_change(Session(config)) as local:
        run = Run([goal_named(local.workflow, to)] if to else [], announce=announce, is_free=True)
        return local_report(local, Driver(local, Agent(agent, timeout), run, _tell).drive(), run)


def _tell(line: str) -> None:
    erase()
    print(printable(line), file=sys.stderr, flush=True)
