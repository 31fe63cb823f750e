"""Every command's options and help. The work is in one module per command, imported when it runs."""

from collections.abc import Sequence
from itertools import pairwise
from typing import Annotated

import typer

from goalgate import __version__
from goalgate.checks.registry import CHECKS
from goalgate.cli.options import Config, Format, Output
from goalgate.cli.output import deliver
from goalgate.core.errors import CannotJudge
from goalgate.core.verdict import Report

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
    """Advance or block a change to a Python repository, by deterministic gates.

    Exit codes: 0 pass; 1 blocked, mend and retry; 2 could not judge; 3 a person must step in.
    """


@app.command(rich_help_panel=CODE)
def check(
    paths: Annotated[list[str] | None, typer.Argument(help="Report only on these files and folders.")] = None,
    gate: Annotated[list[str] | None, typer.Option(metavar="ID", help="Run this gate's checks.")] = None,
    check: Annotated[
        list[str] | None, typer.Option(metavar="ID", help="Run this check.", autocompletion=lambda: list(CHECKS))
    ] = None,
    staged: Annotated[bool, typer.Option("--staged", help="Leave out files that are not in git's index.")] = False,
    watch: Annotated[bool, typer.Option("--watch", help="Check again whenever a file changes.")] = False,
    config: Config = None,
    format: Format = "text",
    output: Output = None,
) -> None:
    """Run the static checks."""
    from goalgate.cli import check as command

    def work() -> Report:
        return command.check(paths or (), gate or (), check or (), staged, config)

    if watch:
        from goalgate.cli.watch import watch as keep_checking

        keep_checking(work, config, format, output)
    deliver(work, format, output)


@app.command(rich_help_panel=CODE)
def validate_edit(
    paths: Annotated[list[str], typer.Argument(help="The edited files.")],
    stdin: Annotated[bool, typer.Option("--stdin", help="Judge proposed content, without writing it.")] = False,
    config: Config = None,
    format: Format = "text",
    output: Output = None,
) -> None:
    """Report the violations in edited files, and those elsewhere that stem from them."""
    from goalgate.cli import check as command

    deliver(lambda: command.validate_edit(paths, stdin, config), format, output)
