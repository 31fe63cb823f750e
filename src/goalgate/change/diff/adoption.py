"""Whether a change is the one that first brings goalgate into a project."""

from goalgate.config.policy import BASELINE_FILE, CONFIG_FILE
from goalgate.config.policy_paths import CALLERS
from goalgate.runners.git.snapshots import Repository

_OWN_FOLDERS = ("gates/*.y*ml", "workflows/*.y*ml")


def is_adoption(repository: Repository, base_tree: str, tree: str) -> bool:
    """The base has no trace of goalgate, and the change adds its config or its baseline."""
    own_files = {CONFIG_FILE, BASELINE_FILE}
    if own_files.isdisjoint(repository.paths(tree)):
        return False
    if own_files.intersection(repository.paths(base_tree)):
        return False
    return not repository.files_holding(base_tree, ["goalgate"], *CALLERS, *_OWN_FOLDERS)
