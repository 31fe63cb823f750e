"""The table of `log --stats`."""

from collections.abc import Sequence

from goalgate.reports.escaping import printable
from goalgate.reports.terminal import Terminal
from goalgate.trace.attempts import GateStats

_HEADINGS = ("gate", "attempts", "passed", "retried", "fatal", "not judged", "pass rate", "first try", "per pass")
# On a narrower screen rich would cut figures off, whereas plain lines only wrap.
_NARROWEST_FOR_RICH = 70


def stats_lines(stats: Sequence[GateStats], terminal: Terminal) -> list[str]:
    rows = [_cells(gate) for gate in stats]
    # A pipe has no width.
    if terminal.width >= _NARROWEST_FOR_RICH:
        return _rich_table(rows, terminal)
    return _plain_table(rows)


def _cells(stats: GateStats) -> list[str]:
    return [
        printable(stats.gate),
        str(stats.attempts),
        str(stats.passed),
        str(stats.retried),
        str(stats.fatal),
        str(stats.not_judged),
        _figure(stats.pass_rate, ".0%"),
        _figure(stats.first_try_rate, ".0%"),
        _figure(stats.attempts_per_pass, ".1f"),
    ]


def _figure(value: float | None, format_spec: str) -> str:
    return "-" if value is None else format(value, format_spec)


def _plain_table(rows: Sequence[Sequence[str]]) -> list[str]:
    table = [_HEADINGS, *rows]
    name_width, *figure_widths = (max(map(len, column)) for column in zip(*table, strict=True))
    lines = []
    for name, *figures in table:
        aligned = [figure.rjust(width) for figure, width in zip(figures, figure_widths, strict=True)]
        lines.append("  ".join([name.ljust(name_width), *aligned]))
    return lines


def _rich_table(rows: Sequence[Sequence[str]], terminal: Terminal) -> list[str]:
    from io import StringIO

    from rich import box
    from rich.console import Console
    from rich.table import Table
    from rich.text import Text

    table = Table(
        box=box.SIMPLE_HEAD if terminal.draws else box.ASCII, show_edge=False, pad_edge=False, collapse_padding=True
    )
    name_heading, *figure_headings = _HEADINGS
    table.add_column(name_heading, style="cyan", overflow="fold")
    for heading in figure_headings:
        table.add_column(heading.replace(" ", "\n"), justify="right", no_wrap=True)
    for row in rows:
        # As a plain string, a gate's name would be read as rich's markup.
        table.add_row(*(Text(terminal.encodable(cell)) for cell in row))
    output = StringIO()
    console = Console(
        file=output,
        width=terminal.width,
        force_terminal=False,
        color_system="standard" if terminal.colour else None,
        legacy_windows=False,
    )
    console.print(table)
    return output.getvalue().splitlines()
