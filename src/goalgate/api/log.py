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
from goalgate.reports.terminal import Terminal
from goalgate.runners.git.snapshots import Repository
from goalgate.runners.scratch import scratch_folder
from goalgate.trace.attempts import ATTEMPT, gate_stats
from goalgate.trace.store import Record


class Log:
    def __init__(self, session: Session, format: str, terminal: Terminal) -> None:
        self.session, self.format = session, format
        self.trace = session.trace
        self.terminal = terminal

    def tree(self, every_change: bool) -> str:
        if every_change:
            records = self.trace.records()
        else:
            records = local.history.records if (local := current_change(self.session)) else []
        lines = [] if records else [printable(no_change(self.session))]
        for change in dict.fromkeys(record.change for record in records):
            lines += history.tree_lines(self.trace, [r for r in records if r.change == change], self.terminal)
        attempts = [export.record_data(record) for record in records if record.kind == ATTEMPT]
        events = [export.record_data(record) for record in records if record.kind != ATTEMPT]
        return self._either(lines, {"attempts": attempts, "events": events})

    def one(self, given: str) -> str:
        record = self._record(given)
        detail, diff = self.trace.detail(record), self._diff(record)
        lines = history.record_lines(record, detail, diff, self.terminal)
        return self._either(lines, export.full_record_data(record, detail, diff))

    def restore(self, given: str, folder: str) -> str:
        record = self._record(given)
        if "tree" not in record.body:
            raise CannotJudge(f"record {record.id} ({record.kind}) has no files")
        if os.path.lexists(folder) and (not os.path.isdir(folder) or os.listdir(folder)):
            raise CannotJudge("--restore needs a new or empty folder, so that it overwrites nothing", folder)
        with scratch_folder() as scratch:
            Repository(self.session.root).export(record.body["tree"], scratch)
            shutil.copytree(scratch, folder, symlinks=True, dirs_exist_ok=True)
        said = printable(f"Restored the files of #{record.id} to {folder}")
        return self._either([said], {"id": record.id, "restored": folder})

    def stats(self) -> str:
        stats = gate_stats(self.trace.records())
        lines = history.stats_lines(stats) if stats else ["no attempt has been recorded"]
        return self._either(lines, {"gates": [gate._asdict() for gate in stats]})

    def examples(self) -> str:
        return "".join(map(json_text, export.examples(self.trace, self.trace.records(), self._diff)))

    def _record(self, given: str) -> Record:
        records = {str(record.id): record for record in self.trace.records()}
        if (found := records.get(given.removeprefix("#"))) is None:
            raise CannotJudge(f"the trace has no record '{given}'; `goalgate log --all` lists them")
        return found

    def _diff(self, record: Record) -> str:
        before, tree = record.body.get("before"), record.body.get("tree", "")
        return Repository(self.session.root).diff(before, tree) if before and before != tree else ""

    def _either(self, lines: Iterable[str], data: dict[str, Any]) -> str:
        return json_text({"schema": SCHEMA_VERSION, **data}) if self.format == "json" else log_lines(list(lines))


def verify(session: Session) -> Report:
    trace = session.trace
    steps = (f"Restore {TRACE_FILE} from a copy; or move it aside, and run `goalgate start` again.",)
    if problems := trace.verify():
        return Report(
            Verdict.RETRY, [Violation(TRACE_FILE, 0, 0, found, found, steps, check="trace") for found in problems]
        )
    intact = f"the trace is intact: {counted(len(trace.records()), 'record')}"
    return Report(Verdict.PASS, notes=[intact if trace.exists() else "there is no trace to verify"])
