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
    if _spelt(name, known) not in known:
        workflow = active_workflow(session)
        goals = list(workflow.goals)
        if (goal := _spelt(name, goals)) not in goals:
            raise CannotJudge(unknown("check, gate or goal", name, [*known, *goals]))
        return describe_goal(workflow, goal, policy)
    name = _spelt(name, known)
    if name == _SUPPRESSIONS:
        return explanation.describe_suppressions()
    if name in policy.rules:
        return explanation.describe_rule(name, policy)
    return (explanation.describe_gate if name in policy.gates else explanation.describe_check)(name, policy)


def _spelt(name: str, known: list[str]) -> str:
    return name if name in known else next((found for found in known if found.lower() == name.lower()), name)


def _index(policy: Policy) -> str:
    checks = [f"- {check}: {explanation.summary_of(check, policy)}" for check in (*CHECKS, *policy.rules)]
    gates = [f"- {name}: {gate.title}" for name, gate in policy.gates.items()]
    return "\n".join(["# Checks", "", *checks, "", "# Gates", "", *gates, "", "`goalgate status` lists the goals.\n"])
