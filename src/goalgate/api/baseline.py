"""`baseline`."""

from collections import Counter
from typing import NamedTuple

from goalgate.api.changes import existing_violations
from goalgate.api.session import Session
from goalgate.checks.proof.run_findings import NO_TEST_RAN, WHOLE_SUITE
from goalgate.checks.registry import traits_of
from goalgate.config.baseline import write_baseline
from goalgate.config.policy import BASELINE_FILE
from goalgate.core.errors import CannotJudge
from goalgate.core.names import counted
from goalgate.core.verdict import Report, Verdict
from goalgate.core.violation import Key, Violation, errors
from goalgate.engine.screening import UNWAIVABLE, screen
from goalgate.engine.static import find, why_skipped
from goalgate.source.project import Project

# The checks of a change that can find fault with code that no change has touched.
_WHOLE_PROJECT_CHECKS = ("mypy", "ruff", "formatter", "docs-match-code", "pytest")


class _Survey(NamedTuple):
    errors: list[Violation]
    checks_not_run: list[str]
    # Why some of them could not run.
    notes: list[str]


def baseline(session: Session, prune: bool = False, static: bool = False) -> Report:
    old = Counter(session.policy.baseline)
    project = Project(session.root, session.policy._replace(baseline={}), session.store)
    survey = _survey(session, project, static)
    new = _entries(survey, old)
    if prune:
        new &= old
        summary = f"dropped {counted((old - new).total(), 'fixed violation')}; {new.total()} left in {BASELINE_FILE}"
    else:
        summary = f"recorded {counted(new.total(), 'violation')} in {BASELINE_FILE}; only new ones will block"
    if new != old or not prune:
        write_baseline(session.root, new)
    notes = [summary, *survey.notes]
    blocking = [violation for violation in survey.errors if violation.check in UNWAIVABLE]
    if blocking:
        notes.append("the errors above cannot go in a baseline: fix them, then run this again")
    return Report(
        Verdict.RETRY if blocking else Verdict.PASS,
        blocking,
        notes,
        files=len(project.files),
        next_step=f"Commit {BASELINE_FILE}." if new != old else "",
    )


def _entries(survey: _Survey, old: Counter[Key]) -> Counter[Key]:
    entries = Counter(violation.key for violation in survey.errors if violation.check not in UNWAIVABLE)
    unparsed = {violation.path for violation in survey.errors if violation.check == "parses"}
    # What could not be looked at has not been seen to be fixed.
    unseen: Counter[Key] = Counter()
    for key, count in old.items():
        check, path, _ = key
        if check in survey.checks_not_run or path in unparsed:
            unseen[key] = count
    return entries | unseen


def _survey(session: Session, project: Project, static_only: bool) -> _Survey:
    policy = project.policy
    wanted, not_run = [], []
    for check in policy.checks_of(policy.gates):
        if why_skipped(check, project) or (static_only and check in _WHOLE_PROJECT_CHECKS):
            not_run.append(check)
        else:
            wanted.append(check)
    found = find(project, [check for check in wanted if traits_of(check, policy, project.store).is_static])
    project.save()
    checks_by_failure: dict[str, list[str]] = {}
    for check in wanted:
        if check not in _WHOLE_PROJECT_CHECKS:
            continue
        try:
            found += _recordable_violations(session, check)
        except CannotJudge as error:
            not_run.append(check)
            checks_by_failure.setdefault(str(error), []).append(check)
    notes = [f"nothing recorded for {', '.join(checks)}: {reason}" for reason, checks in checks_by_failure.items()]
    unsuppressed, *_ = screen(project, found, ())
    return _Survey(errors(unsuppressed), not_run, notes)


def _recordable_violations(session: Session, check: str) -> list[Violation]:
    """A failure of the whole test suite is left out: in the baseline, it would hide every later one."""
    found = existing_violations(session, [check])
    return [violation for violation in found if violation.symbol not in (WHOLE_SUITE, NO_TEST_RAN)]
