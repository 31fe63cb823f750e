"""What a .gitignore says of a path."""

import re
from fnmatch import fnmatchcase
from functools import cache
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from pathspec import GitIgnoreSpec


def is_ignored(path: str, rules: bytes) -> bool | None:
    """None where the rules say nothing. A folder's path ends in a slash."""
    # Few of a long file's patterns come near a given path, and compiling them all takes longer than checking it.
    candidates = tuple(line for line, literal in _patterns(rules) if literal in path and _may_match(line, path))
    if not candidates:
        return None
    return _compiled(candidates).check_file(path).include


def _may_match(pattern: str, path: str) -> bool:
    # fnmatch reads escapes and these character classes differently from git.
    if "\\" in pattern or "[^" in pattern or "[:" in pattern:
        return True
    last_part = pattern.removeprefix("!").rstrip("/").rpartition("/")[2]
    return any(fnmatchcase(part, last_part) for part in path.split("/"))


@cache
def _patterns(rules: bytes) -> list[tuple[str, str]]:
    """Each pattern, with a piece of text that any path it matches must contain."""
    patterns = []
    for raw_line in rules.decode("utf-8-sig", errors="replace").splitlines():
        line = raw_line.rstrip()
        # git skips a pattern that ends in a lone backslash, or is a lone `!`; pathspec refuses it.
        if line in ("", "!") or line.startswith("#") or line.endswith("\\"):
            continue
        literals = re.split(r"\[.*\]|[*?/\\!\s]", line)
        patterns.append((line, max(literals, key=len)))
    return patterns


@cache
def _compiled(lines: tuple[str, ...]) -> "GitIgnoreSpec":
    from pathspec import GitIgnoreSpec

    return GitIgnoreSpec.from_lines(lines)
