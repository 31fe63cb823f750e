"""Gets the outcome of each guard: from the trace where nothing that it read has changed, else by running it."""

from collections.abc import Callable, Mapping, Sequence
from functools import partial
from typing import Any

from goalgate.change.change import Change, Outcome
from goalgate.checks.check import Runs, Scope
from goalgate.checks.registry import CHECKS
from goalgate.core.violation import Severity, Violation, errors
from goalgate.engine.dispatch import judge_check
from goalgate.engine.static import find, why_skipped
from goalgate.net.model import Transition, Workflow
from goalgate.trace.replay import History
from goalgate.trace.store import Json
from goalgate.workflow.fingerprints import COMMAND, Fingerprints

# By fingerprint.
Outcomes = dict[str, Outcome]
_Job = tuple[str, str, Callable[[], Outcome]]


_OLD_FAILURE = (
    "a command was not run again, since nothing that it reads has changed; `goalgate advance --again` runs it"
)


class Guards:
    def __init__(
        self, workflow: Workflow, change: Change, history: History, fingerprints: Fingerprints, known: Outcomes
    ) -> None:
        self._workflow, self._change, self._history, self._fingerprints = workflow, change, history, fingerprints
        self.known = known
        self.has_run_tools = False

    def recall(self, transition: Transition, failures_too: bool, afresh: bool) -> None:
        """Take from the trace what need not be judged again."""
        for check, fingerprint in self._fingerprints.of_checks(transition).items():
            if fingerprint in self.known or not (record := self._history.judged.get(fingerprint)):
                continue
            outcome = outcome_from(self._history.detail(record)["outcomes"][check])
            has_failed = bool(errors(outcome.violations) or outcome.fatal)
            if outcome.evidence is not None and self._change.intent.red_on_base:
                continue
            # A test may have failed for a reason that no fingerprint holds, such as a database that was down.
            if self.is_built_in_tool(check) and (afresh or has_failed):
                continue
            if has_failed and not failures_too:
                continue
            if has_failed and self._fingerprints.traits(check).runs_tools:
                outcome = outcome._replace(notes=list(dict.fromkeys([*outcome.notes, _OLD_FAILURE])))
            self.known[fingerprint] = outcome

    def is_built_in_tool(self, check: str) -> bool:
        return check in CHECKS and self._fingerprints.traits(check).runs_tools

    def knows(self, transition: Transition) -> bool:
        return all(fingerprint in self.known for fingerprint in self._fingerprints.of_checks(transition).values())

    def run(
        self, transitions: Sequence[Transition], announce: Callable[[str], None], before_tools: Callable[[], None]
    ) -> bool:
        """Run what is not known yet, and say whether that started any tool. Tools in different lanes run at once."""
        lanes: dict[str, list[_Job]] = {}
        for transition in transitions:
            overrides = self._workflow.goals[transition.goal].checks
            for check, fingerprint in self._fingerprints.of_checks(transition).items():
                if fingerprint not in self.known:
                    is_command = check == COMMAND
                    traits = self._fingerprints.traits(check)
                    job = (
                        partial(self._command, transition)
                        if is_command
                        else partial(judge_check, self._change, check, overrides)
                    )
                    lane = _lane_of(traits.runs, fingerprint)
                    lanes.setdefault(lane, []).append((check, fingerprint, job))
        if not lanes:
            return False
        self._load_evidence()
        static = lanes.pop("", [])
        self._warm([check for check, _, _ in static])
        self._run_lane(static)
        if lanes:
            before_tools()
            self.has_run_tools = True
            names = dict.fromkeys(check for jobs in lanes.values() for check, _, _ in jobs)
            announce(f"{transitions[0].goal}: {', '.join(names)}")
            self._run_at_once(list(lanes.values()))
        return bool(lanes)

    def _warm(self, checks: list[str]) -> None:
        """Judging a file for several checks in one pass parses it once."""
        together = [check for check in checks if self._fingerprints.traits(check).scope == Scope.MODULE]
        if len(together) > 1:
            find(self._change.project, [check for check in together if not why_skipped(check, self._change.project)])

    def _run_lane(self, jobs: list[_Job]) -> None:
        for _, fingerprint, job in jobs:
            if fingerprint not in self.known:
                self.known[fingerprint] = job()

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
        from goalgate.checks.custom.command import run_guard

        outcome = run_guard(self._change, transition.command, self._change.policy.timeout)
        return outcome._replace(violations=[violation._replace(check=COMMAND) for violation in outcome.violations])

    def _load_evidence(self) -> None:
        for check, record in self._history.evidence.items():
            self._change.evidence[check] = self._history.detail(record)["outcomes"][check]["evidence"]


def _lane_of(runs: Runs, fingerprint: str) -> str:
    """The checks of one lane take turns. Those that start no program are in the lane with no name."""
    return {Runs.NOTHING: "", Runs.TESTS: "tests", Runs.TOOLS: fingerprint}[runs]


def outcome_data(outcome: Outcome) -> Json:
    return {**outcome._asdict(), "violations": [violation._asdict() for violation in outcome.violations]}


def outcome_from(data: Json) -> Outcome:
    return Outcome(**{**data, "violations": [violation_from(violation) for violation in data["violations"]]})


def violation_from(data: Mapping[str, Any]) -> Violation:
    fields: dict[str, Any] = {key: tuple(value) if isinstance(value, list) else value for key, value in data.items()}
    return Violation(**{**fields, "severity": Severity(data["severity"])})
