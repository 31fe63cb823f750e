"""`install`."""

import os

from goalgate.api.session import Session
from goalgate.config.policy import CONFIG_FILE
from goalgate.core.errors import CannotJudge, unknown
from goalgate.core.git import is_left_out_by_sparse_checkout
from goalgate.install.plan import Site
from goalgate.install.registry import INSTALLERS
from goalgate.install.saving import save
from goalgate.reports.escaping import printable


def install(session: Session, tool: str, source: str | None = None) -> str:
    if tool not in INSTALLERS:
        raise CannotJudge(unknown("tool", tool, INSTALLERS))
    plan = INSTALLERS[tool](Site(session.root, source))
    shown = os.path.relpath(plan.path, session.start)
    if is_left_out_by_sparse_checkout(session.root, plan.path):
        raise CannotJudge("git has this file, but the sparse checkout leaves it out; check it out first", shown)
    was_added = save(plan)
    lines = [f"Added goalgate to {shown}.", *plan.notes] if was_added else [f"{shown} has goalgate already."]
    if session.config_file != CONFIG_FILE:
        lines.append(f"{tool} will have goalgate read {CONFIG_FILE}; make that a link to {session.config_file}.")
    return "".join(printable(line) + "\n" for line in lines)
