"""`log`: the attempts as a tree, one record in full, its files, and the whole trace checked, counted or exported."""

import os
import shutil
from collections.abc import Iterable
from typing import Any

from goalgate.api.changes import current_change, no_change
from goalgate.api.session import Session
from goalgate.core.errors import CannotJudge
from goalgate.core.files import TRACE_FILE
from goalgate.core.names import counted
from goalgate.core.verdict import Report, Verdict
from goalgate.core.violation import Violation
from goalgate.reports import export, history
from goalgate.reports.as_json import SCHEMA_VERSION
from goalgate.reports.escaping import json_text, log_lines, printable
from goalgate.reports.stats_table import stats_lines
from goalgate.reports.terminal import Terminal
from goalgate.runners.git.snapshots import Repository
from goalgate.runners.scratch import scratch_folder
from goalgate.trace.attempts import gate_stats
from goalgate.trace.records import AgentEdit, Attempt, Kind, Moved, Record, Resume


class Log:
    def __init__(self, session: Session, format: str, terminal: Terminal) -> None:
        self.session, self.format = session, format
        self.trace = session.trace
        self.terminal = terminal

    def tree(self, every_change: bool) -> str:
        records = self.trace.records() if every_change else self._records_of_this_branch()
        by_change: dict[int, list[Record]] = {}
        for record in records:
            by_change.setdefault(record.change, []).append(record)
        lines = [] if records else [printable(no_change(self.session))]
        for of_one_change in by_change.values():
            lines += history.tree_lines(self.trace, of_one_change, self.terminal)
        attempts = [export.record_data(record) for record in records if record.kind == Kind.ATTEMPT]
        events = [export.record_data(record) for record in records if record.kind != Kind.ATTEMPT]
        return self._text_or_json(lines, {"attempts": attempts, "events": events})

    def one(self, given: str) -> str:
        record = self._record(given)
        detail, diff = self.trace.detail(record), self._diff(record)
        lines = history.record_lines(record, detail, diff, self.terminal)
        return self._text_or_json(lines, export.full_record_data(record, detail, diff))

    def restore(self, given: str, folder: str) -> str:
        record = self._record(given)
        if isinstance(record, Resume | Moved):
            raise CannotJudge(f"record {record.id} ({record.kind}) has no files")
        if os.path.lexists(folder) and (not os.path.isdir(folder) or os.listdir(folder)):
            raise CannotJudge("--restore needs a new or empty folder, so that it overwrites nothing", folder)
        with scratch_folder() as scratch:
            Repository(self.session.root).export(record.tree, scratch)
            shutil.copytree(scratch, folder, symlinks=True, dirs_exist_ok=True)
        said = printable(f"Restored the files of #{record.id} to {folder}")
        return self._text_or_json([said], {"id": record.id, "restored": folder})

    def stats(self) -> str:
        stats = gate_stats(self.trace.records())
        lines = stats_lines(stats, self.terminal) if stats else ["no attempt has been recorded"]
        return self._text_or_json(lines, {"gates": [gate._asdict() for gate in stats]})

    def examples(self) -> str:
        return "".join(map(json_text, export.examples(self.trace, self.trace.records(), self._diff)))

    def _records_of_this_branch(self) -> list[Record]:
        local = current_change(self.session)
        return local.history.records if local else []

    def _record(self, given: str) -> Record:
        records = {str(record.id): record for record in self.trace.records()}
        found = records.get(given.removeprefix("#"))
        if found is None:
            raise CannotJudge(f"the trace has no record '{given}'; `goalgate log --all` lists them")
        return found

    def _diff(self, record: Record) -> str:
        if isinstance(record, Attempt | AgentEdit) and record.before != record.tree:
            return Repository(self.session.root).diff(record.before, record.tree)
        return ""

    def _text_or_json(self, lines: Iterable[str], data: dict[str, Any]) -> str:
        if self.format == "json":
            return json_text({"schema": SCHEMA_VERSION, **data})
        return log_lines(list(lines))


def verify(session: Session) -> Report:
    trace = session.trace
    steps = (f"Restore {TRACE_FILE} from a copy; or move it aside, and run `goalgate start` again.",)
    if problems := trace.verify():
        return Report(
            Verdict.RETRY, [Violation(TRACE_FILE, 0, 0, found, found, steps, check="trace") for found in problems]
        )
    intact = f"the trace is intact: {counted(len(trace.records()), 'record')}"
    return Report(Verdict.PASS, notes=[intact if trace.exists() else "there is no trace to verify"])
