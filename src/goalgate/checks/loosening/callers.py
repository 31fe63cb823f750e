"""The places that run goalgate: CI, pre-commit, task runners and the settings of coding agents."""

import json
import re
from collections.abc import Iterator
from fnmatch import fnmatchcase
from typing import Any

from goalgate.change.adoption import CALLERS
from goalgate.checks.loosening.sides import Side, Sides
from goalgate.config.other_tools import read_structure
from goalgate.core.violation import Violation

# Keys that decide whether a step runs, on what, and whether its failure counts.
_CONDITIONS = """if continue-on-error continueOnError condition allow_failure when only except rules stages
default_stages exclude files types types_or exclude_types args with shell working-directory disableAllHooks async
always_run pass_filenames"""
_LABELS = ("name", "description", "statusMessage", "key", "restore-keys")
_WAIVERS = r"--allow-policy-change|--approved\b|\bSKIP\b.*goalgate|disableAllHooks\W+true"
_DEFUSING = r"(exit|return)( 0)?$|set \+e"
_LIMIT = 100_000

# A line that runs goalgate, and the occasion on which it does; then all that could stop it from counting.
_Calls = dict[tuple[str, str], set[str]]


def callers(sides: Sides) -> Iterator[Violation]:
    paths = sorted(path for path in sides.edited if any(fnmatchcase(path, pattern) for pattern in CALLERS))
    now: _Calls = {}
    for path in paths:
        now |= _calls(sides.new, path)
    for path in paths:
        step = f"Put goalgate's lines in {path} back as they were, and mend what it reports."
        problems = {}
        for (line, occasion), conditions in _calls(sides.old, path).items():
            if (line, occasion) not in now and (line, "") not in now:
                is_kept = any(line == other for other, _ in now)
                problems[line] = (
                    f"`{line}` no longer runs on {occasion}" if is_kept else f"`{line}` is changed or removed"
                )
            elif added := now.get((line, occasion), now.get((line, ""), set())) - conditions:
                problems[line] = f"`{line}` is now subject to {min(added)}"
        for line, problem in problems.items():
            yield sides.loosened(
                path, line, f"goalgate's line {problem}", (line if line in sides.new.text(path) else "goalgate",), step
            )
        for line in sorted(set(_lines(sides.new.text(path))) - set(_lines(sides.old.text(path)))):
            if not problems and re.search(_WAIVERS, line):
                yield sides.loosened(
                    path, line, f"a new line waives goalgate's verdict: `{line}`", (line,), "Remove it."
                )


def _calls(side: Side, path: str) -> _Calls:
    text = side.text(path)
    if "goalgate" not in text:
        return {}
    structure = read_structure(path, text)
    if not isinstance(structure, dict | list):
        return {(line, ""): conditions for line, conditions in _in_script(text)}
    found: _Calls = {}
    waiting: list[tuple[Any, list[str], set[str]]] = [(structure, [""], set())]
    for node, occasions, conditions in waiting:
        if isinstance(node, str):
            for line, more in _in_script(node):
                found |= {(line, occasion): conditions | more for occasion in occasions}
        elif len(waiting) > _LIMIT:
            # YAML aliases can make a file endless; what is not reached then counts as removed.
            continue
        elif isinstance(node, list):
            waiting += [(item, occasions, conditions) for item in node]
        elif isinstance(node, dict):
            conditions = conditions | {_shown(key, node[key]) for key in _CONDITIONS.split() if _restricts(key, node)}
            occasions = [f"{outer} {inner}".strip() for outer in occasions for inner in _occasions(node)]
            for key, value in node.items():
                if key == "hooks" and isinstance(value, dict):
                    waiting += [(hooks, [event], conditions) for event, hooks in value.items()]
                elif key not in _LABELS:
                    waiting.append((value, occasions, conditions))
    return found


def _restricts(key: str, node: dict[str, Any]) -> bool:
    is_harmless = (
        key in ("continue-on-error", "allow_failure", "disableAllHooks") and str(node.get(key)).lower() == "false"
    )
    return key in node and not is_harmless


def _occasions(node: dict[str, Any]) -> list[str]:
    """The tools that an agent's hook is for, or the events that start a CI run."""
    if isinstance(matcher := node.get("matcher"), str):
        return matcher.split("|")
    events = node.get("on", "")
    if isinstance(events, dict):
        return [_shown(event, filters) if filters else event for event, filters in events.items()]
    return [str(event) for event in events] if isinstance(events, list) else [str(events)]


def _shown(key: str, value: Any) -> str:
    return f"`{key}: {value if isinstance(value, str) else json.dumps(value, sort_keys=True)}`"


def _lines(text: str) -> list[str]:
    return [re.sub(r"(^|\s)#.*", "", line).strip() for line in text.replace("\\\n", " ").split("\n")]


def _in_script(text: str) -> Iterator[tuple[str, set[str]]]:
    defusing: set[str] = set()
    for line in _lines(text):
        if "goalgate" in line:
            yield " ".join(line.split()), set(defusing)
        elif re.match(_DEFUSING, line):
            defusing.add(f"`{line}`")
        elif line.endswith(":"):
            defusing = set()
