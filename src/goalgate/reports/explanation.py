"""Checks, rules and gates in words. The text is Markdown, so that `explain` and the docs share it."""

import re
from collections.abc import Mapping
from shlex import quote

from goalgate.checks.check import Examples, traits_from
from goalgate.checks.registry import CHECKS, description_of, docstring_of, load
from goalgate.config.policy import DEFAULT_GATE, Policy
from goalgate.config.rules import kind_of
from goalgate.config.schemas import Schema
from goalgate.engine import suppressions


def summary_of(check: str, policy: Policy) -> str:
    if check in policy.rules:
        rule = policy.rules[check]
        return str(rule.get("reason", f"A `{kind_of(rule)}` rule of this project."))
    return " ".join(description_of(check).partition("\n\n")[0].split())


def describe_check(check: str, policy: Policy, level: str = "#") -> str:
    definition = load(check)
    where = _where_it_runs(check, policy)
    if traits_from(definition).needs_layers:
        where += " It needs layers."
    parts = [f"{level} {check}", description_of(check), where]
    if definition.options:
        listed = "\n".join(f"- {_option(name, schema)}" for name, schema in definition.options.items())
        parts.append(f"Options:\n\n{listed}")
    examples = _titled(definition.examples)
    parts += [f"{title}:\n\n```text\n{listing.strip()}\n```" for title, listing in examples.items()]
    if configured := policy.checks.get(check):
        parts.append(f"Set in {policy.config_file}: {_inline_yaml(configured)}")
    return "\n\n".join(parts) + "\n"


def _titled(given: Examples) -> dict[str, str]:
    """Where the passing example is the failing one mended, only the files that differ are shown."""
    titled = {"With this base": given.base, "This change fails": given.fails} if given.base else {"Fails": given.fails}
    failing, passing = _files_in(given.fails), _files_in(given.passes)
    differing = [text for heading, text in passing.items() if failing.get(heading) != text]
    if failing.keys() <= passing.keys() and len(differing) < len(passing):
        return {**titled, "Passes after this edit": "".join(differing)}
    return {**titled, "Passes": given.passes}


def _files_in(listing: str) -> dict[str, str]:
    """Each file's part of an example, by the line that names it."""
    _, *parts = re.split(r"(?m)^(?=# [\w./-]*\.\w+$)", listing)
    return {part.partition("\n")[0]: part for part in parts}


def describe_suppressions() -> str:
    return f"# suppressions\n\n{docstring_of(suppressions)}\n"


def describe_rule(name: str, policy: Policy) -> str:
    rule = policy.rules[name]
    terms = [f"- {key}: {_inline_yaml(value)}" for key, value in rule.items() if key not in ("reason", "remediation")]
    steps = [f"{number}. {step}" for number, step in enumerate(rule.get("remediation", ()), 1)]
    parts = [f"# {name}", summary_of(name, policy), "\n".join(terms), _where_it_runs(name, policy)]
    if steps:
        parts += ["To fix a violation:", "\n".join(steps)]
    return "\n\n".join(parts) + "\n"


def describe_gate(name: str, policy: Policy) -> str:
    gate, checks = policy.gates[name], policy.checks_of([name])
    parts = [f"# Gate {name}: {gate.title}" if gate.title else f"# Gate {name}"]
    if gate.gates:
        parts.append(f"It includes the gates {', '.join(gate.gates)}.")
    if len(checks) == 1:
        describe = describe_rule if checks[0] in policy.rules else describe_check
        return "\n\n".join([*parts, f"#{describe(checks[0], policy)}"])
    listed = "\n".join(f"- {check}: {summary_of(check, policy)}" for check in checks)
    return "\n\n".join([*parts, "It passes when all of these do:", listed]) + "\n"


def _where_it_runs(check: str, policy: Policy) -> str:
    gates = policy.gates_of(check)
    named = f"Gates: {', '.join(gates)}. " if gates else ""
    if check in policy.checks_of([DEFAULT_GATE]):
        return f"{named}`check` and `validate-edit` run it."
    if check in CHECKS and traits_from(load(check)).is_static:
        return f"{named}`goalgate check --check {quote(check)}` runs it."
    return f"{named}`advance` and `ci` run it."


def _option(name: str, schema: Schema) -> str:
    choices = f" ({', '.join(map(str, schema['enum']))})" if "enum" in schema else ""
    return f"`{name}`{choices}: {schema.get('description', '')}"


def _inline_yaml(value: object) -> str:
    if isinstance(value, Mapping):
        return "{" + ", ".join(f"{key}: {_inline_yaml(item)}" for key, item in value.items()) + "}"
    return f"[{', '.join(map(_inline_yaml, value))}]" if isinstance(value, list) else str(value)
