"""What `hook` decides before an edit, after one, and when the agent stops."""

import os
from collections.abc import Mapping, Sequence

from goalgate.agents.additions import added, can_wait
from goalgate.agents.edits import on_disk
from goalgate.agents.events import Answer, Edit, Event
from goalgate.agents.protected_paths import why_protected
from goalgate.api.check import judge_edit
from goalgate.api.session import Session
from goalgate.checks.policy.silencers import Silencer, added_silencers, may_hold_one, violation_for
from goalgate.config.policy import CONFIG_FILE
from goalgate.core.errors import CannotJudge
from goalgate.core.git import try_git
from goalgate.core.names import counted
from goalgate.core.verdict import Report
from goalgate.core.violation import EDIT_ALLOWED, Severity, Violation, errors

_STOP_GATE = "commit"
_POLICY = "policy-not-weakened"


def before_edit(home: Session, event: Event) -> Answer:
    for edit in event.edits:
        if reason := why_protected(edit.path) or why_protected(os.path.realpath(edit.path)):
            return _refusal(f"this edit is refused [edit-allowed]: {reason}.", "run `goalgate status`.")
    if loosened := _loosened_settings(home, event):
        return _refusal_to_loosen(loosened)
    answers = [_before(session, edits) for session, edits in _by_project(home, event)]
    return max(answers, default=Answer())


def after_edit(home: Session, event: Event) -> Answer:
    found = [
        v for session, edits in _by_project(home, event) for v in errors(judge_edit(session, list(edits)).violations)
    ]
    if not found:
        return Answer()
    headline = f"the edit was made, and the file has {counted(len(found), 'violation')}."
    return _refusal(headline, "fix them in this order, then run `goalgate check`.", found)


def at_stop(home: Session, event: Event) -> Answer:
    from goalgate.api.hooks.policy import hooks_turned_off, loosened_so_far

    found = errors(judge_edit(home, [], gate=_STOP_GATE).violations)
    if loosened := loosened_so_far(home) or hooks_turned_off(home):
        headline = "the work is not finished: the rules that judge it have been loosened."
        next_step = (
            "undo what you loosened. If the user made or asked for it, leave it, and tell them that `ci` will block it."
        )
        return _refusal(headline, next_step, [*loosened, *found])._replace(blocks=not event.last_stop)
    if not found:
        return Answer()
    headline = f"the work is not finished: the project has {counted(len(found), 'violation')}."
    answer = _refusal(headline, f"fix them in this order, then run `goalgate check --gate {_STOP_GATE}`.", found)
    return answer._replace(blocks=not event.last_stop)


def _before(session: Session, edits: Mapping[str, Edit]) -> Answer:
    try:
        after = judge_edit(session, [], {path: edit.content for path, edit in edits.items()})
    except Exception as error:
        if _may_fix(session, edits, error):
            return Answer()
        raise
    if silenced := _added_comments(session, edits):
        return _refusal_to_loosen(silenced)
    if not (found := errors(after.violations)):
        return Answer()
    moves = {session.relative(edit.moved_from, False): path for path, edit in edits.items() if edit.moved_from}
    new = added(_old_violations(session, edits), found, moves)
    new = [violation for violation in new if not _was_hidden(violation, session, edits)]
    if refused := [violation for violation in new if not can_wait(violation, edits)]:
        headline = f"this edit is refused, and was not made: it adds {counted(len(refused), 'violation')}."
        command = "goalgate status" if any(v.check == EDIT_ALLOWED for v in refused) else "goalgate check"
        return _refusal(headline, f"follow the steps above and edit again, then run `{command}`.", refused)
    if not new:
        return Answer()
    headline = f"this edit goes through, and leaves {counted(len(new), 'violation')} to fix before you stop."
    return _refusal(headline, "finish the change, then run `goalgate check`.", new)._replace(blocks=False)


def _as_it_stands(session: Session, edits: Mapping[str, Edit]) -> Report | Exception:
    # The cache is left as the proposed edit would leave it, which is what the next event is likely to find.
    session.store.stop_saving()
    try:
        return judge_edit(session, list(edits))
    except Exception as error:
        return error


