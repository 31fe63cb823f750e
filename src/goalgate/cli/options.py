"""Options that several commands take."""

from typing import Annotated

import typer

from goalgate.reports.formats import FORMATS

Config = Annotated[str | None, typer.Option(metavar="FILE", help="The config file, instead of goalgate.yaml.")]
Format = Annotated[str, typer.Option(help=f"One of {', '.join(FORMATS)}.", autocompletion=lambda: list(FORMATS))]
TextOrJson = Annotated[str, typer.Option(help="text or json.", autocompletion=lambda: ["text", "json"])]
Output = Annotated[str | None, typer.Option(metavar="FILE", help="Write the format to a file; the terminal gets text.")]
AllowPolicyChange = Annotated[
    bool, typer.Option("--allow-policy-change", help="For a person: accept a change that loosens the rules.")
]
Reason = Annotated[str, typer.Option(help="Why; `goalgate log` shows it.")]
