"""Runs the rules that users write in gates/*.yaml, and combines the parts of `all`, `any` and `not`."""

from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING

from goalgate.checks.custom.rule_wording import in_rules_words
from goalgate.checks.locating import in_policy
from goalgate.config.policy import Options
from goalgate.config.rules import parts_of
from goalgate.core.violation import Violation, errors
from goalgate.engine.static import find_in_code
from goalgate.source.project import Project

if TYPE_CHECKING:
    from goalgate.change.change import Change, Outcome


def judge_project(project: Project, name: str, rule: Options) -> list[Violation]:
    if "plugin" in rule:
        from goalgate.checks.custom.plugins import run_plugin

        return [in_rules_words(violation, rule) for violation in run_plugin(project, name, rule)]
    return _combined(project, name, rule, {part: find_in_code(project, [part]) for part in parts_of(rule)})


def judge_change(change: "Change", name: str, rule: Options) -> "Outcome":
    from goalgate.change.change import Outcome
    from goalgate.checks.custom.command import run_command

    if "run" in rule:
        outcome = run_command(change, rule["run"], rule.get("timeout"))
        return outcome._replace(violations=[in_rules_words(violation, rule) for violation in outcome.violations])
    outcomes = _run_parts(change, rule)
    # A part that does not apply neither passes nor fails.
    judged = {part: outcome.violations for part, outcome in outcomes.items() if not outcome.skipped}
    if not judged:
        return Outcome(skipped="; ".join(outcome.skipped for outcome in outcomes.values()))
    violations = _combined(change.project, name, rule, judged)
    is_fatal = bool(errors(violations)) and any(outcome.fatal for outcome in outcomes.values())
    return Outcome(violations, fatal=is_fatal)


def _run_parts(change: "Change", rule: Options) -> dict[str, "Outcome"]:
    """An `any` rule stops at the first part that passes."""
    from goalgate.engine.dispatch import run_check

    outcomes = {}
    for part in parts_of(rule):
        outcome = run_check(change, part)
        outcomes[part] = outcome
        if "any" in rule and not outcome.skipped and not errors(outcome.violations):
            break
    return outcomes


def _combined(project: Project, name: str, rule: Options, found: Mapping[str, Sequence[Violation]]) -> list[Violation]:
    passing = [part for part, violations in found.items() if not errors(violations)]
    if "not" in rule:
        if not passing:
            return []
        part = passing[0]
        message = f"{part} finds nothing, but this rule requires it to find something"
        violation = in_policy(project, f"{name}:", part, message, [f"Add what the check {part} looks for."])
        return [in_rules_words(violation, rule, keep_steps=False)]
    if "any" in rule and passing:
        return []
    prefix = f"none of {', '.join(found)} passes: " if "any" in rule else ""
    combined = []
    for part, violations in found.items():
        for violation in violations:
            of_rule = violation._replace(symbol=f"{part}: {violation.symbol}", message=prefix + violation.message)
            combined.append(in_rules_words(of_rule, rule))
    return combined