def _old_violations(session: Session, edits: Mapping[str, Edit]) -> Sequence[Violation]:
    before = _as_it_stands(session, edits)
    return before.violations if isinstance(before, Report) else ()


def _was_hidden(violation: Violation, session: Session, edits: Mapping[str, Edit]) -> bool:
    """Whether fixing a syntax error only brings an old line's violation to light."""
    if violation.path not in edits or violation.check in ("parses", EDIT_ALLOWED):
        return False
    old = on_disk(edits[violation.path].path) or b""
    if not violation.excerpt or violation.excerpt.strip().encode(errors="replace") not in old:
        return False
    return bool(session.project().module(violation.path).syntax_problem)


def _may_fix(session: Session, edits: Mapping[str, Edit], error: Exception) -> bool:
    """While nothing can be judged, the edits that might end that go through, and no other Python does."""
    if not any(path.endswith(".py") for path in edits):
        return True
    before = _as_it_stands(session, edits)
    if isinstance(before, Report):
        return False
    if isinstance(before, CannotJudge) and before.path in edits:
        return True
    # Another error than before may be progress. A crash is not.
    return isinstance(error, CannotJudge) and str(error) != str(before)


def _loosened_settings(home: Session, event: Event) -> list[Violation]:
    edits = [edit for edit in event.edits if not edit.path.endswith(".py") or edit.path.endswith("noxfile.py")]
    if not edits:
        return []
    from goalgate.api.hooks.settings import loosened_settings

    return loosened_settings(home, edits)


def _added_comments(session: Session, edits: Mapping[str, Edit]) -> list[Violation]:
    """The suppressions and blanket exemptions that the edit writes."""
    python = {path: edit.content for path, edit in edits.items() if path.endswith(".py")}
    if not any(may_hold_one(content or b"") for content in python.values()):
        return []
    before, after = session.project(), session.project(python)
    old, new = ([project.module(path) for path in python if path in project.files] for project in (before, after))
    moves = {session.relative(edit.moved_from, False): path for path, edit in edits.items() if edit.moved_from}
    added = [each for each in added_silencers(old, new, moves) if each.severity == Severity.ERROR]
    return [violation_for(each)._replace(check=_POLICY) for each in added if not _is_committed(session, each)]


def _is_committed(session: Session, comment: Silencer) -> bool:
    """Whether the last commit has the comment by the same code, so that the edit only restores or moves it."""
    line = comment.module.lines[comment.line - 1].strip()
    texts = ["-e", line, "-e", comment.code] if comment.code else ["-e", line]
    places = ["*.py"] if comment.code else [f":(literal){comment.module.path}"]
    return try_git(session.root, "grep", "-qF", "--all-match", *texts, "HEAD", "--", *places) is not None


def _refusal_to_loosen(violations: Sequence[Violation]) -> Answer:
    headline = "this edit is refused, and was not made: it loosens the rules that judge the work."
    return _refusal(headline, "fix the code instead, or ask the user to change the rules.", violations)


def _by_project(home: Session, event: Event) -> list[tuple[Session, dict[str, Edit]]]:
    """The edits under each project's root. A file that belongs to no project of ours is not judged."""
    groups: dict[str, tuple[Session, dict[str, Edit]]] = {}
    for edit in event.edits:
        nearest = home.around(edit.path)
        is_at_home = not os.path.isabs(home.relative(edit.path, must_be_inside=False))
        # A worktree, or a project of a monorepo, may lie inside the folder that the agent started in.
        markers = (CONFIG_FILE, ".git") if is_at_home else (CONFIG_FILE,)
        is_own_project = any(os.path.lexists(os.path.join(nearest.root, marker)) for marker in markers)
        if is_own_project or is_at_home:
            session = nearest if is_own_project and nearest.root != home.root else home
            groups.setdefault(session.root, (session, {}))[1][session.relative(edit.path)] = edit
    return list(groups.values())


def _refusal(headline: str, next_step: str, violations: Sequence[Violation] = ()) -> Answer:
    from goalgate.agents.feedback import message

    return Answer(True, message(headline, next_step, violations))
