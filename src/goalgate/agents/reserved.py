"""The shell commands that are reserved for people.

This stops an agent that takes a short cut, not one that sets out to hide it; `goalgate ci` is what enforces the policy.
"""

import re
from collections.abc import Mapping, Sequence
from itertools import pairwise

from goalgate.agents.invocations import Invocation, after_options, invocations, split_options
from goalgate.agents.protected_paths import COMMIT_HOOK, STATE
from goalgate.agents.shell_writes import forbidden_write
from goalgate.core.errors import CannotJudge
from goalgate.core.files import STATE_FOLDER

MAX_LENGTH = 1_000_000

_WAIVERS = {"start": ("--again",), "advance": ("--allow-policy-change",), "ci": ("--approved", "--allow-policy-change")}
_GIT_OPTIONS = "-C -c --git-dir --work-tree --namespace --config-env"
_COMMANDS_WITH_HOOKS = ("commit", "push", "merge", "pull", "rebase", "am", "cherry-pick", "revert")
_COMMIT_OPTIONS = r"-[a-zA-Z]*?[mFCct]|--(message|file|author|date|template|trailer|fixup|squash|re(use|edit)-message)"
_JUST_OPTIONS = "-f --justfile -d --working-directory --shell --dotenv-path --color"
_HOOKS_PATH = "core.hookspath"


def why_reserved(script: str, folder: str) -> str | None:
    if len(script) > MAX_LENGTH:
        raise CannotJudge(f"the command is longer than the limit of {MAX_LENGTH:,} characters")
    try:
        for invocation in invocations(script, folder):
            if reason := forbidden_write(invocation) or _forbidden_command(invocation):
                return reason
    except RecursionError:
        raise CannotJudge("the command is nested too deeply to follow") from None
    return None


def _forbidden_command(invocation: Invocation) -> str | None:
    program, arguments = invocation.program, invocation.arguments
    if program == "goalgate":
        return _goalgate(after_options(arguments, "--config"))
    if program == "just":
        return _just(arguments)
    if program == "git":
        return _git(invocation)
    if program == "pre-commit" and arguments and arguments[0] == "uninstall":
        return COMMIT_HOOK
    return None


def _goalgate(arguments: Sequence[str]) -> str | None:
    if not arguments:
        return None
    command = arguments[0]
    # The word after an option that takes text is that text, whatever it looks like.
    options = {word.partition("=")[0] for previous, word in pairwise(arguments) if previous != "--reason"}
    if options & {"--help", "-h"}:
        return None
    if command in ("approve", "resume"):
        return f"`goalgate {command}` is a person's decision"
    if command == "baseline" and "--prune" not in options:
        return "only a person may add to the baseline; `goalgate baseline --prune` drops what is fixed"
    for waiver in _WAIVERS.get(command, ()):
        if waiver in options:
            return f"`goalgate {command} {waiver}` is a person's decision"
    return None


def _just(arguments: Sequence[str]) -> str | None:
    """A recipe named `ci`, `goalgate-ci` or `goalgate::ci` is taken to run `goalgate ci`."""
    if arguments and arguments[0] in ("-n", "--dry-run", "-s", "--show"):
        return None
    recipe = [word for word in after_options(arguments, _JUST_OPTIONS) if word != "goalgate"]
    return _goalgate([re.sub(r"^goalgate(-|::)", "", word) for word in recipe])


def _git(invocation: Invocation) -> str | None:
    git_options, words = split_options(invocation.arguments, _GIT_OPTIONS)
    command, *arguments = words or [""]
    if command == "config":
        return COMMIT_HOOK if _changes_hooks_path(arguments) else None
    if command == "clean":
        return STATE if _cleans_state_folder(arguments) else None
    if command not in _COMMANDS_WITH_HOOKS:
        return None
    if _skips_our_hook(invocation.environment):
        return f"with SKIP=goalgate, {COMMIT_HOOK}"
    if _overrides_hooks_path(git_options, invocation.environment):
        return f"with core.hooksPath, {COMMIT_HOOK}"
    if _skips_verification(command, arguments):
        return f"with --no-verify, {COMMIT_HOOK}"
    return None


def _skips_our_hook(environment: Mapping[str, str]) -> bool:
    return any(name.strip() == "goalgate" for name in environment.get("SKIP", "").split(","))


def _overrides_hooks_path(git_options: Sequence[str], environment: Mapping[str, str]) -> bool:
    from_environment = [value for name, value in environment.items() if "GIT_CONFIG" in name]
    return any(_HOOKS_PATH in setting.lower() for setting in (*git_options, *from_environment))


def _skips_verification(command: str, arguments: Sequence[str]) -> bool:
    words = iter(arguments)
    for word in words:
        if word == "--":
            break
        # git takes any unambiguous start of a long option, and short ones in a bundle.
        if len(word) >= len("--no-veri") and "--no-verify".startswith(word):
            return True
        if command == "commit" and re.match(r"-[aeiopqsvz]*n", word):
            return True
        has_value_attached = re.match(r"-[a-zA-Z]*[mFCct].", word)
        if re.fullmatch(_COMMIT_OPTIONS, word) and not has_value_attached:
            # The next word is the option's value, whatever it looks like.
            next(words, None)
    return False


def _changes_hooks_path(arguments: Sequence[str]) -> bool:
    words = [word.lower() for word in arguments]
    # With no value after it, the key is only read.
    has_value = _HOOKS_PATH in words[:-1]
    return has_value and not {"--get", "get", "--get-all"} & set(words)


def _cleans_state_folder(arguments: Sequence[str]) -> bool:
    """Whether `git clean` with these arguments would remove goalgate's folder, which git ignores."""
    flags = "".join(word[1:] for word in arguments if re.fullmatch(r"-[a-zA-Z]+", word))
    is_dry_run = "n" in flags or "--dry-run" in arguments
    removes_ignored = "x" in flags.lower()
    if is_dry_run or not removes_ignored:
        return False
    options, paths = split_options(arguments, "-e --exclude")
    if any(STATE_FOLDER in option for option in options):
        return False
    return not paths or any(path.rstrip("/") in (".", STATE_FOLDER) for path in paths)
