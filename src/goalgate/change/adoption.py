"""Whether a change is the one that first brings goalgate into a project."""

from goalgate.config.policy import BASELINE_FILE, CONFIG_FILE
from goalgate.core.git import split_paths, try_git
from goalgate.runners.snapshots import Repository

# Where CI, git hooks, task runners and coding agents are told to run goalgate.
CALLERS = (
    *(".github/workflows/*", ".github/actions/*", ".github/hooks/*", ".gitlab-ci.yml", ".gitlab/*", ".circleci/*"),
    *(".ci/*", ".buildkite/*", "azure-pipelines.yml", "bitbucket-pipelines.yml", "Jenkinsfile"),
    *(".pre-commit-config.yaml", ".githooks/*", ".husky/*", "lefthook.yml"),
    *("justfile", "Justfile", ".justfile", "*.just", "Makefile", "Taskfile.yml", "tox.ini", "noxfile.py"),
    *(".claude/settings*.json", ".cursor/hooks.json", ".gemini/settings.json", ".codex/*", ".opencode/*"),
    *("opencode.json", ".aider.conf.yml", ".windsurf/hooks.json"),
)
_OWN_FOLDERS = ("gates/*.y*ml", "workflows/*.y*ml")


def is_adoption(repository: Repository, base_tree: str, tree: str) -> bool:
    """The base has no trace of goalgate, and the change adds its config or its baseline."""
    own = {CONFIG_FILE, BASELINE_FILE}
    if own.isdisjoint(repository.paths(tree)) or not own.isdisjoint(repository.paths(base_tree)):
        return False
    mentions = try_git(repository.top, "grep", "-lzF", "goalgate", base_tree, "--", *CALLERS, *_OWN_FOLDERS)
    return not split_paths(mentions or "")
