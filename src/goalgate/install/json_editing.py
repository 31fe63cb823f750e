"""Adds to a JSON file in place. The json module would drop its comments and lay it out afresh."""

import json
import re
from collections.abc import Sequence
from typing import Any

from goalgate.core.errors import CannotJudge

_STRING = r'"(?:[^"\\\n]|\\.)*"'


class JsonFile:
    def __init__(self, text: str, path: str) -> None:
        self.text, self.path = text if _blanked(text).strip() else text + "{}\n", path
        indented = re.search(r'(?m)^([ \t]+)"', self.text)
        self.indent = indented[1] if indented else "  "

    def get(self, keys: Sequence[str]) -> Any:
        """The value under these keys, or None."""
        try:
            value = json.loads(_blanked(self.text))
        except json.JSONDecodeError as error:
            raise CannotJudge(f"not valid JSON: {error.msg}", self.path, error.lineno) from None
        except (RecursionError, ValueError):
            raise CannotJudge("not valid JSON: nested too deeply, or a number is too long", self.path) from None
        for depth, key in enumerate(keys):
            if not isinstance(value, dict):
                raise CannotJudge(f"{'.'.join(keys[:depth]) or 'the file'} must be a JSON object", self.path)
            if key not in value:
                return None
            if (value := value[key]) is None:
                raise CannotJudge(f"'{key}' is null; remove the key", self.path)
        return value

    def set_default(self, keys: Sequence[str], value: object) -> None:
        if self.get(keys) is None:
            self.set_default(keys[:-1], {})
            self._insert(keys[:-1], f"{json.dumps(keys[-1])}: {json.dumps(value)}")

    def append(self, keys: Sequence[str], item: object) -> None:
        self.set_default(keys, [])
        if not isinstance(self.get(keys), list):
            raise CannotJudge(f"{'.'.join(keys)} must be a list", self.path)
        self._insert(keys, json.dumps(item, indent=self.indent))

    def _insert(self, keys: Sequence[str], member: str) -> None:
        plain = _blanked(self.text)
        start, closer = _span(plain, keys)
        last = len(plain[:closer].rstrip())
        # Comments after the last member stay with it.
        tail = self.text[last:closer].rstrip()
        needs_comma = last > start + 1 and not _without_comments(tail).strip()
        margin = self.indent * len(keys)
        lines = "".join(f"\n{margin}{self.indent}{line}" for line in member.split("\n"))
        closing = self.text[last + len(tail) : closer]
        closing = closing if "\n" in closing else "\n" + margin
        self.text = self.text[:last] + "," * needs_comma + tail + lines + closing + self.text[closer:]


def _without_comments(text: str) -> str:
    return re.sub(rf"({_STRING})|//.*|/\*[\s\S]*?\*/", lambda m: m[1] or re.sub(r".", " ", m[0]), text)


def _blanked(text: str) -> str:
    """Plain JSON of the same length: spaces stand for comments and trailing commas."""
    return re.sub(rf"({_STRING})|,(?=\s*[\]}}])", lambda match: match[1] or " ", _without_comments(text))


def _span(plain: str, keys: Sequence[str]) -> tuple[int, int]:
    """Where the value under these keys opens and closes."""
    decode = json.JSONDecoder().raw_decode
    start = len(plain) - len(plain.lstrip())
    for key in keys:
        position = start + 1
        while member := re.compile(rf"[\s,]*({_STRING})\s*:\s*").match(plain, position):
            # Of two members with one key, readers keep the last.
            start = member.end() if json.loads(member[1]) == key else start
            position = decode(plain, member.end())[1]
    return start, decode(plain, start)[1] - 1
