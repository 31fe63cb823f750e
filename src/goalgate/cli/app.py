"""Every command's options and help. The work is in `api`, whose modules are imported when they run."""

import sys
from collections.abc import Sequence
from itertools import pairwise
from typing import Annotated

import typer

from goalgate import __version__
from goalgate.api.session import Session
from goalgate.checks.registry import CHECKS
from goalgate.cli import everyday
from goalgate.cli.options import AllowPolicyChange, Config, Format, Output, Reason, TextOrJson
from goalgate.cli.output import deliver, in_session, require_text_or_json, show, tell
from goalgate.cli.printing import print_event, print_patch, save_page
from goalgate.core.errors import CannotJudge
from goalgate.core.verdict import Report
from goalgate.reports.terminal import PIPE, terminal_of

CODE, CHANGE, SETUP, INSPECT = "Check code", "Gate a change", "Set up", "Look inside"

app = typer.Typer(
    no_args_is_help=True, pretty_exceptions_enable=False, context_settings={"help_option_names": ["-h", "--help"]}
)


def run(arguments: Sequence[str]) -> None:
    try:
        app(list(arguments), prog_name="goalgate")
    except SystemExit as leaving:
        # typer has explained bad usage on stderr; a program that asked for JSON still gets its one object.
        wants_json = "--format=json" in arguments or ("--format", "json") in pairwise(arguments)
        if leaving.code == 2 and wants_json and leaving.__context__ is not None:
            problem = str(leaving.__context__)
            deliver(lambda: _refuse(problem), "json")
        raise


def _refuse(problem: str) -> Report:
    raise CannotJudge(f"bad usage: {problem}")


def _print_version(wanted: bool) -> None:
    if wanted:
        print(f"goalgate {__version__}")
        raise typer.Exit


@app.callback()
def goalgate(
    version: Annotated[
        bool, typer.Option("--version", callback=_print_version, is_eager=True, help="Show the version.")
    ] = False,
) -> None:
    """Check a change to a Python repository, and let it move on or block it.

    Exit codes: 0 pass; 1 blocked, fix and retry; 2 could not judge; 3 a person must step in.
    """


@app.command(rich_help_panel=CODE)
def check(
    paths: Annotated[list[str] | None, typer.Argument(help="Report only on these files and folders.")] = None,
    gate: Annotated[list[str] | None, typer.Option(metavar="ID", help="Run this gate's checks.")] = None,
    check: Annotated[
        list[str] | None, typer.Option(metavar="ID", help="Run this check.", autocompletion=lambda: list(CHECKS))
    ] = None,
    staged: Annotated[bool, typer.Option("--staged", help="Judge what is staged in git's index.")] = False,
    watch: Annotated[bool, typer.Option("--watch", help="Check again whenever a file changes.")] = False,
    config: Config = None,
    format: Format = "text",
    output: Output = None,
) -> None:
    """Check the code without running it."""
    everyday.check(paths or (), gate or (), check or (), staged, watch, config, format, output)


@app.command(rich_help_panel=CODE)
def validate_edit(
    paths: Annotated[list[str], typer.Argument(help="The edited files.")],
    stdin: Annotated[
        bool,
        typer.Option("--stdin", help="Check the content on standard input as if it were saved to the one file given."),
    ] = False,
    config: Config = None,
    format: Format = "text",
    output: Output = None,
) -> None:
    """Check edited files, and report what they break elsewhere."""
    everyday.validate_edit(paths, stdin, config, format, output)


@app.command(rich_help_panel=CODE)
def fix(
    paths: Annotated[list[str] | None, typer.Argument(help="Fix only the violations in these places.")] = None,
    diff: Annotated[bool, typer.Option("--diff", help="Show the changes, and write nothing.")] = False,
    config: Config = None,
    format: Format = "text",
    output: Output = None,
) -> None:
    """Make the automatic fixes: annotate with an interface, extract a Protocol, rename a factory."""
    from goalgate.api import fix as api

    def preview(session: Session) -> Report:
        report, patch = api.preview(session, paths or ())
        if format == "text":
            print_patch(patch)
        return report

    if diff:
        deliver(in_session(config, preview), format, output)
    deliver(in_session(config, lambda session: api.fix(session, paths or ())), format, output)


