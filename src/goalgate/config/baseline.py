"""The baseline file: known violations, counted by path, check and symbol."""

import os
import re
from collections.abc import Mapping

import yaml

from goalgate.config import schemas
from goalgate.config.policy import BASELINE_FILE
from goalgate.config.yaml_reader import parse_yaml
from goalgate.core.errors import CannotJudge
from goalgate.core.files import read_text, write_atomically

FORMAT_VERSION = 1
_MAX_BYTES = 50_000_000
_HEADER = "# Violations that were here first, and do not block. `goalgate baseline --prune` drops the fixed ones.\n"

# How many violations there are, by check, path and symbol.
Baseline = Mapping[tuple[str, str, str], int]


def read_baseline(root: str) -> Baseline:
    content = read_text(root, BASELINE_FILE, _MAX_BYTES)
    return {} if content is None else parse_baseline(content)


def parse_baseline(content: str) -> Baseline:
    # Asked first, as a newer format may not fit this one's schema.
    versions = re.findall(r"(?m)^version: *(\d{1,9})\b", content)
    if any(int(version) > FORMAT_VERSION for version in versions):
        raise CannotJudge("a newer goalgate wrote this baseline; upgrade goalgate to read it", BASELINE_FILE)
    file = parse_yaml(content, BASELINE_FILE, schemas.BASELINE)
    baseline = {}
    for path, checks in file.get("violations", {}).items():
        for check, symbols in checks.items():
            for symbol, count in symbols.items():
                baseline[check, path, symbol] = count
    return baseline


def write_baseline(root: str, baseline: Baseline) -> None:
    tree: dict[str, dict[str, dict[str, int]]] = {}
    for (check, path, symbol), count in baseline.items():
        tree.setdefault(path, {}).setdefault(check, {})[symbol] = count
    body = yaml.safe_dump({"version": FORMAT_VERSION, "violations": tree}, allow_unicode=True, width=1000)
    write_atomically(os.path.join(root, BASELINE_FILE), (_HEADER + body).encode())
