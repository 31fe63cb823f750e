"""Gets the outcome of each guard: from the trace where nothing that it read has changed, else by running it."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import NamedTuple

from goalgate.change.change import Change, Outcome
from goalgate.checks.check import Runs, Scope
from goalgate.checks.registry import CHECKS
from goalgate.core.violation import errors
from goalgate.engine.dispatch import judge_check
from goalgate.engine.static import find, why_skipped
from goalgate.net.model import Transition, Workflow
from goalgate.trace.replay import History
from goalgate.workflow.fingerprints import COMMAND, Fingerprints

# By fingerprint.
Outcomes = dict[str, Outcome]
# The checks of one lane take turns, and lanes run at once. This one has the checks that start no program.
_STATIC_LANE = ""
_OLD_FAILURE = (
    "a command was not run again, since nothing that it reads has changed; `goalgate advance --again` runs it"
)


class _Job(NamedTuple):
    check: str
    fingerprint: str
    run: Callable[[], Outcome]


def has_failed(outcome: Outcome) -> bool:
    return outcome.fatal or bool(errors(outcome.violations))


class Guards:
    def __init__(
        self, workflow: Workflow, change: Change, history: History, fingerprints: Fingerprints, known: Outcomes
    ) -> None:
        self._workflow, self._change, self._history, self._fingerprints = workflow, change, history, fingerprints
        self.known = known
        self.has_run_tools = False

    def recall(self, transition: Transition, failures_too: bool, rerun_tools: bool) -> None:
        """Take from the trace what need not be judged again."""
        for check, fingerprint in self._fingerprints.of_checks(transition).items():
            attempt = self._history.judged.get(fingerprint)
            if attempt is None or fingerprint in self.known:
                continue
            outcome = self._history.detail(attempt).outcomes[check]
            if not self._may_reuse(check, outcome, failures_too, rerun_tools):
                continue
            if has_failed(outcome) and self._fingerprints.traits(check).runs_tools:
                outcome = outcome._replace(notes=list(dict.fromkeys([*outcome.notes, _OLD_FAILURE])))
            self.known[fingerprint] = outcome

    def _may_reuse(self, check: str, outcome: Outcome, failures_too: bool, rerun_tools: bool) -> bool:
        if outcome.evidence is not None and self._change.intent.must_fail_on_base:
            return False
        if has_failed(outcome):
            # A test may have failed for a reason that no fingerprint holds, such as a database that was down.
            return failures_too and not self.is_built_in_tool(check)
        return not (rerun_tools and self.is_built_in_tool(check))

    def is_built_in_tool(self, check: str) -> bool:
        return check in CHECKS and self._fingerprints.traits(check).runs_tools

    def knows(self, transition: Transition) -> bool:
        return all(fingerprint in self.known for fingerprint in self._fingerprints.of_checks(transition).values())

    def run(
        self, transitions: Sequence[Transition], announce: Callable[[str], None], before_tools: Callable[[], None]
    ) -> bool:
        """Run what is not known yet, and say whether that started any tool. Tools in different lanes run at once."""
        lanes = self._jobs_by_lane(transitions)
        if not lanes:
            return False
        self._load_evidence()
        static = lanes.pop(_STATIC_LANE, [])
        self._warm_cache([job.check for job in static])
        self._run_lane(static)
        if not lanes:
            return False
        before_tools()
        self.has_run_tools = True
        names = dict.fromkeys(job.check for jobs in lanes.values() for job in jobs)
        announce(f"{transitions[0].goal}: {', '.join(names)}")
        self._run_at_once(list(lanes.values()))
        return True

    def _jobs_by_lane(self, transitions: Sequence[Transition]) -> dict[str, list[_Job]]:
        lanes: dict[str, list[_Job]] = {}
        for transition in transitions:
            overrides = self._workflow.goals[transition.goal].checks
            for check, fingerprint in self._fingerprints.of_checks(transition).items():
                if fingerprint in self.known:
                    continue
                if check == COMMAND:
                    run = partial(self._command, transition)
                else:
                    run = partial(judge_check, self._change, check, overrides)
                lane = _lane_of(self._fingerprints.traits(check).runs, fingerprint)
                lanes.setdefault(lane, []).append(_Job(check, fingerprint, run))
        return lanes

    def _warm_cache(self, checks: list[str]) -> None:
        """Judging a file for several checks in one pass parses it once."""
        together = [check for check in checks if self._fingerprints.traits(check).scope == Scope.MODULE]
        if len(together) > 1:
            find(self._change.project, [check for check in together if not why_skipped(check, self._change.project)])

    def _run_lane(self, jobs: list[_Job]) -> None:
        for job in jobs:
            if job.fingerprint not in self.known:
                self.known[job.fingerprint] = job.run()

    def _run_at_once(self, lanes: list[list[_Job]]) -> None:
        from concurrent.futures import ThreadPoolExecutor

        from goalgate.runners.process import ending_all

        with ThreadPoolExecutor(min(len(lanes), 32)) as pool:
            try:
                running = [pool.submit(self._run_lane, jobs) for jobs in lanes]
                for lane in running:
                    lane.result()
            except BaseException:
                with ending_all():
                    pool.shutdown(cancel_futures=True)
                raise

    def _command(self, transition: Transition) -> Outcome:
        from goalgate.checks.custom.command import run_command

        outcome = run_command(self._change, transition.command, self._change.policy.timeout)
        return outcome._replace(violations=[violation._replace(check=COMMAND) for violation in outcome.violations])

    def _load_evidence(self) -> None:
        for check, attempt in self._history.evidence.items():
            self._change.evidence[check] = self._history.detail(attempt).outcomes[check].evidence


def _lane_of(runs: Runs, fingerprint: str) -> str:
    if runs == Runs.NOTHING:
        return _STATIC_LANE
    if runs == Runs.TESTS:
        return "tests"
    # Every other tool has a lane to itself.
    return fingerprint
