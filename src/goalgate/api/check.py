"""`check` and `validate-edit`."""

import os
from collections.abc import Mapping, Sequence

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
            report = judge(project, [*project.policy.checks_of(gates), *check])
    else:
        report = judge(session.project(), [*session.policy.checks_of(gates), *check])
    report = report._replace(unfolded=len(check) == 1 and not gate)
    if not places or "" in places:
        return report
    return _with(report, [v for v in report.violations if any(within(v.path, place, "/") for place in places)])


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
    session.hold_still()
    project = session.project({path: content for path, content in proposed.items() if path.endswith(".py")})
    refused, overrides = _edit_rules(session, project, paths, proposed)
    report = judge(project, session.policy.checks_of([gate]), overrides)
    report = _with(report, [*report.violations, *refused])
    if not edited or "" in edited:
        return report
    related = [v for v in report.violations if any(within(p, e, "/") for e in edited for p in (v.path, *v.causes))]
    return _with(report, related)


def _edit_rules(
    session: Session, project: Project, paths: Sequence[str], proposed: Mapping[str, bytes | None]
) -> tuple[list[Violation], Mapping[str, Options]]:
    """The edits that the change in progress refuses, and the check options of its present goals."""
    touches_state = any(path.lower().startswith(STATE_FOLDER) for path in (*paths, *proposed))
    if not touches_state and not os.path.exists(os.path.join(session.root, TRACE_FILE)):
        return [], {}
    from goalgate.api.changes import current_change
    from goalgate.workflow import edit_rules

    refused = [violation for path in (*paths, *proposed) for violation in edit_rules.protect_state(path)]
    local = None if refused else current_change(session)
    if local is None:
        return refused, {}
    goals = edit_rules.open_goals(local.workflow, local.history)
    since = edit_rules.restricted_since(goals, local.workflow, local.history)
    places = paths if paths or proposed else [""]
    files = [path for path in places if not os.path.isdir(os.path.join(session.root, path))]
    if len(files) < len(places):
        changed = [edit.path for edit in local.repository.edits(since, local.snapshot(), renames=False)]
        files = [path for path in changed if any(not place or within(path, place, "/") for place in places)]
    edits = {**{path: read_bytes(os.path.join(session.root, path), MAX_BYTES) for path in files}, **proposed}
    return edit_rules.refused_edits(goals, local.repository, since, project, edits), edit_rules.check_options_of(goals)


def judge(project: Project, checks: Sequence[str], overrides: Mapping[str, Options] = {}) -> Report:
    # A file that does not parse hides its faults from every check, so no selection leaves `parses` out.
    findings = run_static(project, [*checks, "parses"], overrides)
    if findings.held_back.get("baseline"):
        from goalgate.engine.stale_baseline import stale_at_head

        if stale := stale_at_head(project):
            findings = run_static(project, [*checks, "parses"], overrides, stale)
    project.save()
    report = Report(Verdict.PASS, (), [*project.notes, *findings.notes], findings.held_back, len(project.files))
    return _with(report, findings.violations)


def _with(report: Report, violations: Sequence[Violation]) -> Report:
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
