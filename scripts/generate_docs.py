"""Write docs/checks.md and docs/schemas/ from the code. A test fails when they are out of date."""

import json
import tempfile
from pathlib import Path

from goalgate.checks.policy_cache import load_policy
from goalgate.checks.registry import CHECKS, options_of
from goalgate.config import schemas
from goalgate.reports.explanation import describe_check, summary_of
from goalgate.source.cache.store import Store

DOCS = Path(__file__).parent.parent / "docs"
HEAD = """# Checks

<!-- Written by scripts/generate_docs.py from the checks' docstrings. -->

`goalgate explain ID` prints the same text. Every check also takes `severity`; see [configuration](configuration.md).

| check | holds when |
|---|---|
"""


def checks_page():
    with tempfile.TemporaryDirectory() as empty:
        policy = load_policy(empty, Store())
    summaries = {check: summary_of(check, policy).replace("|", r"\|") for check in CHECKS}
    index = "".join(f"| [{check}](#{check}) | {summary} |\n" for check, summary in summaries.items())
    return "\n".join([HEAD + index, *(describe_check(check, policy, "##") for check in CHECKS)])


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
    files = {"checks.md": checks_page()}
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
