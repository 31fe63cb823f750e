"""Opens a project under its policy, through the cache."""

import os

from goalgate.checks.registry import CHANGE, CHECKS, options_of
from goalgate.config.policy import CONFIG_FILE, Policy, policy_files
from goalgate.core.files import digest, read_bytes
from goalgate.source.store import Store


def load_policy(root: str, store: Store, config_file: str = CONFIG_FILE) -> Policy:
    def read() -> Policy:
        from goalgate.config.loading import read_policy

        is_static = {check: entry.scope != CHANGE for check, entry in CHECKS.items()}
        return read_policy(root, config_file, is_static, options_of)

    paths = policy_files(root, config_file)
    stamp = digest(paths, *(read_bytes(os.path.join(root, path), 60_000_000) for path in paths))
    return store.remember("policy", stamp, read)
