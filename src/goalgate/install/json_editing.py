"""Adds to a JSON file in place. The json module would drop its comments and lay it out afresh."""

import json
import re
from collections.abc import Sequence
from typing import Any

from goalgate.core.errors import CannotJudge

_STRING = r'"(?:[^"\\\n]|\\.)*"'


class JsonFile:
    def __init__(self, text: str, path: str) -> None:
        has_value = _plain_json(text).strip()
        self.text = text if has_value else text + "{}\n"
        self.path = path
        indented = re.search(r'(?m)^([ \t]+)"', self.text)
        self.indent = indented[1] if indented else "  "

    def get(self, keys: Sequence[str]) -> Any:
        """The value under these keys, or None."""
        try:
            value = json.loads(_plain_json(self.text))
        except json.JSONDecodeError as error:
            raise CannotJudge(f"not valid JSON: {error.msg}", self.path, error.lineno) from None
        except (RecursionError, ValueError):
            raise CannotJudge("not valid JSON: nested too deeply, or a number is too long", self.path) from None
        for depth, key in enumerate(keys):
            if not isinstance(value, dict):
                raise CannotJudge(f"{'.'.join(keys[:depth]) or 'the file'} must be a JSON object", self.path)
            if key not in value:
                return None
            value = value[key]
            if value is None:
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
        """Add a last member to the object or list under these keys."""
        plain = _plain_json(self.text)
        opener, closer = _span(plain, keys)
        end_of_members = len(plain[:closer].rstrip())
        # Comments after the last member stay with it. There may be a trailing comma among them.
        trailing = self.text[end_of_members:closer].rstrip()
        has_members = end_of_members > opener + 1
        comma = "," if has_members and not _without_comments(trailing).strip() else ""
        margin = self.indent * len(keys)
        new_lines = "".join(f"\n{margin}{self.indent}{line}" for line in member.split("\n"))
        before_closer = self.text[end_of_members + len(trailing) : closer]
        if "\n" not in before_closer:
            before_closer = "\n" + margin
        self.text = self.text[:end_of_members] + comma + trailing + new_lines + before_closer + self.text[closer:]


def _without_comments(text: str) -> str:
    """Text of the same length, with spaces in their place. Strings are matched so that `//` in one is left alone."""
    return re.sub(rf"({_STRING})|//.*|/\*[\s\S]*?\*/", lambda match: match[1] or re.sub(r".", " ", match[0]), text)


def _plain_json(text: str) -> str:
    """Text of the same length: spaces stand for comments and trailing commas."""
    return re.sub(rf"({_STRING})|,(?=\s*[\]}}])", lambda match: match[1] or " ", _without_comments(text))


def _span(plain: str, keys: Sequence[str]) -> tuple[int, int]:
    """Where the value under these keys opens and closes."""
    decode = json.JSONDecoder().raw_decode
    start = len(plain) - len(plain.lstrip())
    for key in keys:
        position = start + 1
        while member := re.compile(rf"[\s,]*({_STRING})\s*:\s*").match(plain, position):
            # Of two members with one key, readers keep the last.
            if json.loads(member[1]) == key:
                start = member.end()
            _, position = decode(plain, member.end())
    _, end = decode(plain, start)
    return start, end - 1
