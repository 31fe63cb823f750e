"""Opens a project under its policy, through the cache."""

import os

from goalgate.checks.check import traits_from
from goalgate.checks.registry import CHECKS, load, options_of
from goalgate.config.policy import CONFIG_FILE, Policy, policy_files
from goalgate.core.digests import digest
from goalgate.core.files import read_bytes
from goalgate.source.cache.store import Store


def load_policy(root: str, store: Store, config_file: str = CONFIG_FILE) -> Policy:
    def read() -> Policy:
        from goalgate.config.gates import BuiltInChecks
        from goalgate.config.loading import read_policy

        return read_policy(root, config_file, BuiltInChecks(list(CHECKS), _is_static, options_of))

    paths = policy_files(root, config_file)
    stamp = digest(paths, *(read_bytes(os.path.join(root, path), 60_000_000) for path in paths))
    return store.remember("policy", stamp, read)


def _is_static(check: str) -> bool:
    return traits_from(load(check)).is_static
