"""`install`."""

import os

from goalgate.cli.session import Session
from goalgate.core.errors import CannotJudge, unknown
from goalgate.install.plan import Site
from goalgate.install.registry import INSTALLERS
from goalgate.install.saving import save
from goalgate.reports.escaping import printable


def install(tool: str, source: str | None = None) -> str:
    if tool not in INSTALLERS:
        raise CannotJudge(unknown("tool", tool, INSTALLERS))
    plan = INSTALLERS[tool](Site(Session().root, source))
    shown = os.path.relpath(plan.path)
    lines = [f"Added goalgate to {shown}.", *plan.notes] if save(plan) else [f"{shown} has goalgate already."]
    return "".join(printable(line) + "\n" for line in lines)
