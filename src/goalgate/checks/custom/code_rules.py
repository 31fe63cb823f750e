"""The rules that are judged file by file: `forbid`, `confine` and `require`."""

from collections.abc import Iterator

from goalgate.checks.custom.rule_matching import Match, unmet_requirements, uses
from goalgate.checks.custom.rule_places import describe_place, selects
from goalgate.checks.custom.rule_wording import in_rules_words
from goalgate.checks.type_checking import setting_of
from goalgate.config.policy import Options
from goalgate.config.rules import kind_of
from goalgate.core.violation import Violation
from goalgate.source.module import Module


def check_module(module: Module, rule: Options) -> Iterator[Violation]:
    kind = kind_of(rule)
    if not _applies_to(module, rule, kind):
        return
    if kind == "require":
        matches = unmet_requirements(module, rule[kind])
    else:
        matches = uses(module, rule[kind], setting_of(rule))
    for match in matches:
        message, step = _describe(module, rule, kind, match)
        violation = module.violation(match.at, match.symbol, message, [step], match.severity)
        yield in_rules_words(violation, rule, keep_steps=False)


def _applies_to(module: Module, rule: Options, kind: str) -> bool:
    layout = module.project.layout
    is_selected = selects(rule["in"], layout, module.path) if "in" in rule else module.is_production
    if is_selected and kind == "confine":
        return not selects(rule["to"], layout, module.path)
    return is_selected


def _describe(module: Module, rule: Options, kind: str, match: Match) -> tuple[str, str]:
    """The message, and the step to take."""
    does = match.does
    if kind == "require":
        return f"{match.symbol} {does}", f"Change {match.symbol}, which {does}."
    if kind == "confine":
        allowed = describe_place(rule["to"])
        return f"{module.name} {does}, which belongs in {allowed}", f"Move the code that {does} to {allowed}."
    return f"{module.name} {does}", f"Change {module.path} so that it no longer {does}."
