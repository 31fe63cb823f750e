"""The rules that users write in gates/*.yaml. Each arrives as `options`, with its name under `id`."""

from collections.abc import Iterator, Mapping, Sequence
from typing import TYPE_CHECKING, Any

from goalgate.checks.rule_places import selects, spoken
from goalgate.checks.static import find_in_code
from goalgate.config.policy import Options
from goalgate.config.rules import kind_of, parts_of
from goalgate.core.errors import CannotJudge, unknown
from goalgate.core.violation import ERROR, WARNING, Violation, errors
from goalgate.source.project import Project

if TYPE_CHECKING:
    from goalgate.change.change import Change, Outcome
    from goalgate.source.module import Module

PLUGIN_GROUP = "goalgate.checks"


def check_module(module: "Module", rule: Options) -> Iterator[Violation]:
    from goalgate.checks.rule_matching import misfits, uses

    kind, layout = kind_of(rule), module.project.layout
    applies = selects(rule["in"], layout, module.path) if "in" in rule else module.is_production
    if not applies or (kind == "confine" and selects(rule["to"], layout, module.path)):
        return
    for at, symbol, does in misfits(module, rule[kind]) if kind == "require" else uses(module, rule[kind]):
        if kind == "require":
            message, step = f"{symbol} {does}", f"Change {symbol}, which {does}."
        elif kind == "confine":
            message = f"{module.name} {does}, which belongs in {spoken(rule['to'])}"
            step = f"Move the code that {does} to {spoken(rule['to'])}."
        else:
            message, step = f"{module.name} {does}", f"Change {module.path} so that it no longer {does}."
        yield _worded(module.violation(at, symbol, message, [step]), rule, keep_steps=False)


def check_project(project: Project, rule: Options) -> list[Violation]:
    if "plugin" in rule:
        return [_worded(violation, rule) for violation in _run_plugin(project, rule)]
    return _combined(project, rule, {part: find_in_code(project, [part]) for part in parts_of(rule)})


def check_change(change: "Change", rule: Options) -> "Outcome":
    from goalgate.change.change import Outcome
    from goalgate.checks.command import run_guard
    from goalgate.checks.dispatch import run_check

    if "run" in rule:
        outcome = run_guard(change, rule["run"], rule.get("timeout"))
        return outcome._replace(violations=[_worded(violation, rule) for violation in outcome.violations])
    outcomes: dict[str, Outcome] = {}
    for part in parts_of(rule):
        outcomes[part] = outcome = run_check(change, part)
        if "any" in rule and not outcome.skipped and not errors(outcome.violations):
            break
    # A part that does not apply neither holds nor fails.
    judged = {part: outcome.violations for part, outcome in outcomes.items() if not outcome.skipped}
    if not judged:
        return Outcome(skipped="; ".join(outcome.skipped for outcome in outcomes.values()))
    violations = _combined(change.project, rule, judged)
    return Outcome(violations, fatal=bool(errors(violations)) and any(o.fatal for o in outcomes.values()))


def _combined(project: Project, rule: Options, found: Mapping[str, Sequence[Violation]]) -> list[Violation]:
    holding = [part for part, violations in found.items() if not errors(violations)]
    if "not" in rule:
        if not holding:
            return []
        from goalgate.checks.locating import in_policy

        message, step = f"{holding[0]} finds nothing, and it must", f"Add what the check {holding[0]} looks for."
        return [_worded(in_policy(project, f"{rule['id']}:", holding[0], message, [step]), rule, keep_steps=False)]
    if "any" in rule and holding:
        return []
    prefix = f"none of {', '.join(found)} holds: " if "any" in rule else ""
    return [
        _worded(violation._replace(symbol=f"{part}: {violation.symbol}", message=prefix + violation.message), rule)
        for part, violations in found.items()
        for violation in violations
    ]


def _worded(violation: Violation, rule: Options, keep_steps: bool = True) -> Violation:
    """With the rule's own reason and steps."""
    own = tuple(rule.get("remediation", ()))
    steps = own + violation.remediation if keep_steps else own or violation.remediation
    message = f"{violation.message} ({rule['reason'].strip()})" if rule.get("reason") else violation.message
    return violation._replace(message=message, remediation=steps)


def _run_plugin(project: Project, rule: Options) -> list[Violation]:
    from importlib.metadata import entry_points

    name, installed = rule["plugin"], entry_points(group=PLUGIN_GROUP)
    if name not in installed.names:
        problem = unknown("plugin", name, installed.names)
        raise CannotJudge(f"rule '{rule['id']}' needs a plugin installed with goalgate: {problem}")
    try:
        found = _ask(installed[name].load(), project, rule.get("options", {}))
    except CannotJudge:
        raise
    except (Exception, SystemExit) as error:
        raise CannotJudge(f"the plugin '{name}' failed: {error!r}") from None
    if not all(isinstance(violation, Violation) and violation.severity in (ERROR, WARNING) for violation in found):
        raise CannotJudge(f"the plugin '{name}' must yield violations, as `module.violation(…)` makes them")
    return found


def _ask(plugin: Any, project: Project, options: Options) -> list[Violation]:
    if hasattr(plugin, "check_module"):
        return [violation for module in project.modules() for violation in plugin.check_module(module, options)]
    return list(getattr(plugin, "check_project", plugin)(project, options))
