"""The error boundary, and the way out for every report."""

import sys
from collections.abc import Callable
from typing import NoReturn

from goalgate.core.errors import CannotJudge
from goalgate.core.files import write_atomically
from goalgate.core.verdict import CANNOT_JUDGE, EXIT_CODES, Report
from goalgate.reports.formats import render, require_format


def guarded(work: Callable[[], Report]) -> Report:
    """A user's mistake becomes a sentence, and a crash a log file. Neither is a pass."""
    try:
        return work()
    except BrokenPipeError:
        raise
    except (CannotJudge, OSError) as error:
        return Report(CANNOT_JUDGE, error=str(error))
    except Exception as error:
        return Report(CANNOT_JUDGE, error=f"goalgate crashed: {error!r}{_log_crash()}")


def _log_crash() -> str:
    import tempfile
    import traceback

    try:
        with tempfile.NamedTemporaryFile("w", prefix="goalgate-crash-", suffix=".log", delete=False) as log:
            traceback.print_exc(file=log)
    except OSError:
        return ""
    return f"; the details, for a bug report, are in {log.name}"


def deliver(work: Callable[[], Report], format: str = "text", output: str | None = None) -> NoReturn:
    """Do a command's work, print its report, and exit with its verdict."""

    def checked() -> Report:
        require_format(format)
        return work()

    def written() -> Report:
        write_atomically(output or "", render(format, report).encode(errors="backslashreplace"))
        return report

    report = guarded(checked)
    if report.error.startswith("unknown format"):
        format, output = "text", None
    if output:
        report, shown = guarded(written), "text"
    else:
        shown = format
    (sys.stderr if report.error and shown == "text" else sys.stdout).write(render(shown, report))
    sys.exit(EXIT_CODES[report.verdict])


def show(work: Callable[[], str]) -> None:
    """For a command whose result is text, and no verdict."""

    def printed() -> Report:
        sys.stdout.write(work())
        return Report("")

    if (report := guarded(printed)).error:
        deliver(lambda: report)
