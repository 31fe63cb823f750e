"""Puts a rule's own reason and steps into its violations."""

from goalgate.config.policy import Options
from goalgate.core.violation import Violation


def in_rules_words(violation: Violation, rule: Options, keep_steps: bool = True) -> Violation:
    """The rule's steps go before the violation's own, or replace them if `keep_steps` is false."""
    steps = tuple(rule.get("remediation", ()))
    if keep_steps or not steps:
        steps += violation.remediation
    message = violation.message
    if reason := rule.get("reason"):
        message += f" ({reason.strip()})"
    return violation._replace(message=message, remediation=steps)
