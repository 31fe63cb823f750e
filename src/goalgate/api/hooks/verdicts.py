"""What `hook` decides before an edit, after one, and when the agent stops."""

import os
from collections.abc import Iterable, Mapping, Sequence
from typing import TYPE_CHECKING

from goalgate.agents.additions import added, can_wait
from goalgate.agents.edits import on_disk
from goalgate.agents.events import Answer, Edit, Event
from goalgate.agents.protected_paths import why_protected
from goalgate.api.check import judge_edit
from goalgate.api.session import Session
from goalgate.checks.policy.silencers import Silencer, added_silencers, may_hold_silencer, violation_for
from goalgate.config.policy import CONFIG_FILE
from goalgate.core.errors import CannotJudge
from goalgate.core.git import try_git
from goalgate.core.names import counted
from goalgate.core.verdict import Report
from goalgate.core.violation import EDIT_ALLOWED, Severity, Violation, errors
from goalgate.source.project import Project

if TYPE_CHECKING:
    from goalgate.source.module import Module

_STOP_GATE = "commit"
_POLICY = "policy-not-weakened"


def before_edit(home: Session, event: Event) -> Answer:
    for edit in event.edits:
        if reason := why_protected(edit.path) or why_protected(os.path.realpath(edit.path)):
            return _refusal(f"this edit is refused [edit-allowed]: {reason}.", "run `goalgate status`.")
    if loosened := _loosened_settings(home, event):
        return _refusal_to_loosen(loosened)
    answers = [_judge_proposed(session, edits) for session, edits in _by_project(home, event)]
    return max(answers, default=Answer())


def after_edit(home: Session, event: Event) -> Answer:
    found = []
    for session, edits in _by_project(home, event):
        found += errors(judge_edit(session, list(edits)).violations)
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


def _judge_proposed(session: Session, edits: Mapping[str, Edit]) -> Answer:
    try:
        after = judge_edit(session, [], {path: edit.content for path, edit in edits.items()})
    except Exception as error:
        if _may_fix_error(session, edits, error):
            return Answer()
        raise
    if silenced := _added_comments(session, edits):
        return _refusal_to_loosen(silenced)
    new = _new_errors(session, edits, errors(after.violations))
    if refused := [violation for violation in new if not can_wait(violation, edits)]:
        headline = f"this edit is refused, and was not made: it adds {counted(len(refused), 'violation')}."
        command = "goalgate status" if any(v.check == EDIT_ALLOWED for v in refused) else "goalgate check"
        return _refusal(headline, f"follow the steps above and edit again, then run `{command}`.", refused)
    if not new:
        return Answer()
    headline = f"this edit goes through, and leaves {counted(len(new), 'violation')} to fix before you stop."
    return _refusal(headline, "finish the change, then run `goalgate check`.", new)._replace(blocks=False)


def _new_errors(session: Session, edits: Mapping[str, Edit], found: list[Violation]) -> list[Violation]:
    """Those of the errors after the edits that were not there before."""
    if not found:
        return []
    moves = _moves(session, edits)
    new = added(_old_violations(session, edits), found, moves)
    return [violation for violation in new if not _was_hidden(violation, session, edits)]


def _moves(session: Session, edits: Mapping[str, Edit]) -> dict[str, str]:
    """The new path of each file that the edits move, by its old path."""
    return {
        session.relative(edit.moved_from, must_be_inside=False): path for path, edit in edits.items() if edit.moved_from
    }


def _judge_without_edits(session: Session, edits: Mapping[str, Edit]) -> Report | Exception:
    # The cache is left as the proposed edit would leave it, which is what the next event is likely to find.
    session.store.stop_saving()
    try:
        return judge_edit(session, list(edits))
    except Exception as error:
        return error


def _old_violations(session: Session, edits: Mapping[str, Edit]) -> Sequence[Violation]:
    before = _judge_without_edits(session, edits)
    return before.violations if isinstance(before, Report) else ()


def _was_hidden(violation: Violation, session: Session, edits: Mapping[str, Edit]) -> bool:
    """Whether fixing a syntax error only brings an old line's violation to light."""
    if violation.path not in edits or violation.check in ("parses", EDIT_ALLOWED):
        return False
    old = on_disk(edits[violation.path].path) or b""
    if not violation.excerpt or violation.excerpt.strip().encode(errors="replace") not in old:
        return False
    return bool(session.project().module(violation.path).syntax_problem)


def _may_fix_error(session: Session, edits: Mapping[str, Edit], error: Exception) -> bool:
    """While nothing can be judged, the edits that might end that go through, and no other Python does."""
    if not any(path.endswith(".py") for path in edits):
        return True
    before = _judge_without_edits(session, edits)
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
    if not any(may_hold_silencer(content or b"") for content in python.values()):
        return []
    old = _modules(session.project(), python)
    new = _modules(session.project(python), python)
    return [
        violation_for(comment)._replace(check=_POLICY)
        for comment in added_silencers(old, new, _moves(session, edits))
        if comment.severity == Severity.ERROR and not _is_committed(session, comment)
    ]


def _modules(project: Project, paths: Iterable[str]) -> list["Module"]:
    return [project.module(path) for path in paths if path in project.files]


def _is_committed(session: Session, comment: Silencer) -> bool:
    """Whether the last commit has the comment by the same code, so that the edit only restores or moves it."""
    line = comment.module.lines[comment.line - 1].strip()
    if comment.code:
        patterns, place = ["-e", line, "-e", comment.code], "*.py"
    else:
        patterns, place = ["-e", line], f":(literal){comment.module.path}"
    return try_git(session.root, "grep", "-qF", "--all-match", *patterns, "HEAD", "--", place) is not None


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
            _, edits = groups.setdefault(session.root, (session, {}))
            edits[session.relative(edit.path)] = edit
    return list(groups.values())


def _refusal(headline: str, next_step: str, violations: Sequence[Violation] = ()) -> Answer:
    from goalgate.agents.feedback import message

    return Answer(True, message(headline, next_step, violations))
