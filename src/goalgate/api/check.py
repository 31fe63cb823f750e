"""`check` and `validate-edit`."""

import os
from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING

from goalgate.api.session import Session
from goalgate.config.policy import DEFAULT_GATE, Options
from goalgate.core.errors import CannotJudge
from goalgate.core.files import STATE_FOLDER, TRACE_FILE, read_bytes
from goalgate.core.git import try_git
from goalgate.core.names import within
from goalgate.core.verdict import Report, Verdict
from goalgate.core.violation import Violation, errors, ordered
from goalgate.engine.static import run_static
from goalgate.source.files.scanning import MAX_BYTES
from goalgate.source.project import Project

if TYPE_CHECKING:
    from goalgate.workflow.local import LocalChange


def check(
    session: Session,
    paths: Sequence[str] = (),
    gate: Sequence[str] = (),
    check: Sequence[str] = (),
    staged: bool = False,
) -> Report:
    places = [existing(session, path) for path in paths]
    gates = gate if gate or check else [DEFAULT_GATE]
    if staged:
        from goalgate.api.staged import staged_project

        with staged_project(session) as project:
            report = judge(project, [*project.policy.checks_of(gates), *check], named=check)
    else:
        report = judge(session.project(), [*session.policy.checks_of(gates), *check], named=check)
    report = report._replace(unfolded=len(check) == 1 and not gate)
    if not places or "" in places:
        return report
    return _with_violations(report, [found for found in report.violations if is_in_any(found.path, places)])


def validate_edit(session: Session, paths: Sequence[str]) -> Report:
    return judge_edit(session, [existing(session, path, or_deleted=True) for path in paths])


def validate_content(session: Session, path: str, content: bytes) -> Report:
    """As `validate_edit`, for content that is not written yet."""
    return judge_edit(session, [], {session.relative(path): content})


def judge_edit(
    session: Session, paths: Sequence[str], proposed: Mapping[str, bytes | None] = {}, gate: str = DEFAULT_GATE
) -> Report:
    """The violations in edited files or proposed content, and those that stem from them; given neither, all."""
    edited = [*paths, *proposed]
    session.scan_once()
    project = session.project({path: content for path, content in proposed.items() if path.endswith(".py")})
    refused, overrides = _edit_rules(session, project, paths, proposed)
    report = judge(project, session.policy.checks_of([gate]), overrides)
    report = _with_violations(report, [*report.violations, *refused])
    if not edited or "" in edited or session.policy.config_file in paths:
        return report
    return _with_violations(report, [found for found in report.violations if _stems_from(found, edited)])


def _stems_from(violation: Violation, edited: Sequence[str]) -> bool:
    return any(is_in_any(path, edited) for path in (violation.path, *violation.causes))


def is_in_any(path: str, places: Sequence[str]) -> bool:
    """A place is a file or a folder; the empty one is the whole project."""
    return any(not place or within(path, place, "/") for place in places)


def _edit_rules(
    session: Session, project: Project, paths: Sequence[str], proposed: Mapping[str, bytes | None]
) -> tuple[list[Violation], Mapping[str, Options]]:
    """The edits that the change in progress refuses, and the check options of its present goals."""
    edited = [*paths, *proposed]
    touches_state = any(path.lower().startswith(STATE_FOLDER) for path in edited)
    if not touches_state and not os.path.exists(os.path.join(session.root, TRACE_FILE)):
        return [], {}
    from goalgate.api.changes import current_change
    from goalgate.workflow import edit_rules

    refused = []
    for path in edited:
        refused += edit_rules.protect_state(path)
    if refused:
        return refused, {}
    local = current_change(session)
    if local is None:
        return [], {}
    goals = edit_rules.open_goals(local.workflow, local.history)
    since = edit_rules.restricted_since(goals, local.workflow, local.history)
    files = _edited_files(local, paths if edited else [""], since)
    edits = {path: read_bytes(os.path.join(session.root, path), MAX_BYTES) for path in files}
    edits.update(proposed)
    return edit_rules.refused_edits(goals, local.repository, since, project, edits), edit_rules.check_options_of(goals)


def _edited_files(local: "LocalChange", places: Sequence[str], since: str) -> Sequence[str]:
    """A folder stands for the files in it that differ from the tree `since`."""
    if not any(os.path.isdir(os.path.join(local.root, place)) for place in places):
        return places
    edits = local.repository.edits(since, local.snapshot(), renames=False)
    return [edit.path for edit in edits if is_in_any(edit.path, places)]


def judge(
    project: Project, checks: Sequence[str], overrides: Mapping[str, Options] = {}, named: Sequence[str] = ()
) -> Report:
    # A file that does not parse hides its faults from every check, so no selection leaves `parses` out.
    findings = run_static(project, [*checks, "parses"], overrides, named=named)
    if findings.held_back.get("baseline"):
        from goalgate.engine.stale_baseline import stale_at_head

        if stale := stale_at_head(project):
            findings = run_static(project, [*checks, "parses"], overrides, stale, named)
    project.save()
    report = Report(Verdict.PASS, (), [*project.notes, *findings.notes], findings.held_back, len(project.files))
    return _with_violations(report, findings.violations)


def _with_violations(report: Report, violations: Sequence[Violation]) -> Report:
    return report._replace(
        verdict=Verdict.RETRY if errors(violations) else Verdict.PASS, violations=ordered(violations)
    )


def existing(session: Session, given: str, or_deleted: bool = False) -> str:
    path = session.relative(given)
    if os.path.exists(os.path.join(session.root, path)):
        return path
    if or_deleted and _was_tracked(session.root, path):
        return path
    raise CannotJudge("no such file or folder", given)


def _was_tracked(root: str, path: str) -> bool:
    return bool(try_git(root, "--literal-pathspecs", "ls-files", "--with-tree=HEAD", "--", path))
