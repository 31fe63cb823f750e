"""`explain`."""

from goalgate.api.changes import active_workflow
from goalgate.api.session import Session
from goalgate.checks.registry import CHECKS
from goalgate.config.policy import Policy
from goalgate.core.errors import CannotJudge, unknown
from goalgate.reports import explanation
from goalgate.reports.describe import describe_goal, peas

# It shows in reports like a check, though no gate names it.
_SUPPRESSIONS = "suppressions"


def explain(session: Session, name: str | None = None, as_peas: bool = False) -> str:
    policy = session.policy
    if as_peas:
        return peas(active_workflow(session), policy)
    if name is None:
        return _index(policy)
    known = [*CHECKS, _SUPPRESSIONS, *policy.rules, *policy.gates]
    if found := _find(name, known):
        return _describe(found, policy)
    workflow = active_workflow(session)
    goals = list(workflow.goals)
    if goal := _find(name, goals):
        return describe_goal(workflow, goal, policy)
    raise CannotJudge(unknown("check, gate or goal", name, [*known, *goals]))


def _find(name: str, known: list[str]) -> str | None:
    """The known name that matches exactly, else one that differs only in case."""
    if name in known:
        return name
    return next((found for found in known if found.lower() == name.lower()), None)


def _describe(name: str, policy: Policy) -> str:
    if name == _SUPPRESSIONS:
        return explanation.describe_suppressions()
    if name in policy.rules:
        return explanation.describe_rule(name, policy)
    if name in policy.gates:
        return explanation.describe_gate(name, policy)
    return explanation.describe_check(name, policy)


def _index(policy: Policy) -> str:
    checks = [f"- {check}: {explanation.summary_of(check, policy)}" for check in (*CHECKS, *policy.rules)]
    gates = [f"- {name}: {gate.title}" for name, gate in policy.gates.items()]
    return "\n".join(["# Checks", "", *checks, "", "# Gates", "", *gates, "", "`goalgate status` lists the goals.\n"])
