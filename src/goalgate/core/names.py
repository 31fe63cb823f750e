"""Identifiers as words, and paths against glob patterns."""

import re
from collections.abc import Iterable
from functools import cache
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from pathspec import GitIgnoreSpec


@cache
def words(identifier: str) -> tuple[str, ...]:
    """`LLMClientFactory` and `llm_client_factory` both give ('llm', 'client', 'factory')."""
    return tuple(word.lower() for word in re.findall(r"[A-Z]+(?![a-z])|[A-Z]?[^\W\dA-Z_]+|\d+", identifier))


def singular(word: str) -> str:
    if word.endswith("ies"):
        return word.removesuffix("ies") + "y"
    if word.endswith(("sses", "shes", "ches", "xes")):
        return word.removesuffix("es")
    return word if word.endswith(("ss", "us")) else word.removesuffix("s")


def counted(number: int, noun: str) -> str:
    return f"{number} {noun}{'' if number == 1 else 's'}"


def within(name: str, prefix: str, separator: str = ".") -> bool:
    return name == prefix or name.startswith(prefix + separator)


def matches_name(name: str, pattern: str) -> bool:
    """Of dotted names, in which `*` stands for one part."""
    from fnmatch import fnmatchcase

    return name.count(".") == pattern.count(".") and fnmatchcase(name, pattern)


def matches_path(path: str, patterns: Iterable[str]) -> bool:
    """Whether a path from the project root matches patterns written as in .gitignore."""
    listed = tuple(patterns)
    return bool(listed) and _path_matcher(listed).match_file(path)


@cache
def _path_matcher(patterns: tuple[str, ...]) -> "GitIgnoreSpec":
    from pathspec import GitIgnoreSpec

    return GitIgnoreSpec.from_lines(patterns)
