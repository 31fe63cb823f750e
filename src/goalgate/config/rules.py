"""What makes a user's rule well-formed, beyond its schema."""

import re
from collections.abc import Mapping
from fnmatch import fnmatchcase
from typing import TYPE_CHECKING, Any

from goalgate.config.policy import Options

if TYPE_CHECKING:
    from goalgate.config.yaml_reader import Located

KINDS = ("forbid", "confine", "require", "run", "plugin", "all", "any", "not")
# The keys that only some kinds of rule take, each with those kinds.
_KINDS_BY_KEY = {
    "in": ("forbid", "confine", "require"),
    "to": ("confine",),
    "type_checking": ("forbid", "confine"),
    "reads": ("run",),
    "timeout": ("run",),
    "options": ("plugin",),
}


def kind_of(rule: Options) -> str:
    return next(kind for kind in KINDS if kind in rule)


def parts_of(rule: Options) -> list[str]:
    """The checks that a rule combines."""
    if "not" in rule:
        return [rule["not"]]
    return [*rule.get("all", ()), *rule.get("any", ())]


def names_in(rule: Options) -> list[str]:
    """The modules, functions and classes that a rule speaks of."""
    uses = rule.get("forbid") or rule.get("confine") or {}
    required = rule.get("require", {})
    classes = [required[key] for key in ("base", "extending") if key in required]
    return [*uses.get("imports", ()), *uses.get("calls", ()), *classes]


def runs_commands(name: str, rules: Mapping[str, Options]) -> bool:
    rule = rules.get(name, {})
    return "run" in rule or any(runs_commands(part, rules) for part in parts_of(rule))


def validate_rule(name: str, rule: "Located") -> None:
    kind = _single_kind(name, rule)
    if _is_empty(kind, rule[kind]):
        raise rule.error(kind, f"'{kind}' is empty, so rule '{name}' would pass everything")
    if kind == "confine" and not rule.get("to"):
        raise rule.error(kind, "'confine' needs 'to': the layers or paths where these are allowed")
    if kind == "require":
        _validate_requirement(rule)
    for key in ("in", "to"):
        if key in rule:
            if not any(rule[key].values()):
                raise rule.error(key, f"'{key}' needs 'layers' or 'paths'")
            rule[key].require_patterns("paths")
    rule.require_patterns("reads")
    if kind in ("forbid", "confine"):
        _validate_uses(rule[kind])


def _single_kind(name: str, rule: "Located") -> str:
    """The rule's kind. It must have just one, and no key that belongs to another."""
    kinds = [kind for kind in KINDS if kind in rule]
    if len(kinds) != 1:
        raise rule.error("", f"rule '{name}' needs exactly one of {', '.join(KINDS)}")
    [kind] = kinds
    for key, allowed in _KINDS_BY_KEY.items():
        if key in rule and kind not in allowed:
            raise rule.error(key, f"'{key}' goes with {' or '.join(allowed)}, not with '{kind}'")
    return kind


def _is_empty(kind: str, value: Any) -> bool:
    if kind in ("forbid", "confine"):
        return not any(value.values())
    if isinstance(value, str):
        return not value.strip()
    return not value


def _validate_requirement(rule: "Located") -> None:
    required = rule["require"]
    if "name" not in required and "base" not in required:
        raise rule.error("require", "'require' needs 'name' or 'base'")
    for key, value in required.items():
        if value.startswith("!"):
            raise required.error(key, f"`{key}` takes no `!`; narrow the rule with `in` instead")


def _validate_uses(uses: "Located") -> None:
    """The imports, calls and literals that a rule forbids or confines."""
    uses.refuse_comma_list("imports")
    uses.refuse_comma_list("calls")
    _require_names(uses, "imports")
    _require_names(uses, "calls")
    for pattern in uses.get("literals", ()):
        try:
            re.compile(pattern)
        except (re.error, RecursionError, OverflowError) as error:
            raise uses.error("literals", f"'{pattern}' is not a regular expression: {error}") from None


def _require_names(uses: "Located", key: str) -> None:
    patterns = uses.get(key, ())
    included = [pattern for pattern in patterns if not pattern.startswith("!")]
    for pattern in patterns:
        name = pattern.removeprefix("!")
        if not re.fullmatch(r"[\w*?\[\]]+(\.[\w*?\[\]]+)*", name):
            raise uses.error(key, f"'{pattern}' would match nothing; write a dotted name, such as shop.db")
        if pattern.startswith("!") and not any(_may_cover(other, name) for other in included):
            raise uses.error(key, f"'{pattern}' is an exception to nothing; list a pattern that covers it as well")


def _may_cover(pattern: str, name: str) -> bool:
    return "*" in name or fnmatchcase(name, pattern) or fnmatchcase(name, f"{pattern}.*")
