"""Puts a rule's own reason and steps into its violations."""

from goalgate.config.policy import Options
from goalgate.core.violation import Violation


def in_rules_words(violation: Violation, rule: Options, keep_steps: bool = True) -> Violation:
    own = tuple(rule.get("remediation", ()))
    steps = own + violation.remediation if keep_steps else own or violation.remediation
    message = f"{violation.message} ({rule['reason'].strip()})" if rule.get("reason") else violation.message
    return violation._replace(message=message, remediation=steps)
