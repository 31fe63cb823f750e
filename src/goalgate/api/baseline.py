"""`baseline`."""

from collections import Counter

from goalgate.api.changes import existing_violations
from goalgate.api.session import Session
from goalgate.checks.proof.run_findings import NO_TEST_RAN, WHOLE_SUITE
from goalgate.checks.registry import traits_of
from goalgate.config.baseline import write_baseline
from goalgate.config.policy import BASELINE_FILE
from goalgate.core.errors import CannotJudge
from goalgate.core.names import counted
from goalgate.core.verdict import Report, Verdict
from goalgate.core.violation import Violation, errors
from goalgate.engine.screening import UNWAIVABLE, screen
from goalgate.engine.static import find, why_skipped
from goalgate.source.project import Project

# The checks of a change that can find fault with code that no change has touched.
_STANDING = ("mypy", "ruff", "formatter", "docs-match-code", "pytest")


def baseline(session: Session, prune: bool = False, static: bool = False) -> Report:
    old = Counter(session.policy.baseline)
    project = Project(session.root, session.policy._replace(baseline={}), session.store)
    found, unjudged, notes = _everything(session, project, static)
    blocking = [violation for violation in found if violation.check in UNWAIVABLE]
    broken = {violation.path for violation in blocking if violation.check == "parses"}
    new = Counter(violation.key for violation in found if violation.check not in UNWAIVABLE)
    # What could not be looked at has not been seen to be fixed.
    new |= Counter({key: count for key, count in old.items() if key[0] in unjudged or key[1] in broken})
    if prune:
        new &= old
        summary = f"dropped {counted((old - new).total(), 'fixed violation')}; {new.total()} left in {BASELINE_FILE}"
    else:
        summary = f"recorded {counted(new.total(), 'violation')} in {BASELINE_FILE}; only new ones will block"
    if new != old or not prune:
        write_baseline(session.root, new)
    if blocking:
        notes.append("no baseline can hold back the errors above: fix them, then run this again")
    next_step = f"Commit {BASELINE_FILE}." if new != old else ""
    return Report(
        Verdict.RETRY if blocking else Verdict.PASS,
        blocking,
        [summary, *notes],
        {},
        len(project.files),
        next_step=next_step,
    )


def _everything(session: Session, project: Project, static: bool) -> tuple[list[Violation], list[str], list[str]]:
    """Today's errors, the checks that did not run, and notes on why."""
    policy = project.policy
    every = policy.checks_of(policy.gates)
    unjudged = [check for check in every if why_skipped(check, project) or (static and check in _STANDING)]
    wanted = [check for check in every if check not in unjudged]
    found = find(project, [check for check in wanted if traits_of(check, policy, project.store).is_static])
    project.save()
    failures: dict[str, list[str]] = {}
    for check in (check for check in wanted if check in _STANDING):
        try:
            standing = existing_violations(session, [check])
            found += [violation for violation in standing if violation.symbol not in (WHOLE_SUITE, NO_TEST_RAN)]
        except CannotJudge as error:
            unjudged.append(check)
            failures.setdefault(str(error), []).append(check)
    notes = [f"nothing recorded for {', '.join(checks)}: {reason}" for reason, checks in failures.items()]
    return errors(screen(project, found, ())[0]), unjudged, notes
