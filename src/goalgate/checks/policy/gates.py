"""The gates and the rules in gates/*.yaml, and the scripts that they run."""

import re
from collections.abc import Iterator, Mapping
from typing import Any

from goalgate.change.diff.before import project_before
from goalgate.checks.policy.options import is_looser_severity, looser_options
from goalgate.checks.policy.sides import Sides
from goalgate.config.policy import Options, yaml_files
from goalgate.config.rules import names_in
from goalgate.core.violation import Violation

# The keys of a rule that may change freely. Any key that is in none of these lists must stay as it is.
_FREE_KEYS = ("reason", "remediation", "timeout")
_MORE_IS_STRICTER = ("forbid", "confine", "all", "in", "reads")
_FEWER_IS_STRICTER = ("to", "any")
_EVERYTHING_IF_UNSET = ("in", "reads")


def loosened_gates(sides: Sides) -> Iterator[Violation]:
    old, new = sides.old.policy, sides.new.policy
    for gate, definition in old.gates.items():
        kept = new.checks_of([gate]) if gate in new.gates else []
        dropped = [check for check in old.checks_of([gate]) if check not in kept]
        lost = [check for check in dropped if not _is_reported_elsewhere(sides, gate, check)]
        if lost:
            message = f"gate {gate} ({definition.title or 'untitled'}) no longer requires {', '.join(lost)}"
            yield sides.violation(_gate_file(sides, lost[0]), f"gates.{gate}", message, (gate,))


def _is_reported_elsewhere(sides: Sides, gate: str, check: str) -> bool:
    """A removed rule, and a loss in an inner gate, are each reported once, where they happen."""
    old, new = sides.old.policy, sides.new.policy
    if check in old.rules and check not in new.rules:
        return True
    if gate not in new.gates:
        return False
    inner_gates = [name for name in old.gates[gate].gates if name in new.gates[gate].gates]
    return check in old.checks_of(inner_gates)


def loosened_rules(sides: Sides) -> Iterator[Violation]:
    new = sides.new.policy
    old = sides.moves.follow_policy(sides.old.policy, new)
    for name, rule in old.rules.items():
        if name not in new.rules:
            yield sides.violation(_gate_file(sides, name), f"rules.{name}", f"the rule {name} is removed")
        elif key := _looser_key(rule, new.rules[name]):
            message = f"the rule {name} is loosened: its `{key}` is changed"
            yield sides.violation(_gate_file(sides, name), f"rules.{name}", message, (name, key))
        elif gone := _name_in_lost_package(sides, new.rules[name]):
            message = f"the rule {name} names {gone}, which the change renames or deletes"
            step = "Write its new name in the rule."
            yield sides.violation(_gate_file(sides, name), f"rules.{name}", message, (name, gone), step)
        yield from edited_scripts(sides, rule.get("run", ""), f"the rule {name}")


def _name_in_lost_package(sides: Sides, rule: Options) -> str | None:
    """Once a top-level package is gone, a name in it would be taken for a library's."""
    lost = project_before(sides.change).layout.import_roots.keys() - sides.change.project.layout.import_roots.keys()
    return next((name for name in names_in(rule) if name.partition(".")[0] in lost), None)


def edited_scripts(sides: Sides, command: str, owner: str) -> Iterator[Violation]:
    """The script that a command runs is as much the rule as its YAML is."""
    layout = sides.change.project.layout
    words = command.split()
    for word in words:
        path = word.strip("\"';").removeprefix("./")
        is_script = path.endswith((".py", ".sh")) or word == words[0]
        is_checked_code = layout.is_test(path) or layout.layer_of(path)
        if is_script and not is_checked_code and path in sides.edited and path in sides.old.paths:
            yield sides.violation(path, owner, f"the script that {owner} runs is changed")


def _looser_key(old: Options, new: Options) -> str | None:
    for key in sorted({*old, *new}):
        if key not in _FREE_KEYS and not _is_as_strict(key, old.get(key), new.get(key)):
            return key
    return None


def _is_as_strict(key: str, old: Any, new: Any) -> bool:
    if key == "severity":
        return not is_looser_severity(old, new)
    if key == "type_checking":
        return not any(looser_options("dependency-direction", {key: old}, {key: new}))
    if key in _EVERYTHING_IF_UNSET and not (old and new):
        return not new
    old_items, old_exceptions = _items_and_exceptions(old)
    new_items, new_exceptions = _items_and_exceptions(new)
    # An exception counts the other way round: adding one is like taking an item away.
    was, now = old_items | new_exceptions, new_items | old_exceptions
    if key in _MORE_IS_STRICTER:
        return was <= now
    if key in _FEWER_IS_STRICTER:
        return bool(now) and now <= was
    return was == now


def _items_and_exceptions(value: Any) -> tuple[set[str], set[str]]:
    """An exception is written with `!`."""
    items = _items(value)
    exceptions = {item for item in items if re.match(r"(\w+ )?!", item)}
    return items - exceptions, exceptions


def _items(value: Any) -> set[str]:
    """A key's value as a flat set. What a mapping holds is prefixed with its key."""
    if value is None:
        return set()
    if isinstance(value, Mapping):
        return {f"{key} {item}" for key, inner in value.items() for item in _items(inner)}
    if isinstance(value, list):
        return {str(item) for item in value}
    return {str(value)}


def _gate_file(sides: Sides, name: str) -> str:
    """Where to report: the base's file that mentions the name, and an edited one if possible."""
    files = yaml_files(sides.old.root, "gates")
    edited = [path for path in files if path in sides.edited]
    for path in (*edited, *files):
        if name in sides.old.text(path):
            return path
    return edited[0] if edited else "gates"
