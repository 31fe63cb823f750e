"""Typed records give back the stored format, and the table of `log --stats` suits its output."""

import json
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest

from goalgate.core.verdict import Verdict
from goalgate.reports.diagrams import dot
from goalgate.reports.diagrams.trace import trace_diagram
from goalgate.reports.stats_table import stats_lines
from goalgate.reports.terminal import PIPE, Terminal
from goalgate.trace.attempts import GateStats
from goalgate.trace.records import Attempt, body_to_json, detail_from_json, detail_to_json, record_from_json
from goalgate.trace.replay import History
from goalgate.trace.store import Trace

STATS = [GateStats("[red]10A", 3, 1, 2, 0, 0, 0.333, 0.0, 3.0)]


def released_rows():
    with closing(sqlite3.connect(":memory:")) as database:
        database.executescript((Path(__file__).parent / "format_1/trace.sql").read_text())
        return database.execute("SELECT id, change, kind, body, detail FROM records ORDER BY id").fetchall()


def test_released_records_are_written_back_byte_for_byte():
    for number, change, kind, body, detail in released_rows():
        record = record_from_json(number, change, kind, json.loads(body))
        assert not isinstance(record, Attempt) or isinstance(record.verdict, Verdict)
        assert json.dumps(body_to_json(record)) == body
        assert json.dumps(detail_to_json(record, detail_from_json(json.loads(detail)))) == detail


def test_a_goal_that_was_first_checked_after_it_was_met_can_be_drawn(tmp_path):
    start, _, passed, following, *_ = (
        record_from_json(number, change, kind, json.loads(body)) for number, change, kind, body, _ in released_rows()
    )
    with closing(Trace(str(tmp_path))) as trace:
        history = History(trace, [])
        for record in (start, passed._replace(recheck=True), following._replace(parents=[2])):
            history.add(record)
        assert "REVIEWED" in dot.render(trace_diagram(trace, history.records))


@pytest.mark.parametrize("terminal", [PIPE, Terminal(width=40)])
def test_stats_are_plain_in_a_pipe_and_on_a_narrow_screen(terminal):
    assert stats_lines(STATS, terminal) == [
        "gate      attempts  passed  retried  fatal  not judged  pass rate  first try  per pass",
        "[red]10A         3       1        2      0           0        33%         0%       3.0",
    ]


@pytest.mark.parametrize("encoding", ["utf-8", "ascii"])
def test_stats_fit_a_terminal_with_every_figure(encoding):
    lines = stats_lines(STATS, Terminal(width=80, encoding=encoding))
    assert max(map(len, lines)) <= 80
    assert lines[-1].replace("|", " ").split() == ["[red]10A", "3", "1", "2", "0", "0", "33%", "0%", "3.0"]
    assert "".join(lines).isascii() == (encoding == "ascii")
