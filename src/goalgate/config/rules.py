"""What makes a user's rule well-formed, beyond its schema."""

import re
from collections.abc import Mapping
from fnmatch import fnmatchcase
from typing import TYPE_CHECKING

from goalgate.config.policy import Options

if TYPE_CHECKING:
    from goalgate.config.yaml_reader import Located

KINDS = ("forbid", "confine", "require", "run", "plugin", "all", "any", "not")
_KEYS_BY_KIND = {
    "in": ("forbid", "confine", "require"),
    "to": ("confine",),
    "reads": ("run",),
    "timeout": ("run",),
    "options": ("plugin",),
}


def kind_of(rule: Options) -> str:
    return next(kind for kind in KINDS if kind in rule)


def parts_of(rule: Options) -> list[str]:
    return [rule["not"]] if "not" in rule else [*rule.get("all", ()), *rule.get("any", ())]


def names_in(rule: Options) -> list[str]:
    """The modules, functions and classes that a rule speaks of."""
    uses, required = rule.get("forbid") or rule.get("confine") or {}, rule.get("require", {})
    classes = [required[key] for key in ("base", "extending") if key in required]
    return [*uses.get("imports", ()), *uses.get("calls", ()), *classes]


def runs_commands(name: str, rules: Mapping[str, Options]) -> bool:
    rule = rules.get(name, {})
    return "run" in rule or any(runs_commands(part, rules) for part in parts_of(rule))


def validate_rule(name: str, rule: "Located") -> None:
    kinds = [kind for kind in KINDS if kind in rule]
    if len(kinds) != 1:
        raise rule.error("", f"rule '{name}' needs exactly one of {', '.join(KINDS)}")
    kind = kinds[0]
    for key, owners in _KEYS_BY_KIND.items():
        if key in rule and kind not in owners:
            raise rule.error(key, f"'{key}' goes with {' or '.join(owners)}, not with '{kind}'")
    if not (rule[kind].strip() if isinstance(rule[kind], str) else rule[kind]) or (
        kind in ("forbid", "confine") and not any(rule[kind].values())
    ):
        raise rule.error(kind, f"'{kind}' is empty, so rule '{name}' would pass everything")
    if kind == "confine" and not rule.get("to"):
        raise rule.error(kind, "'confine' needs 'to': the layers or paths where these are allowed")
    if kind == "require" and not {"name", "base"} & rule[kind].keys():
        raise rule.error(kind, "'require' needs 'name' or 'base'")
    for key, value in rule["require"].items() if kind == "require" else ():
        if value.startswith("!"):
            raise rule["require"].error(key, f"`{key}` takes no `!`; narrow the rule with `in` instead")
    for place in ("in", "to"):
        if place in rule:
            if not any(rule[place].values()):
                raise rule.error(place, f"'{place}' needs 'layers' or 'paths'")
            rule[place].require_patterns("paths")
    rule.require_patterns("reads")
    if kind in ("forbid", "confine"):
        rule[kind].refuse_comma_list("imports")
        rule[kind].refuse_comma_list("calls")
        for key in ("imports", "calls"):
            _require_names(rule[kind], key)
        for pattern in rule[kind].get("literals", ()):
            try:
                re.compile(pattern)
            except (re.error, RecursionError, OverflowError) as error:
                raise rule[kind].error("literals", f"'{pattern}' is not a regular expression: {error}") from None


def _require_names(uses: "Located", key: str) -> None:
    patterns = uses.get(key, ())
    for pattern in patterns:
        name = pattern.removeprefix("!")
        if not re.fullmatch(r"[\w*?\[\]]+(\.[\w*?\[\]]+)*", name):
            raise uses.error(key, f"'{pattern}' would match nothing; write a dotted name, such as shop.db")
        if pattern != name and not any(_may_except(name, other) for other in patterns if not other.startswith("!")):
            raise uses.error(key, f"'{pattern}' is an exception to nothing; list a pattern that covers it as well")


def _may_except(name: str, pattern: str) -> bool:
    return "*" in name or fnmatchcase(name, pattern) or fnmatchcase(name, f"{pattern}.*")
