"""goalgate.yaml, the gates, the rules and the baseline."""

import re
import shlex
from collections import Counter
from collections.abc import Iterator, Mapping
from typing import Any

from goalgate.change.diff.before import project_before
from goalgate.change.diff.moves import followed, moves_in
from goalgate.checks.docs.selection import selected
from goalgate.checks.policy.sides import Sides
from goalgate.checks.registry import options_of
from goalgate.config.policy import BASELINE_FILE, Options, yaml_files
from goalgate.config.rules import names_in
from goalgate.core.names import counted
from goalgate.core.violation import Severity, Violation

# With no severity set, a check reports both errors and warnings.
_STRICTNESS = {Severity.OFF: 0, Severity.WARNING: 1, None: 2, Severity.ERROR: 3}
_WORDING = ("reason", "remediation", "timeout")
# In a rule, more of these is stricter; more of anything else is looser.
_DEMANDS = ("forbid", "confine", "all", "in", "reads")


def settings(sides: Sides) -> Iterator[Violation]:
    old, new = sides.old.policy, sides.new.policy
    path = new.config_file
    reopened = [pattern for pattern in old.exclude if pattern.startswith("!") and pattern not in new.exclude]
    added = [pattern for pattern in new.exclude if pattern not in old.exclude and not pattern.startswith("!")]
    for pattern in [pattern for pattern in added if not sides.follows_a_move(old.exclude, pattern)] + reopened:
        yield sides.loosened(path, f"exclude.{pattern}", f"`exclude` hides more: {pattern}", ("exclude", pattern))
    for package in sorted(set(old.io_packages) - set(new.io_packages)):
        yield sides.loosened(path, f"io_packages.{package}", f"{package} is gone from `io_packages`", ("io_packages",))
    if new.python != old.python:
        message = f"`python` now names another interpreter for the tools: {new.python or 'the default'}"
        yield sides.loosened(path, "python", message, ("python",))
    if new.layers == {} != old.layers and sides.old.project:
        yield sides.loosened(path, "layers", "`layers: {}` turns off every check that needs layers", ("layers",))
    if old.detect_layers and not new.detect_layers and new.layers is not None:
        message = "without `detect_layers`, a package that no pattern covers is in no layer"
        yield sides.loosened(path, "detect_layers", message, ("detect_layers",))
    yield from check_options(sides)


def docs(sides: Sides) -> Iterator[Violation]:
    old, new = sides.old.policy, sides.new.policy
    if old.docs != new.docs:
        has_layers = bool(sides.change.project.layout.layer_paths)
        kept = selected(sides.new.paths, new, has_layers)
        read = map(sides.now_at, selected(sides.old.paths, old, has_layers))
        if dropped := [path for path in read if path and path not in kept]:
            yield sides.loosened(new.config_file, "docs", f"`docs` no longer selects {dropped[0]}", ("docs",))


def check_options(sides: Sides) -> Iterator[Violation]:
    old, new = sides.old.policy, sides.new.policy
    for check in sorted({*old.checks, *new.checks}):
        if check in old.rules or check not in new.rules:
            was, now = ({**_severity(p.rules.get(check, {})), **p.checks.get(check, {})} for p in (old, new))
            for option, how in looser_options(check, was, now):
                message = f"{check} is loosened: {how}"
                yield sides.loosened(new.config_file, f"checks.{check}.{option}", message, (check, option))


def _severity(rule: Options) -> Options:
    return {"severity": rule["severity"]} if "severity" in rule else {}


def looser_options(check: str, old: Options, new: Options) -> Iterator[tuple[str, str]]:
    """A check's choices are listed from the strictest, its lists name what it lets through, its numbers an effort."""
    for option in sorted({*old, *new}):
        was, now = old.get(option), new.get(option)
        schema = options_of(check).get(option, {})
        choices = schema.get("enum")
        if option == "severity":
            is_looser = _STRICTNESS.get(now, 0) < min(_STRICTNESS.get(was, 0), _STRICTNESS[None])
        elif choices:
            is_looser = (choices.index(now) if now in choices else 0) > (choices.index(was) if was in choices else 0)
        elif isinstance(was or now, list):
            is_looser = not set(now or ()) <= set(was or ())
        elif "default" in schema:
            is_looser = (now or schema["default"]) < (was or schema["default"])
        else:
            is_looser = was != now
        if is_looser:
            yield option, f"`{option}` goes from {was or 'its default'} to {now or 'its default'}"


