"""The shell commands that are reserved for people.

This stops an agent that takes a short cut, not one that sets out to hide it; `goalgate ci` is what binds.
"""

import re
from collections.abc import Sequence

from goalgate.agents.invocations import Invocation, after_options, invocations
from goalgate.agents.protected_paths import COMMIT_HOOK, STATE
from goalgate.agents.shell_writes import forbidden_write
from goalgate.core.errors import CannotJudge
from goalgate.core.files import STATE_FOLDER

MAX_LENGTH = 1_000_000

_WAIVERS = {"start": ("--again",), "advance": ("--allow-policy-change",), "ci": ("--approved", "--allow-policy-change")}
_GIT_OPTIONS = "-C -c --git-dir --work-tree --namespace --config-env"
_RUN_HOOKS = ("commit", "push", "merge", "pull", "rebase", "am", "cherry-pick", "revert")
_COMMIT_OPTIONS = r"-[a-zA-Z]*?[mFCct]|--(message|file|author|date|template|trailer|fixup|squash|re(use|edit)-message)"
_JUST_OPTIONS = "-f --justfile -d --working-directory --shell --dotenv-path --color"
_HOOKS_PATH = "core.hookspath"


def why_reserved(script: str, folder: str) -> str | None:
    if len(script) > MAX_LENGTH:
        raise CannotJudge(f"the command is longer than the limit of {MAX_LENGTH:,} characters")
    try:
        return next(filter(None, map(_judge, invocations(script, folder))), None)
    except RecursionError:
        raise CannotJudge("the command is nested too deeply to follow") from None


def _judge(invocation: Invocation) -> str | None:
    if reason := forbidden_write(invocation):
        return reason
    program, arguments = invocation.program, invocation.arguments
    if program == "goalgate":
        return _goalgate(after_options(arguments, "--config"))
    if program == "just" and not {"-n", "--dry-run", "-s", "--show"} & set(arguments[:1]):
        recipe = [word for word in after_options(arguments, _JUST_OPTIONS) if word != "goalgate"]
        return _goalgate([re.sub(r"^goalgate(-|::)", "", word) for word in recipe])
    if program == "git":
        return _git(invocation)
    return COMMIT_HOOK if program == "pre-commit" and "uninstall" in arguments[:1] else None


def _goalgate(arguments: Sequence[str]) -> str | None:
    command, *rest = arguments or [""]
    # The word after an option that takes text is that text, whatever it looks like.
    options = {word.partition("=")[0] for before, word in zip(arguments, rest, strict=False) if before != "--reason"}
    if options & {"--help", "-h"}:
        return None
    if command in ("approve", "resume"):
        return f"`goalgate {command}` is a person's decision"
    if command == "baseline" and "--prune" not in options:
        return "only a person may grow the baseline; `goalgate baseline --prune` drops what is fixed"
    waiver = next((option for option in _WAIVERS.get(command, ()) if option in options), None)
    return waiver and f"`goalgate {command} {waiver}` is a person's decision"


def _git(invocation: Invocation) -> str | None:
    command, *rest = after_options(invocation.arguments, _GIT_OPTIONS) or [""]
    if command == "config":
        return COMMIT_HOOK if _changes_hooks_path([word.lower() for word in rest]) else None
    if command == "clean":
        return STATE if _cleans_ignored(rest) else None
    if command not in _RUN_HOOKS:
        return None
    environment = invocation.environment
    settings = [*invocation.arguments[: -len(rest) - 1], *(v for k, v in environment.items() if "GIT_CONFIG" in k)]
    skipped = [name.strip() for name in environment.get("SKIP", "").split(",")]
    if "goalgate" in skipped:
        return f"with SKIP=goalgate, {COMMIT_HOOK}"
    if any(_HOOKS_PATH in setting.lower() for setting in settings):
        return f"with core.hooksPath, {COMMIT_HOOK}"
    return f"with --no-verify, {COMMIT_HOOK}" if _skips_verification(command, rest) else None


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
        if re.fullmatch(_COMMIT_OPTIONS, word) and not re.match(r"-[a-zA-Z]*[mFCct].", word):
            next(words, None)
    return False


def _changes_hooks_path(words: Sequence[str]) -> bool:
    return _HOOKS_PATH in words[:-1] and not {"--get", "get", "--get-all"} & set(words)


def _cleans_ignored(arguments: Sequence[str]) -> bool:
    flags = "".join(word[1:] for word in arguments if re.fullmatch(r"-[a-zA-Z]+", word))
    paths = after_options(arguments, "-e --exclude")
    is_spared = any(STATE_FOLDER in word for word in arguments[: len(arguments) - len(paths)])
    is_reached = not paths or any(path.rstrip("/") in (".", STATE_FOLDER) for path in paths)
    return "x" in flags.lower() and "n" not in flags and "--dry-run" not in arguments and is_reached and not is_spared