@app.command(rich_help_panel=CHANGE)
def start(
    name: Annotated[str, typer.Argument(help="Names the change, and its spec specs/NAME.md.")],
    workflow: Annotated[str | None, typer.Option(help="sdlc, tdd, refactor or your own; else the config's.")] = None,
    base: Annotated[str | None, typer.Option(metavar="REF", help="Count the commits since REF as part of it.")] = None,
    again: Annotated[bool, typer.Option("--again", help="For a person: abandon the change in progress.")] = False,
    config: Config = None,
    format: Format = "text",
) -> None:
    """Begin a change on this branch."""
    from goalgate.api import start as api

    deliver(in_session(config, lambda session: api.start(session, name, workflow, base, again)), format)


@app.command(rich_help_panel=CHANGE)
def status(config: Config = None, format: Format = "text", output: Output = None) -> None:
    """Show which goals the change has met, and what to do next."""
    everyday.status(config, format, output)


@app.command(rich_help_panel=CHANGE)
def advance(
    to: Annotated[str | None, typer.Option(metavar="GOAL", help="Stop at this goal.")] = None,
    again: Annotated[
        bool, typer.Option("--again", help="Run the tests, the tools and any blocked command again.")
    ] = False,
    code_first: Annotated[
        bool,
        typer.Option("--code-first", help="Check that the new tests fail on the code as it was before this change."),
    ] = False,
    allow_policy_change: AllowPolicyChange = False,
    config: Config = None,
    format: Format = "text",
    output: Output = None,
) -> None:
    """Move the change forward until a gate blocks it."""
    everyday.advance(to, again, code_first, allow_policy_change, config, format, output)


@app.command(rich_help_panel=CHANGE)
def approve(
    goal: Annotated[str, typer.Argument(help="The goal that waits for approval.")],
    reason: Reason,
    config: Config = None,
    format: Format = "text",
) -> None:
    """For a person: sign a goal off. The approval lapses when what was approved changes."""
    from goalgate.api import advance as api

    deliver(in_session(config, lambda session: api.approve(session, goal, reason)), format)


@app.command(rich_help_panel=CHANGE)
def resume(reason: Reason, config: Config = None, format: Format = "text") -> None:
    """For a person: let a change go on after it has used up its retries."""
    from goalgate.api import advance as api

    deliver(in_session(config, lambda session: api.resume(session, reason)), format)


@app.command(rich_help_panel=CHANGE)
def ci(
    base: Annotated[str, typer.Option(metavar="REF", help="The branch that the change will merge into.")],
    allow_policy_change: AllowPolicyChange = False,
    approved: Annotated[list[str] | None, typer.Option(metavar="GOAL", help="For a person: approve a goal.")] = None,
    config: Config = None,
    format: Format = "text",
    output: Output = None,
) -> None:
    """Judge this branch's commits by the whole workflow, with the base branch's settings."""
    from goalgate.api import ci as api

    deliver(
        in_session(config, lambda session: api.ci(session, base, allow_policy_change, approved or ())), format, output
    )


@app.command(rich_help_panel=INSPECT)
def log(
    record: Annotated[str | None, typer.Argument(metavar="ID", help="An attempt: show its diff and feedback.")] = None,
    restore: Annotated[str | None, typer.Option(metavar="DIR", help="Write that attempt's files here.")] = None,
    every_change: Annotated[bool, typer.Option("--all", help="Show every change, not only this branch's.")] = False,
    verify: Annotated[bool, typer.Option("--verify", help="Exit 1 if the record of attempts was altered.")] = False,
    stats: Annotated[bool, typer.Option("--stats", help="Count attempts and pass rates by gate.")] = False,
    export: Annotated[bool, typer.Option("--export", help="Write the attempts as JSON Lines, for training.")] = False,
    config: Config = None,
    format: TextOrJson = "text",
    output: Annotated[str | None, typer.Option(metavar="FILE", help="Write to a file.")] = None,
) -> None:
    """Show the attempts of the change as a tree, or one of them in full."""
    from goalgate.api import log as api

    def work(session: Session) -> str:
        _require_one_job(record, restore, [every_change, verify, stats, export])
        require_text_or_json(format)
        trace = api.Log(session, format, PIPE if output else terminal_of(sys.stdout))
        if record is not None:
            return trace.one(record) if restore is None else trace.restore(record, restore)
        if export:
            return trace.examples()
        return trace.stats() if stats else trace.tree(every_change)

    if verify and not (record or restore or every_change or stats or export):
        deliver(in_session(config, api.verify), format, output)
    show(in_session(config, work), format, output)


def _require_one_job(record: str | None, restore: str | None, flags: Sequence[bool]) -> None:
    if restore is not None and record is None:
        raise CannotJudge("--restore needs a record: `goalgate log ID --restore DIR`")
    if sum([record is not None, *flags]) > 1:
        raise CannotJudge("give only one of ID, --all, --verify, --stats and --export; --output FILE names a file")


