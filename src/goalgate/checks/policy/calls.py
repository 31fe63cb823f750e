"""Finds the lines that run a program in CI files, hook settings and scripts, and what each line is subject to."""

import json
import re
from collections.abc import Iterator
from typing import Any, NamedTuple

from goalgate.checks.policy.differences import number
from goalgate.config.other_tools import read_structure
from goalgate.config.tool_settings import as_list

# Keys that decide whether a step runs, on what, and whether its failure counts.
_CONDITION_KEYS = (
    *("if", "continue-on-error", "continueOnError", "condition", "allow_failure", "when", "only", "except", "rules"),
    *("stages", "default_stages", "exclude", "files", "types", "types_or", "exclude_types", "args", "with", "shell"),
    *("working-directory", "disableAllHooks", "async", "always_run", "pass_filenames", "ignore_error", "once"),
)
_HARMLESS_IF_FALSE = ("continue-on-error", "allow_failure", "disableAllHooks")
_LABEL_KEYS = ("name", "description", "statusMessage", "key", "restore-keys")
# After one of these, a script's later lines are not reached, or their failure does not stop it.
_DISABLES_LATER_LINES = r"(exit|return)( 0)?$|set \+e"
# An agent goes on when a hook times out. Most count in seconds.
_SHORTEST_TIMEOUT = 30
_MAX_NODES = 100_000


class Call(NamedTuple):
    line: str
    # The CI event, or the agent's event and tool, on which it runs; empty if the file names none.
    trigger: str


# For each call, the conditions that could keep it from running or its failure from counting.
Calls = dict[Call, set[str]]


class _Node(NamedTuple):
    """A part of a YAML, JSON or TOML file, with what it inherits from the parts around it."""

    value: Any
    triggers: list[str]
    conditions: set[str]


def calls_in(path: str, text: str, program: re.Pattern[str]) -> Calls:
    if not program.search(text):
        return {}
    document = read_structure(path, text)
    if not isinstance(document, dict | list):
        return {Call(line, ""): conditions for line, conditions in _in_script(text, program)}
    found: Calls = {}
    for node in _strings_in(document):
        for line, conditions in _in_script(node.value, program):
            for trigger in node.triggers:
                found[Call(line, trigger)] = node.conditions | conditions
    return found


def _strings_in(document: Any) -> Iterator[_Node]:
    nodes = [_Node(document, [""], set())]
    # The list grows as it is read.
    for node in nodes:
        if isinstance(node.value, str):
            yield node
        elif len(nodes) > _MAX_NODES:
            # YAML aliases can make a file endless; what is not reached then counts as removed.
            continue
        elif isinstance(node.value, list):
            nodes += [node._replace(value=item) for item in node.value]
        elif isinstance(node.value, dict):
            nodes += _inside_mapping(node, document)


def _inside_mapping(node: _Node, document: Any) -> Iterator[_Node]:
    mapping = _with_templates(node.value, document)
    conditions = node.conditions | _conditions_of(mapping)
    triggers = [f"{outer} {inner}".strip() for outer in node.triggers for inner in _triggers_of(mapping)]
    for key, value in mapping.items():
        if key == "hooks" and isinstance(value, dict):
            for event, hooks in value.items():
                yield _Node(hooks, [event], conditions)
        elif key not in _LABEL_KEYS:
            yield _Node(value, triggers, conditions)


def _with_templates(mapping: dict[str, Any], document: Any) -> dict[str, Any]:
    """A GitLab job has the keys of the jobs that it `extends`."""
    merged: dict[str, Any] = {}
    if isinstance(document, dict):
        for name in as_list(mapping.get("extends", [])):
            if isinstance(document.get(name), dict):
                merged.update(document[name])
    merged.update(mapping)
    return merged


def _conditions_of(mapping: dict[str, Any]) -> set[str]:
    found = set()
    for key in _CONDITION_KEYS:
        is_harmless = key in _HARMLESS_IF_FALSE and str(mapping.get(key)).lower() == "false"
        if key in mapping and not is_harmless:
            found.add(_shown(key, mapping[key]))
    if "command" in mapping and "timeout" in mapping:
        seconds = number(mapping["timeout"]) or 0
        if seconds < _SHORTEST_TIMEOUT:
            found.add(_shown("timeout", mapping["timeout"]))
    return found


def _triggers_of(mapping: dict[str, Any]) -> list[str]:
    """The tools that an agent's hook is for, or the events that start a CI run."""
    matcher = mapping.get("matcher")
    if isinstance(matcher, str):
        return matcher.split("|")
    events = mapping.get("on", "")
    if isinstance(events, dict):
        return [_shown(event, filters) if filters else event for event, filters in events.items()]
    if isinstance(events, list):
        return [str(event) for event in events]
    return [str(events)]


def _shown(key: str, value: Any) -> str:
    text = value if isinstance(value, str) else json.dumps(value, sort_keys=True)
    return f"`{key}: {text}`"


def command_lines(text: str) -> list[str]:
    """Without comments, and with continued lines joined."""
    return [re.sub(r"(^|\s)#.*", "", line).strip() for line in text.replace("\\\n", " ").split("\n")]


def _in_script(text: str, program: re.Pattern[str]) -> Iterator[tuple[str, set[str]]]:
    """Each line that runs the program, with the earlier lines that disable it."""
    disabled_by: set[str] = set()
    for line in command_lines(text):
        if program.search(line):
            yield " ".join(line.split()), set(disabled_by)
        elif re.match(_DISABLES_LATER_LINES, line):
            disabled_by.add(f"`{line}`")
        elif line.endswith(":"):
            # A new recipe of a justfile or a Makefile begins.
            disabled_by = set()
