"""The places that run goalgate: CI, pre-commit, task runners and the settings of coding agents."""

import json
import re
from collections.abc import Iterator, Mapping
from typing import Any

from goalgate.checks.policy.differences import number
from goalgate.checks.policy.sides import Sides
from goalgate.config.other_tools import read_structure
from goalgate.config.policy_paths import is_caller
from goalgate.config.tool_settings import as_list
from goalgate.core.violation import Violation

# Keys that decide whether a step runs, on what, and whether its failure counts.
_CONDITIONS = """if continue-on-error continueOnError condition allow_failure when only except rules stages
default_stages exclude files types types_or exclude_types args with shell working-directory disableAllHooks async
always_run pass_filenames ignore_error once"""
_LABELS = ("name", "description", "statusMessage", "key", "restore-keys")
_WAIVERS = r"--allow-policy-change|--approved\b|\bSKIP\b.*goalgate"
_AGENT_FOLDERS = r"(^|/)\.(claude|codex|gemini|cursor)/"
# What turns an agent's hooks off as a whole, or has them find another program under goalgate's name.
_HOOKS_OFF = (
    r"""\"?(disableAllHooks|allowManagedHooksOnly)\W+true|(enableHooks|\b(codex_)?hooks)["']?\s*[:=]\s*false"""
    r"""|"hooks(Config)?"\s*:\s*\{[^{}]*("enabled"\s*:\s*false|"disabled"\s*:\s*\[\s*"[^"]*")"""
    r"""|"env"\s*:\s*\{[^{}]*"(PATH|CLAUDE_PROJECT_DIR|CLAUDE_CODE_SIMPLE)"\s*:\s*"[^"]*\""""
)
_GOALGATE = re.compile("goalgate")
_DEFUSING = r"(exit|return)( 0)?$|set \+e"
# An agent goes on when a hook times out. Most count in seconds.
_SHORTEST_TIMEOUT = 30
_LIMIT = 100_000

# A line that runs goalgate, and the occasion on which it does; then all that could stop it from counting.
_Calls = dict[tuple[str, str], set[str]]


def callers(sides: Sides) -> Iterator[Violation]:
    texts = {path: (sides.old.text(path), sides.new.text(path)) for path in sorted(filter(is_caller, sides.edited))}
    for path, line, message in loosened_calls(texts):
        step = f"Put goalgate's lines in {path} back as they were, and fix what it reports."
        yield sides.loosened(path, line, message, (line if line in texts[path][1] else "goalgate",), step)


def loosened_calls(texts: Mapping[str, tuple[str, str]]) -> Iterator[tuple[str, str, str]]:
    """Given each file's old and new text: the path, the line and what is wrong. A line may move between them."""
    now: _Calls = {}
    for path, (_, new) in texts.items():
        now |= calls_in(path, new, _GOALGATE)
    for path, (old, new) in texts.items():
        problems = {}
        for (line, occasion), conditions in calls_in(path, old, _GOALGATE).items():
            if (line, occasion) not in now and (line, "") not in now:
                is_kept = any(line == other for other, _ in now)
                problems[line] = f"no longer runs on {occasion}" if is_kept else "is changed or removed"
            elif added := now.get((line, occasion), now.get((line, ""), set())) - conditions:
                problems[line] = f"is now subject to {min(added)}"
        for line, problem in problems.items():
            yield path, line, f"goalgate's line `{line}` {problem}"
        if not problems:
            for waiver in sorted(_waivers(path, new) - _waivers(path, old)):
                yield path, waiver, f"a new line waives goalgate's verdict: `{waiver}`"


def _waivers(path: str, text: str) -> set[str]:
    found = {line for line in command_lines(text) if re.search(_WAIVERS, line)}
    if re.search(_AGENT_FOLDERS, path):
        found |= {" ".join(match[0].split()) for match in re.finditer(_HOOKS_OFF, text)}
    return found


def calls_in(path: str, text: str, program: re.Pattern[str]) -> _Calls:
    if not program.search(text):
        return {}
    structure = read_structure(path, text)
    if not isinstance(structure, dict | list):
        return {(line, ""): conditions for line, conditions in _in_script(text, program)}
    found: _Calls = {}
    waiting: list[tuple[Any, list[str], set[str]]] = [(structure, [""], set())]
    for node, occasions, conditions in waiting:
        if isinstance(node, str):
            for line, more in _in_script(node, program):
                found |= {(line, occasion): conditions | more for occasion in occasions}
        elif len(waiting) > _LIMIT:
            # YAML aliases can make a file endless; what is not reached then counts as removed.
            continue
        elif isinstance(node, list):
            waiting += [(item, occasions, conditions) for item in node]
        elif isinstance(node, dict):
            node = _with_templates(node, structure)
            conditions = conditions | {_shown(key, node[key]) for key in _CONDITIONS.split() if _restricts(key, node)}
            if "command" in node and "timeout" in node and (number(node["timeout"]) or 0) < _SHORTEST_TIMEOUT:
                conditions |= {_shown("timeout", node["timeout"])}
            occasions = [f"{outer} {inner}".strip() for outer in occasions for inner in _occasions(node)]
            for key, value in node.items():
                if key == "hooks" and isinstance(value, dict):
                    waiting += [(hooks, [event], conditions) for event, hooks in value.items()]
                elif key not in _LABELS:
                    waiting.append((value, occasions, conditions))
    return found


def _with_templates(node: dict[str, Any], file: Any) -> dict[str, Any]:
    """A GitLab job has the keys of the jobs that it `extends`."""
    names = as_list(node.get("extends", [])) if isinstance(file, dict) else []
    templates = [file[name] for name in names if isinstance(file.get(name), dict)]
    return {key: value for part in (*templates, node) for key, value in part.items()}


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


def command_lines(text: str) -> list[str]:
    return [re.sub(r"(^|\s)#.*", "", line).strip() for line in text.replace("\\\n", " ").split("\n")]


def _in_script(text: str, program: re.Pattern[str]) -> Iterator[tuple[str, set[str]]]:
    defusing: set[str] = set()
    for line in command_lines(text):
        if program.search(line):
            yield " ".join(line.split()), set(defusing)
        elif re.match(_DEFUSING, line):
            defusing.add(f"`{line}`")
        elif line.endswith(":"):
            defusing = set()