@app.command(rich_help_panel=INSPECT)
def graph(
    diagram: Annotated[
        str, typer.Argument(help="net (the workflow), trace (the attempts), layers or modules.")
    ] = "net",
    config: Config = None,
    format: Annotated[str, typer.Option(help="mermaid or dot.", autocompletion=lambda: ["mermaid", "dot"])] = "mermaid",
    output: Annotated[str | None, typer.Option(metavar="FILE", help="Write to a file.")] = None,
) -> None:
    """Draw the workflow, the attempts so far, or the layers or modules with their forbidden imports."""
    from goalgate.api import graph as api

    show(in_session(config, lambda session: api.graph(session, diagram, format)), format, output)


@app.command(rich_help_panel=INSPECT)
def report(
    config: Config = None,
    format: Annotated[str, typer.Option(help="How to say where the page is: text or json.")] = "text",
    output: Annotated[str | None, typer.Option(metavar="FILE", help="Instead of .goalgate/report.html.")] = None,
) -> None:
    """Write one self-contained HTML page: the workflow, the violations, the layers and the attempts."""
    from goalgate.api import report as api

    def work(session: Session) -> str:
        require_text_or_json(format)
        return save_page(session, api.report_page(session), output, format)

    show(in_session(config, work), format)


@app.command(rich_help_panel=INSPECT)
def explain(
    name: Annotated[str | None, typer.Argument(metavar="ID", help="A check, rule, gate or goal.")] = None,
    peas: Annotated[bool, typer.Option("--peas", help="Describe the workflow as a task for an agent.")] = False,
    config: Config = None,
    format: TextOrJson = "text",
) -> None:
    """Say what a check, rule, gate or goal demands, and why; with no ID, list them."""
    from goalgate.api import explain as api

    tell(in_session(config, lambda session: api.explain(session, name, peas)), format)


@app.command(rich_help_panel=SETUP)
def init(config: Config = None, format: TextOrJson = "text") -> None:
    """Write a short goalgate.yaml from what is detected."""
    from goalgate.api import init as api

    tell(in_session(None, lambda session: api.init(session, config)), format)


@app.command(rich_help_panel=SETUP)
def baseline(
    prune: Annotated[bool, typer.Option("--prune", help="Drop the fixed entries, and add none.")] = False,
    static: Annotated[
        bool, typer.Option("--static", help="Leave out the tests, mypy, ruff, the formatter and docs.")
    ] = False,
    config: Config = None,
    format: Format = "text",
) -> None:
    """Record today's violations, so that only new ones block."""
    from goalgate.api import baseline as api

    deliver(in_session(config, lambda session: api.baseline(session, prune, static)), format)


def _installable() -> list[str]:
    from goalgate.install.registry import INSTALLERS

    return list(INSTALLERS)


@app.command(rich_help_panel=SETUP)
def install(
    tool: Annotated[
        str,
        typer.Argument(help="just, pre-commit, github, claude, codex, gemini or cursor.", autocompletion=_installable),
    ],
    source: Annotated[
        str | None, typer.Option("--from", metavar="URL[@REF]", help="Where pre-commit and CI get goalgate.")
    ] = None,
    config: Config = None,
    format: TextOrJson = "text",
) -> None:
    """Add goalgate to another tool's settings, keeping all else in them."""
    from goalgate.api import install as api

    tell(in_session(config, lambda session: api.install(session, tool, source)), format)


@app.command(rich_help_panel=SETUP)
def hook(agent: Annotated[str, typer.Argument(help="claude, codex, gemini or cursor.")], config: Config = None) -> None:
    """Answer a coding agent's event, read from stdin. `install` sets this up."""
    from goalgate.cli import hook as answering

    answering.hook(agent, config)


@app.command(rich_help_panel=CHANGE)
def drive(
    agent: Annotated[
        str, typer.Option(metavar="CMD", help="A shell command; it gets the prompt on stdin, and as {prompt_file}.")
    ],
    timeout: Annotated[int, typer.Option(metavar="SECONDS", min=1, help="For each attempt.")] = 1800,
    to: Annotated[str | None, typer.Option(metavar="GOAL", help="Stop at this goal.")] = None,
    config: Config = None,
    format: Format = "text",
) -> None:
    """Have an agent work through the unmet goals, keeping only what passes."""
    from goalgate.api import drive as api

    deliver(in_session(config, lambda session: api.drive(session, agent, timeout, to, print_event)), format)