def gates(sides: Sides) -> Iterator[Violation]:
    new = sides.new.policy
    old = followed(sides.old.policy, new, moves_in(sides.change.edits))
    for gate, definition in old.gates.items():
        kept = new.checks_of([gate]) if gate in new.gates else []
        if lost := [check for check in old.checks_of([gate]) if check not in kept and _is_own_loss(sides, gate, check)]:
            message = f"gate {gate} ({definition.title or 'untitled'}) no longer requires {', '.join(lost)}"
            yield sides.loosened(_gate_file(sides, lost[0]), f"gates.{gate}", message, (gate,))
    for name, rule in old.rules.items():
        if name not in new.rules:
            yield sides.loosened(_gate_file(sides, name), f"rules.{name}", f"the rule {name} is removed")
        elif key := _looser_key(rule, new.rules[name]):
            message = f"the rule {name} is loosened: its `{key}` is changed"
            yield sides.loosened(_gate_file(sides, name), f"rules.{name}", message, (name, key))
        elif gone := _lost_package(sides, new.rules[name]):
            message = f"the rule {name} names {gone}, which the change renames or deletes"
            step = "Write its new name in the rule."
            yield sides.loosened(_gate_file(sides, name), f"rules.{name}", message, (name, gone), step)
        yield from scripts(sides, rule.get("run", ""), f"the rule {name}")


def _lost_package(sides: Sides, rule: Options) -> str | None:
    """Once a top-level package is gone, a name in it would pass for a library's."""
    had = project_before(sides.change).layout.import_roots.keys() - sides.change.project.layout.import_roots.keys()
    return next((name for name in names_in(rule) if name.partition(".")[0] in had), None)


def _is_own_loss(sides: Sides, gate: str, check: str) -> bool:
    """A removed rule, and a loss in an inner gate, are each reported once, where they happen."""
    old, new = sides.old.policy, sides.new.policy
    inner = [name for name in old.gates[gate].gates if gate in new.gates and name in new.gates[gate].gates]
    return (check in new.rules or check not in old.rules) and check not in old.checks_of(inner)


def scripts(sides: Sides, command: str, owner: str) -> Iterator[Violation]:
    """The script that a command runs is as much the rule as its YAML is."""
    layout = sides.change.project.layout
    for word in command.split():
        path = word.strip("\"';").removeprefix("./")
        is_script = path.endswith((".py", ".sh")) or word == command.split()[0]
        is_judged = layout.is_test(path) or layout.layer_of(path)
        if is_script and not is_judged and path in sides.edited and path in sides.old.paths:
            yield sides.loosened(path, owner, f"the script that {owner} runs is changed")


def _looser_key(old: Options, new: Options) -> str | None:
    for key in sorted({*old, *new} - {*_WORDING}):
        was, now = _items(old.get(key)), _items(new.get(key))
        # An exception, written with `!`, counts the other way round.
        was_excepted, now_excepted = ({item for item in side if re.match(r"(\w+ )?!", item)} for side in (was, now))
        was, now = was - was_excepted | now_excepted, now - now_excepted | was_excepted
        if key == "severity":
            holds = not any(looser_options("", _severity(old), _severity(new)))
        elif key in ("in", "reads") and not (old.get(key) and new.get(key)):
            holds = not new.get(key)
        elif key in _DEMANDS:
            holds = was <= now
        else:
            holds = bool(now) and now <= was if key in ("to", "any") else was == now
        if not holds:
            return key
    return None


def _items(value: Any) -> set[str]:
    if isinstance(value, Mapping):
        return {f"{key} {item}" for key, inner in value.items() for item in _items(inner)}
    return set(map(str, value)) if isinstance(value, list) else set() if value is None else {str(value)}


def _gate_file(sides: Sides, name: str) -> str:
    edited = [path for path in yaml_files(sides.old.root, "gates") if path in sides.edited]
    candidates = [*edited, *yaml_files(sides.old.root, "gates")]
    return next((path for path in candidates if name in sides.old.text(path)), edited[0] if edited else "gates")


def baseline(sides: Sides) -> Iterator[Violation]:
    allowed = Counter(followed(sides.old.policy, sides.new.policy, moves_in(sides.change.edits)).baseline)
    for (check, path, symbol), count in (Counter(sides.new.policy.baseline) - allowed).items():
        message = f"the baseline grows by {counted(count, 'violation')} of {check} in {path}: {symbol}"
        command = shlex.join(["goalgate", "check", path])
        step = f"Take the entry out of {BASELINE_FILE}, and fix the violation; `{command}` then shows it."
        yield sides.loosened(BASELINE_FILE, f"{check} {path} {symbol}", message, (path, check, symbol), step)
