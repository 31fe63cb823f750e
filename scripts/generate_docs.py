"""Write docs/checks.md, docs/cli.md and docs/schemas/ from the code. A test fails when they are out of date."""

import json
import tempfile
from pathlib import Path

import typer

from goalgate.checks.policy_cache import load_policy
from goalgate.checks.registry import CHECKS, options_of
from goalgate.cli.app import app
from goalgate.config import schemas
from goalgate.reports.explanation import describe_check
from goalgate.source.cache.store import Store

DOCS = Path(__file__).parent.parent / "docs"
HEAD = """# Checks

<!-- Written by scripts/generate_docs.py from the checks' docstrings. -->

`goalgate explain ID` prints the same text. Every check also takes `severity`; see [configuration](configuration.md).

"""
CLI_HEAD = """# Commands

<!-- Written by scripts/generate_docs.py from the commands' help. -->

Exit codes: 0 pass; 1 blocked; 2 could not judge; 3 a person must step in. [Reports](reports.md) lists the formats.

| option of most commands | meaning |
|---|---|
"""
COMMON_OPTIONS = ("--config", "--format", "--output")


def checks_page():
    with tempfile.TemporaryDirectory() as empty:
        policy = load_policy(empty, Store())
    families = {}
    for check, folder in CHECKS.items():
        families.setdefault(folder.replace("_", " ").capitalize(), []).append(f"[{check}](#{check})")
    index = "".join(f"- {family}: {', '.join(links)}\n" for family, links in families.items())
    return "\n".join([HEAD + index, *(describe_check(check, policy, "##") for check in CHECKS)])


def commands_page():
    commands = typer.main.get_command(app).commands
    common = {parameter.opts[0]: parameter for parameter in commands["check"].params}
    parts = [CLI_HEAD + "".join(f"| `{spelling(common[name])}` | {common[name].help} |\n" for name in COMMON_OPTIONS)]
    for name, command in commands.items():
        usage = " ".join(["goalgate", name, *map(in_usage, command.params)])
        own = [parameter for parameter in command.params if not is_described_once(parameter, common)]
        listed = "".join(f"- `{spelling(parameter)}`: {parameter.help}\n" for parameter in own)
        parts.append(f"## {name}\n\n`{usage}`\n\n{command.help}\n\n{listed}".rstrip() + "\n")
    return "\n".join(parts)


def is_described_once(parameter, common):
    name = parameter.opts[0]
    return name in COMMON_OPTIONS and parameter.help == common[name].help


def spelling(parameter):
    value = parameter.metavar or parameter.name.upper()
    if parameter.param_type_name == "argument":
        return f"{value}..." if parameter.nargs == -1 else value
    return parameter.opts[0] if parameter.is_flag else f"{parameter.opts[0]} {value}"


def in_usage(parameter):
    shown = spelling(parameter) if parameter.required or parameter.param_type_name == "argument" else parameter.opts[0]
    return shown if parameter.required else f"[{shown}]"


def for_editors(schema):
    """goalgate reads a bare `10` or `off` as text where it wants text, but an editor's YAML parser may not."""
    if isinstance(schema, list):
        return [for_editors(item) for item in schema]
    if not isinstance(schema, dict):
        return schema
    found = {key: for_editors(value) for key, value in schema.items() if value not in ("", [])}
    if found.get("type") == "string" and "enum" not in found:
        found["type"] = ["string", "number"]
    if "off" in found.get("enum", ()):
        found.update(type=["string", "boolean"], enum=[*found["enum"], False])
    if "default" in found:
        found["type"] = [found["type"], "null"]
    return found


def generated():
    built_in = {check: schemas.check_options(options_of(check)) for check in CHECKS}
    checks = {**schemas.table("Options by check id.", schemas.check_options({})), "properties": built_in}
    files = {"checks.md": checks_page(), "cli.md": commands_page()}
    for name, schema in {
        "config": schemas.config(checks),
        "gates": schemas.GATES,
        "workflow": schemas.WORKFLOW,
    }.items():
        whole = {"$schema": "http://json-schema.org/draft-07/schema#", **for_editors(schema)}
        files[f"schemas/{name}.json"] = json.dumps(whole, indent=1) + "\n"
    return files


if __name__ == "__main__":
    (DOCS / "schemas").mkdir(parents=True, exist_ok=True)
    for name, content in generated().items():
        (DOCS / name).write_bytes(content.encode())
