"""The YAML and JSON of CI systems, pre-commit and coding agents, read with no schema."""

import json
from typing import Any

import yaml


def read_structure(path: str, content: str) -> Any:
    """Plain lists and dicts; None for a file of another kind, or one that does not parse."""
    try:
        if path.endswith(".json"):
            return json.loads(content)
        if path.endswith((".yaml", ".yml")):
            return yaml.load(content, yaml.BaseLoader)
        return None
    except (ValueError, RecursionError, yaml.YAMLError):
        return None
