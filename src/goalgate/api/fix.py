"""`fix`."""

import difflib
import os
from collections.abc import Sequence

from goalgate.api.check import existing, is_in_any
from goalgate.api.session import Session
from goalgate.core.errors import CannotJudge
from goalgate.core.names import counted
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
    notes = []
    if recovered:
        notes.append(f"completed an interrupted run over {counted(recovered, 'file')}")
    notes.append(f"changed {', '.join(rewrites)}" if rewrites else "changed no files")
    return _report(plan, "fixed", notes)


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
    plan = Plan(session.project, lambda path: is_in_any(path, places))
    return plan, {path: (plan.originals[path], after) for path, after in sorted(plan.files.items())}


def _report(plan: Plan, verb: str, closing: list[str]) -> Report:
    left = [v._replace(message=f"{v.message}\nnot fixed: {plan.reasons[v.key]}") for v in plan.remaining]
    left += [violation for violation in plan.findings.violations if violation.check == "parses"]
    notes = []
    for edit in plan.edits:
        notes += [f"{verb}: {edit.summary}", *edit.notes]
    others = len(errors(plan.findings.violations)) - len(errors(left))
    rest = f"Run `goalgate check` for the {counted(others, 'other error')}." if others else ""
    verdict = Verdict.RETRY if errors(left) else Verdict.PASS
    return Report(
        verdict, ordered(left), [*notes, *closing], plan.findings.held_back, len(plan.project.files), next_step=rest
    )


def _patch(path: str, before: bytes | None, after: bytes) -> bytes:
    name = os.fsencode(path)
    if b" " in name:
        # As in git's patches, a tab marks the end of a name with spaces.
        name += b"\t"
    old_name = b"/dev/null" if before is None else b"a/" + name
    old_lines, new_lines = (before or b"").splitlines(keepends=True), after.splitlines(keepends=True)
    lines = difflib.diff_bytes(difflib.unified_diff, old_lines, new_lines, old_name, b"b/" + name)
    return b"".join(line if line.endswith(b"\n") else line + b"\n\\ No newline at end of file\n" for line in lines)
