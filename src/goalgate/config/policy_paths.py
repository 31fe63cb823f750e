"""The files whose edits can loosen the policy."""

import re
from fnmatch import fnmatchcase

from goalgate.config.policy import BASELINE_FILE, CONFIG_FILE
from goalgate.config.tool_settings import SETTINGS_FILES

# Where CI, git hooks, task runners and coding agents are told to run goalgate.
CALLERS = (
    # CI
    ".github/workflows/*",
    ".github/actions/*",
    ".github/hooks/*",
    ".gitlab-ci.yml",
    ".gitlab/*",
    ".circleci/*",
    ".ci/*",
    ".buildkite/*",
    "azure-pipelines.yml",
    "bitbucket-pipelines.yml",
    "Jenkinsfile",
    # git hooks
    ".pre-commit-config.yaml",
    ".githooks/*",
    ".husky/*",
    "lefthook.yml",
    # Task runners
    "justfile",
    "Justfile",
    ".justfile",
    "*.just",
    "Makefile",
    "Taskfile.yml",
    "tox.ini",
    "noxfile.py",
    # Coding agents
    ".claude/settings*.json",
    ".cursor/hooks.json",
    ".gemini/settings.json",
    ".codex/*",
    ".opencode/*",
    "opencode.json",
    ".aider.conf.yml",
    ".windsurf/hooks.json",
)


def is_caller(path: str) -> bool:
    """Whether the file is one that may run goalgate. The path may lead out of the project, to the folders above it."""
    name = re.sub(r"^(\.\./)+", "", path)
    return any(fnmatchcase(name, pattern) for pattern in CALLERS)


def is_policy_file(path: str, config_file: str) -> bool:
    name = path.rpartition("/")[2]
    if path in (config_file, CONFIG_FILE, BASELINE_FILE) or name in SETTINGS_FILES or name in (".gitignore", ".ignore"):
        return True
    is_own_yaml = path.startswith(("gates/", "workflows/")) and name.endswith((".yaml", ".yml"))
    return is_own_yaml or name.endswith(".toml") or is_caller(path)
