"""Checks, rules and gates in words. The text is Markdown, so that `explain` and the docs share it."""

from collections.abc import Mapping
from shlex import quote

from goalgate.checks.registry import CHANGE, CHECKS, description_of, load, options_of
from goalgate.config.policy import DEFAULT_GATE, Policy
from goalgate.config.rules import kind_of
from goalgate.config.schemas import Schema


def summary_of(check: str, policy: Policy) -> str:
    if check in policy.rules:
        rule = policy.rules[check]
        return str(rule.get("reason", f"A `{kind_of(rule)}` rule of this project."))
    return " ".join(_docstring(check).partition("\n\n")[0].split())


def _docstring(check: str) -> str:
    return description_of(check)


def describe_check(check: str, policy: Policy, level: str = "#") -> str:
    logic = load(check)
    parts = [f"{level} {check}", _docstring(check)]
    if check in CHECKS:
        parts.append(_where(check, policy) + " It needs layers." * CHECKS[check].needs_layers)
    if options := options_of(check):
        parts.append("Options:\n\n" + "\n".join(f"- {_option(name, schema)}" for name, schema in options.items()))
    for title, listing in (("Fails", "FAILS"), ("Passes", "PASSES")):
        if hasattr(logic, listing):
            parts.append(f"{title}:\n\n```text\n{getattr(logic, listing).strip()}\n```")
    if configured := policy.checks.get(check):
        parts.append(f"Set in {policy.config_file}: {_flow(configured)}")
    return "\n\n".join(parts) + "\n"


def describe_rule(name: str, policy: Policy) -> str:
    rule = policy.rules[name]
    terms = [f"- {key}: {_flow(value)}" for key, value in rule.items() if key not in ("reason", "remediation")]
    steps = [f"{number}. {step}" for number, step in enumerate(rule.get("remediation", ()), 1)]
    parts = [f"# {name}", summary_of(name, policy), "\n".join(terms), _where(name, policy)]
    return "\n\n".join([*parts, *(["To mend a violation:", "\n".join(steps)] if steps else [])]) + "\n"


def describe_gate(name: str, policy: Policy) -> str:
    gate, checks = policy.gates[name], policy.checks_of([name])
    parts = [f"# Gate {name}" + f": {gate.title}" * bool(gate.title)]
    parts += [f"It includes the gates {', '.join(gate.gates)}."] if gate.gates else []
    if len(checks) == 1:
        describe = describe_rule if checks[0] in policy.rules else describe_check
        return "\n\n".join([*parts, f"#{describe(checks[0], policy)}"])
    listed = "\n".join(f"- {check}: {summary_of(check, policy)}" for check in checks)
    return "\n\n".join([*parts, "It holds when all of these do:", listed]) + "\n"


def _where(check: str, policy: Policy) -> str:
    gates = policy.gates_of(check)
    named = f"Gates: {', '.join(gates)}. " if gates else ""
    if check in policy.checks_of([DEFAULT_GATE]):
        return f"{named}`check` and `validate-edit` run it."
    if check in CHECKS and CHECKS[check].scope != CHANGE:
        return f"{named}`goalgate check --check {quote(check)}` runs it."
    return f"{named}`advance` and `ci` run it."


def _option(name: str, schema: Schema) -> str:
    choices = f" ({', '.join(map(str, schema['enum']))})" if "enum" in schema else ""
    return f"`{name}`{choices}: {schema.get('description', '')}"


def _flow(value: object) -> str:
    if isinstance(value, Mapping):
        return "{" + ", ".join(f"{key}: {_flow(item)}" for key, item in value.items()) + "}"
    return f"[{', '.join(map(_flow, value))}]" if isinstance(value, list) else str(value)
