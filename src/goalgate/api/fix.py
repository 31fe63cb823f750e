"""`fix`."""

import difflib
import os
from collections.abc import Sequence

from goalgate.api.check import existing
from goalgate.api.session import Session
from goalgate.core.errors import CannotJudge
from goalgate.core.names import counted, within
from goalgate.core.verdict import Report, Verdict
from goalgate.core.violation import errors, ordered
from goalgate.fixes import journal
from goalgate.fixes.plan import Plan


def fix(session: Session, paths: Sequence[str]) -> Report:
    with journal.exclusively(session.root):
        recovered = journal.recover(session.root)
        plan, rewrites = _plan(session, paths)
        if rewrites:
            journal.write_all(session.root, rewrites)
    notes = [f"completed an interrupted run over {counted(recovered, 'file')}"] if recovered else []
    return _report(plan, "fixed", [*notes, f"changed {', '.join(rewrites)}" if rewrites else "changed no files"])


def preview(session: Session, paths: Sequence[str]) -> tuple[Report, bytes]:
    """What `fix` would do, and its patch byte for byte."""
    if journal.unfinished(session.root):
        raise CannotJudge("an earlier run was interrupted; run `goalgate fix` to complete it")
    plan, rewrites = _plan(session, paths)
    patch = b"".join(_patch(path, before, after) for path, (before, after) in rewrites.items())
    report = _report(plan, "would fix", [f"would change {counted(len(rewrites), 'file')}"])
    return report._replace(diff=patch.decode(errors="replace")), patch


def _plan(session: Session, paths: Sequence[str]) -> tuple[Plan, journal.Rewrites]:
    places = [existing(session, path) for path in paths] or [""]
    plan = Plan(session.project, lambda path: any(not place or within(path, place, "/") for place in places))
    return plan, {path: (plan.originals[path], after) for path, after in sorted(plan.files.items())}


def _report(plan: Plan, verb: str, closing: list[str]) -> Report:
    left = [v._replace(message=f"{v.message}\nnot fixed: {plan.reasons[v.key]}") for v in plan.remaining]
    left += [violation for violation in plan.findings.violations if violation.check == "parses"]
    notes = [note for edit in plan.edits for note in (f"{verb}: {edit.summary}", *edit.notes)]
    others = len(errors(plan.findings.violations)) - len(errors(left))
    rest = f"Run `goalgate check` for the {counted(others, 'other error')}." if others else ""
    verdict = Verdict.RETRY if errors(left) else Verdict.PASS
    return Report(
        verdict, ordered(left), [*notes, *closing], plan.findings.held_back, len(plan.project.files), next_step=rest
    )


def _patch(path: str, before: bytes | None, after: bytes) -> bytes:
    name = os.fsencode(path) + b"\t" * (" " in path)
    old, new = (content.splitlines(keepends=True) for content in (before or b"", after))
    lines = difflib.diff_bytes(
        difflib.unified_diff, old, new, b"/dev/null" if before is None else b"a/" + name, b"b/" + name
    )
    return b"".join(line if line.endswith(b"\n") else line + b"\n\\ No newline at end of file\n" for line in lines)
