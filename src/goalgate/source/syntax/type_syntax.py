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
_MAX_BRACKETS = 200

# The start and the end of a piece of text, and what replaces it.
_Edit = tuple[int, int, str]


def without_type_syntax(text: str) -> str:
    """A match inside a string changes only that string's spaces. Whatever is malformed is left to be reported."""
    pieces = []
    done = 0
    for start, end, replacement in sorted([*_alias_edits(text), *_generic_edits(text)]):
        if start >= done:
            pieces += [text[done:start], replacement]
            done = end
    return "".join([*pieces, text[done:]])


def _alias_edits(text: str) -> Iterator[_Edit]:
    """`type Name[T] = ...` becomes `Name = ...`."""
    for alias in _statements(_ALIAS, text):
        bracket = _next(text, alias.end(), r"\[")
        end = alias.end() if bracket is None else _end_of_parameters(text, bracket)
        if end is None:
            continue
        if equals := _next(text, end, "="):
            yield alias.start(), equals, _blank(text[alias.start() : equals], alias[1], newline="\\\n")


def _generic_edits(text: str) -> Iterator[_Edit]:
    """`def name[T](...)` becomes `def name(...)`, and `class Name[T]:` becomes `class Name():`."""
    for pattern in _GENERICS:
        for generic in _statements(pattern, text):
            bracket = generic.end() - 1
            end = _end_of_parameters(text, bracket)
            if end is None:
                continue
            if parenthesis := _next(text, end, r"\("):
                yield bracket, parenthesis + 1, _blank(text[bracket : parenthesis + 1], "(")
            elif generic[1] == "class":
                yield bracket, end, _blank(text[bracket : end - 1], "(") + ")"


def _statements(pattern: str, text: str) -> Iterator[re.Match[str]]:
    """The matches that stand where a statement can begin."""
    for found in re.finditer(pattern, text):
        line_start = text.rfind("\n", 0, found.start()) + 1
        before = text[line_start : found.start()].strip()
        if before in ("", "async") or (before.endswith((";", ":")) and "#" not in before):
            yield found


def _next(text: str, start: int, token: str) -> int | None:
    """The index of a one-character token, if only spaces come between `start` and it."""
    found = re.compile(_GAP + token).match(text, start)
    return found.end() - 1 if found else None


def _end_of_parameters(text: str, bracket: int) -> int | None:
    """Just past the `]` that closes type parameters. Without their stars, they read as keyword-only parameters."""
    end = bracket
    for _ in range(_MAX_BRACKETS):
        closing = text.find("]", end)
        if closing < 0:
            break
        end = closing + 1
        parameters = re.sub(r"\*+(?=[ \t]*\w)", "", text[bracket + 1 : closing])
        try:
            ast.parse(f"def _(*, {parameters}): ...")
        except SyntaxError:
            continue
        return end
    return None


def _blank(old: str, opening: str, newline: str = "\n") -> str:
    """`opening`, then spaces, taking up the same lines and columns as `old`."""
    # `ast` counts columns in bytes, so a wide character becomes as many spaces as it had bytes.
    spaces = newline.join(" " * len(line.encode()) for line in old.split("\n"))
    return opening + spaces[len(opening.encode()) :]
