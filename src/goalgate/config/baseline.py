"""The baseline file: known violations, counted by path, check and symbol."""

import os
from collections.abc import Mapping

import yaml

from goalgate.config import schemas
from goalgate.config.policy import BASELINE_FILE
from goalgate.config.yaml_reader import read_yaml
from goalgate.core.files import write_atomically

FORMAT_VERSION = 1
_MAX_BYTES = 50_000_000
_HEADER = "# Violations that were here first, and do not block. `goalgate baseline --prune` drops the mended ones.\n"

Baseline = Mapping[tuple[str, str, str], int]


def read_baseline(root: str) -> Baseline:
    file = read_yaml(root, BASELINE_FILE, schemas.BASELINE, _MAX_BYTES)
    if file is None:
        return {}
    if file["version"] > FORMAT_VERSION:
        raise file.error("version", "a newer goalgate wrote this baseline; upgrade goalgate to read it")
    return {
        (check, path, symbol): count
        for path, checks in file.get("violations", {}).items()
        for check, symbols in checks.items()
        for symbol, count in symbols.items()
    }


def write_baseline(root: str, baseline: Baseline) -> None:
    tree: dict[str, dict[str, dict[str, int]]] = {}
    for (check, path, symbol), count in baseline.items():
        tree.setdefault(path, {}).setdefault(check, {})[symbol] = count
    body = yaml.safe_dump({"version": FORMAT_VERSION, "violations": tree}, allow_unicode=True, width=1000)
    write_atomically(os.path.join(root, BASELINE_FILE), (_HEADER + body).encode())
