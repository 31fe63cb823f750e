"""The commands that both argument parsers lead to."""

import sys
from collections.abc import Sequence

from goalgate.api.session import Session
from goalgate.cli.output import deliver, in_session
from goalgate.core.errors import CannotJudge
from goalgate.core.verdict import Report
from goalgate.source.files.scanning import MAX_BYTES


def check(
    paths: Sequence[str] = (),
    gate: Sequence[str] = (),
    check: Sequence[str] = (),
    staged: bool = False,
    watch: bool = False,
    config: str | None = None,
    format: str = "text",
    output: str | None = None,
) -> None:
    from goalgate.api import check as api

    work = in_session(config, lambda session: api.check(session, paths, gate, check, staged))
    if watch:
        from goalgate.cli.watch import watch as keep_checking

        keep_checking(work, config, format, output)
    deliver(work, format, output)


def validate_edit(
    paths: Sequence[str],
    stdin: bool = False,
    config: str | None = None,
    format: str = "text",
    output: str | None = None,
) -> None:
    from goalgate.api import check as api

    def work(session: Session) -> Report:
        if not stdin:
            return api.validate_edit(session, paths)
        if len(paths) != 1:
            raise CannotJudge("--stdin takes the proposed content of exactly one file")
        return api.validate_content(session, paths[0], sys.stdin.buffer.read(MAX_BYTES + 1))

    deliver(in_session(config, work), format, output)


def status(config: str | None = None, format: str = "text", output: str | None = None) -> None:
    from goalgate.api import status as api

    deliver(in_session(config, api.status), format, output)


def advance(
    to: str | None = None,
    again: bool = False,
    code_first: bool = False,
    allow_policy_change: bool = False,
    config: str | None = None,
    format: str = "text",
    output: str | None = None,
) -> None:
    from goalgate.api import advance as api

    work = in_session(config, lambda session: api.advance(session, to, again, code_first, allow_policy_change))
    deliver(work, format, output)
