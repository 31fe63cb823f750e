"""Rewrites `type` statements and type parameters (3.12, with defaults in 3.13) as 3.11 code, at the same positions.

They are most of the newer syntax in real code, and libcst takes a hundred times as long to find them.
"""

import ast
import re
from collections.abc import Iterator

# Each begins with a literal, which `re` looks for far quicker than for the start of a line.
_ALIAS = r"type[ \t]+(\w+)(?=[ \t]*[\[=\\])"
_GENERICS = (r"(def)[ \t]+\w++[ \t]*\[", r"(class)[ \t]+\w++[ \t]*\[")
_GAP = r"(?:[ \t]|\\\n)*"
_MOST_BRACKETS = 200


def without_type_syntax(text: str) -> str:
    """A match inside a string changes only that string's spaces. Whatever is malformed is left to be reported."""
    edits: list[tuple[int, int, str]] = []
    for alias in _statements(_ALIAS, text):
        bracket = _next(text, alias.end(), r"\[")
        end = alias.end() if bracket is None else _end_of_parameters(text, bracket)
        if end and (equals := _next(text, end, "=")):
            edits.append((alias.start(), equals, _blank(text[alias.start() : equals], alias[1], "\\\n")))
    for generic in (found for pattern in _GENERICS for found in _statements(pattern, text)):
        start = generic.end() - 1
        if end := _end_of_parameters(text, start):
            if parenthesis := _next(text, end, r"\("):
                edits.append((start, parenthesis + 1, _blank(text[start : parenthesis + 1], "(")))
            elif generic[1] == "class":
                edits.append((start, end, _blank(text[start : end - 1], "(") + ")"))
    pieces, done = [], 0
    for start, end, replacement in sorted(edits):
        if start >= done:
            pieces += [text[done:start], replacement]
            done = end
    return "".join([*pieces, text[done:]])


def _statements(pattern: str, text: str) -> Iterator[re.Match[str]]:
    for found in re.finditer(pattern, text):
        before = text[text.rfind("\n", 0, found.start()) + 1 : found.start()].strip()
        if before in ("", "async") or (before.endswith((";", ":")) and "#" not in before):
            yield found


def _next(text: str, start: int, token: str) -> int | None:
    found = re.compile(_GAP + token).match(text, start)
    return found.end() - 1 if found else None


def _end_of_parameters(text: str, bracket: int) -> int | None:
    """Just past the `]` that closes type parameters. Without their stars, they read as keyword-only parameters."""
    end = bracket
    for _ in range(_MOST_BRACKETS):
        if not (end := text.find("]", end) + 1):
            break
        parameters = re.sub(r"\*+(?=[ \t]*\w)", "", text[bracket + 1 : end - 1])
        try:
            ast.parse(f"def _(*, {parameters}): ...")
        except SyntaxError:
            continue
        return end
    return None


def _blank(old: str, opening: str, newline: str = "\n") -> str:
    # `ast` counts columns in bytes, so a wide character becomes as many spaces as it had bytes.
    spaces = newline.join(" " * len(line.encode()) for line in old.split("\n"))
    return opening + spaces[len(opening.encode()) :]
