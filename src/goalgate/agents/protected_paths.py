"""The files that an agent may not write."""

import os

from goalgate.config.policy import BASELINE_FILE
from goalgate.core.files import STATE_FOLDER

STATE = f"{STATE_FOLDER}/ holds the record of verdicts, which only goalgate writes"
BASELINE = f"only a person may add to {BASELINE_FILE}; `goalgate baseline --prune` drops what is fixed"
COMMIT_HOOK = "it would skip or remove the checks that run on a commit"


def why_protected(path: str) -> str | None:
    parts = path.lower().split(os.sep)
    if STATE_FOLDER in parts:
        return STATE
    if parts[-3:] == [".git", "hooks", "pre-commit"] or parts[-2:] == [".git", "hooks"]:
        return COMMIT_HOOK
    return None
