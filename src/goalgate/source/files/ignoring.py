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
    near = tuple(line for line, literal in _patterns(rules) if literal in path and _may_match(line, path))
    return _compiled(near).check_file(path).include if near else None


def _may_match(line: str, path: str) -> bool:
    last = line.removeprefix("!").rstrip("/").rpartition("/")[2]
    return "\\" in line or "[^" in line or "[:" in line or any(fnmatchcase(part, last) for part in path.split("/"))


@cache
def _patterns(rules: bytes) -> list[tuple[str, str]]:
    """Each pattern, with a piece of text that any path it matches must hold."""
    lines = [line.rstrip() for line in rules.decode("utf-8-sig", errors="replace").splitlines()]
    # git passes over a pattern that ends in a lone backslash, or is a lone `!`; pathspec refuses it.
    usable = [line for line in lines if line not in ("", "!") and line[0] != "#" and line[-1] != "\\"]
    return [(line, max(re.split(r"\[.*\]|[*?/\\!\s]", line), key=len)) for line in usable]


@cache
def _compiled(lines: tuple[str, ...]) -> "GitIgnoreSpec":
    from pathspec import GitIgnoreSpec

    return GitIgnoreSpec.from_lines(lines)
