"""The rules that are judged file by file: `forbid`, `confine` and `require`."""

from collections.abc import Iterator

from goalgate.checks.custom.rule_matching import misfits, uses
from goalgate.checks.custom.rule_places import selects, spoken
from goalgate.checks.custom.rule_wording import in_rules_words
from goalgate.config.policy import Options
from goalgate.config.rules import kind_of
from goalgate.core.violation import Violation
from goalgate.source.module import Module


def check_module(module: Module, rule: Options) -> Iterator[Violation]:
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
        yield in_rules_words(module.violation(at, symbol, message, [step]), rule, keep_steps=False)
