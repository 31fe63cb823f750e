"""Asks ruff, mypy and pytest which settings they would use."""

import json
import os
import re
import sys
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

from goalgate.core.errors import CannotJudge
from goalgate.core.files import read_bytes, write_atomically
from goalgate.runners.process import Finished
from goalgate.runners.scratch import scratch_folder
from goalgate.runners.tools.launching import ToolSetup, run_tool

Values = dict[str, Any]

_RUFF_SETTING = r"(?ms)^([\w.]+) = (?:\[\n(.*?)^\]$|\{\n(.*?)^\}$|([^\n]*))"
_RUFF_PER_FILE = r'(?s)basename_matcher = "(.*?)"\nnegated = (\w+)\ndata = \[(.*?)\]'


class ToolMissing(CannotJudge):
    pass


class SettingsRefused(CannotJudge):
    """The tool could not make sense of its settings."""


class RuffSettings(NamedTuple):
    # Each rule that is on, by its code where it has one.
    rules: set[str]
    # The rules that each pattern of files is exempt from.
    per_file: dict[str, set[str]]
    values: Values


def _ask(setup: ToolSetup, tool: str, program: str, arguments: Sequence[str]) -> Finished:
    """goalgate's own copy of the tool answers where the project has none."""
    for python in dict.fromkeys((setup.python, sys.executable)):
        finished = run_tool(setup._replace(python=python), program, arguments, {"PYTEST_ADDOPTS": ""})
        if finished and (finished.status or finished.stopped):
            raise SettingsRefused(f"{tool} cannot read its settings:\n{finished.stopped or finished.tail(5)}")
        if finished:
            return finished
    raise ToolMissing(
        f"{tool}'s settings are edited, and only {tool} can say what they mean; install it for {setup.python}"
    )


def _ask_inside(setup: ToolSetup, tool: str, request: Mapping[str, object]) -> Values:
    with scratch_folder() as scratch:
        question, answer = os.path.join(scratch, "request"), os.path.join(scratch, "answer")
        write_atomically(question, json.dumps(request).encode())
        _ask(setup, tool, "goalgate_settings", [tool, question, answer])
        if not (written := read_bytes(answer)):
            raise SettingsRefused(f"{tool} ends before it has read its settings")
    values: Values = json.loads(written)
    return values


def of_pytest(setup: ToolSetup, arguments: Sequence[str]) -> Values:
    """`file`, the `ini` values, the `options` from `addopts` and the `arguments`, and the `unknown` ones."""
    return _ask_inside(setup, "pytest", {"arguments": arguments})


def of_mypy(setup: ToolSetup, arguments: Sequence[str], modules: Sequence[str]) -> Values:
    """The options that hold `everywhere`, and for each of the `modules` those that differ."""
    return _ask_inside(setup, "mypy", {"arguments": arguments, "modules": modules})


def of_ruff(setup: ToolSetup, path: str, arguments: Sequence[str]) -> RuffSettings:
    """The settings for one file."""
    command = ["check", "--no-cache", "--no-force-exclude", "--show-settings", *arguments, f"./{path}"]
    shown = _ask(setup, "ruff", "ruff", command).stdout.replace("\r\n", "\n").replace(setup.top, "")
    blocks, values = {}, {}
    for name, in_brackets, in_braces, single in re.findall(_RUFF_SETTING, shown):
        blocks[name] = block = in_brackets or in_braces
        values[name] = [line.strip('\t ,"') for line in block.splitlines()] if block else _ruff_value(single)
    if "linter.rules.enabled" not in values:
        raise CannotJudge("this ruff does not show its settings in a form that goalgate knows; upgrade it")
    per_file: dict[str, set[str]] = {}
    for pattern, negated, rules in re.findall(_RUFF_PER_FILE, blocks.get("linter.per_file_ignores", "")):
        per_file.setdefault(f"!{pattern}" if negated == "true" else pattern, set()).update(_ruff_rules(rules))
    return RuffSettings(_ruff_rules(blocks["linter.rules.enabled"]), per_file, values)


def _ruff_value(text: str) -> object:
    known: dict[str, object] = {"true": True, "false": False, "none": None, "[]": [], "{}": []}
    return int(text) if text.isdecimal() else known.get(text, text)


def _ruff_rules(block: str) -> set[str]:
    return {code or name for name, code in re.findall(r"([\w-]+)(?: \((\w+)\))?,", block)}


def files_of_ruff(setup: ToolSetup) -> set[str]:
    listed = _ask(setup, "ruff", "ruff", ["check", "--no-cache", "--show-files", "."]).stdout
    return {os.path.relpath(path, setup.folder).replace(os.sep, "/") for path in listed.splitlines()}


def linters_of_ruff(setup: ToolSetup) -> dict[str, list[str]]:
    """The prefixes of each linter's codes, by the name of its group of settings."""
    found = {}
    for linter in json.loads(_ask(setup, "ruff", "ruff", ["linter", "--output-format=json"]).stdout):
        categories = [category["prefix"] for category in linter.get("categories") or ()] or [""]
        found[linter["name"].lower().replace("-", "_")] = [linter["prefix"] + prefix for prefix in categories]
    return found
