"""`install`."""

import os

from goalgate.cli.session import Session
from goalgate.config.policy import CONFIG_FILE
from goalgate.core.errors import CannotJudge, unknown
from goalgate.install.plan import Site
from goalgate.install.registry import INSTALLERS
from goalgate.install.saving import save
from goalgate.reports.escaping import printable


def install(tool: str, source: str | None = None, config: str | None = None) -> str:
    if tool not in INSTALLERS:
        raise CannotJudge(unknown("tool", tool, INSTALLERS))
    session = Session(config)
    plan = INSTALLERS[tool](Site(session.root, source))
    shown = os.path.relpath(plan.path)
    lines = [f"Added goalgate to {shown}.", *plan.notes] if save(plan) else [f"{shown} has goalgate already."]
    if session.config_file != CONFIG_FILE:
        lines.append(f"{tool} will have goalgate read {CONFIG_FILE}; make that a link to {session.config_file}.")
    return "".join(printable(line) + "\n" for line in lines)
