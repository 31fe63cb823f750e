"""The error boundary, and the way out for every report."""

import os
import sys
from collections.abc import Callable
from typing import NoReturn, TypeVar

from goalgate.api.session import Session
from goalgate.core.errors import CannotJudge, unknown
from goalgate.core.files import write_atomically
from goalgate.core.verdict import EXIT_CODES, Report, Verdict
from goalgate.reports.formats import FORMATS, HOSTED, render, require_format
from goalgate.reports.progress import announce_slow_step, progress
from goalgate.reports.terminal import terminal_of

Result = TypeVar("Result")


def in_session(config: str | None, work: Callable[[Session], Result]) -> Callable[[], Result]:
    """The work, to be done on the project around the current folder."""

    def run() -> Result:
        with Session(os.getcwd(), config, announce_slow_step) as session:
            return work(session)

    return run


def guarded(work: Callable[[], Report]) -> Report:
    """A user's mistake becomes a sentence, and a crash a log file. Neither is a pass."""
    try:
        return work()
    except BrokenPipeError:
        raise
    except Exception as error:
        return Report(Verdict.CANNOT_JUDGE, error=explained(error))


def explained(error: Exception) -> str:
    if isinstance(error, OSError) and error.filename and not error.filename2:
        return f"{error.filename}: {error.strerror}"
    return str(error) if isinstance(error, CannotJudge | OSError) else f"goalgate crashed: {error!r}{_log_crash()}"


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
    sys.exit(EXIT_CODES[publish(work, format, output).verdict])


def publish(work: Callable[[], Report], format: str = "text", output: str | None = None) -> Report:
    def checked() -> Report:
        require_format(format)
        with progress("working"):
            return work()

    def sent() -> Report:
        if format == "github" and (summary := os.environ.get("GITHUB_STEP_SUMMARY")):
            with open(summary, "a", encoding="utf-8") as file:
                file.write(render("markdown", report))
        if output or format != "text":
            rendered = render(format, _from_repository_top(report) if format in HOSTED else report)
            write(rendered, output)
        return report

    report = guarded(checked)
    concluded = guarded(sent) if format in FORMATS else report
    went_to_stdout = format in FORMATS and format != "text" and not output and concluded is report
    if not went_to_stdout:
        from goalgate.reports import text

        stream = sys.stderr if concluded.error else sys.stdout
        stream.write(text.render(concluded, terminal_of(stream)))
    return concluded


def write(content: str, output: str | None) -> None:
    if not output:
        sys.stdout.write(content)
        return
    encoded = content.encode(errors="backslashreplace")
    try:
        if os.path.exists(output) and not os.path.isfile(output):
            # A device or a pipe is written to, never replaced.
            with open(output, "wb") as file:
                file.write(encoded)
        else:
            write_atomically(output, encoded)
    except OSError as error:
        raise CannotJudge(f"cannot write the report: {error.strerror}", output) from None


def _from_repository_top(report: Report) -> Report:
    from posixpath import normpath

    from goalgate.config.policy import find_root
    from goalgate.core.git import git_folder
    from goalgate.runners.git.snapshots import Repository

    if not report.violations or not git_folder(root := find_root(os.path.realpath(os.getcwd()))):
        return report
    prefix = Repository(root).prefix
    return report._replace(
        violations=[v._replace(path=v.path and normpath(prefix + v.path)) for v in report.violations]
    )


def require_text_or_json(format: str) -> None:
    if format not in ("text", "json"):
        raise CannotJudge(unknown("format", format, ("text", "json")))


def tell(work: Callable[[], str], format: str) -> None:
    """For a command that only has something to say. In JSON, its lines are the notes of a passing report."""

    def said() -> str:
        require_text_or_json(format)
        content = work()
        return render(format, Report(Verdict.PASS, notes=content.splitlines())) if format == "json" else content

    show(said, format)


def show(work: Callable[[], str], format: str = "text", output: str | None = None) -> None:
    """For a command whose result is text, and no verdict."""

    def printed() -> Report:
        with progress("working"):
            content = work()
        write(content, output)
        return Report(Verdict.PASS)

    if (report := guarded(printed)).error:
        deliver(lambda: report, "json" if format == "json" else "text")
