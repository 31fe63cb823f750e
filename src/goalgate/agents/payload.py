"""Reads the JSON that an agent sends. A field of the wrong type is an error, never a pass."""

import json
import os
from collections.abc import Mapping
from typing import Any

from goalgate.core.errors import CannotJudge

MAX_BYTES = 50_000_000

Fields = Mapping[str, Any]


def parse(content: bytes) -> Fields:
    if len(content) > MAX_BYTES:
        raise CannotJudge(f"the hook's input is larger than the limit of {MAX_BYTES:,} bytes")
    try:
        return mapping(json.loads(content), "the hook's input")
    except (ValueError, RecursionError) as error:
        raise CannotJudge(f"the hook's input is not JSON: {error}") from None


def mapping(value: object, name: str) -> Fields:
    if not isinstance(value, dict):
        raise CannotJudge(f"{name} must be a JSON object")
    return value


def text(fields: Fields, *names: str, default: str | None = None) -> str:
    """The first of these fields that is there."""
    value = next((fields[name] for name in names if fields.get(name) is not None), default)
    if not isinstance(value, str):
        raise CannotJudge(f"the hook's input needs text in '{names[0]}'")
    return value


def tool_input(payload: Fields) -> Fields:
    return mapping(payload.get("tool_input"), "'tool_input'")


def resolved(folder: str, path: str) -> str:
    try:
        usable = b"\0" not in os.fsencode(path)
    except UnicodeEncodeError:
        usable = False
    if not usable:
        raise CannotJudge(f"{path!a} cannot be the name of a file")
    return os.path.abspath(os.path.join(folder, path))


def folder_of(payload: Fields) -> str:
    return resolved(".", text(payload, "cwd", default=""))


def encoded(content: str) -> bytes:
    # JSON can hold half of a surrogate pair; passing it on lets `parses` say what is wrong.
    return content.encode(errors="surrogatepass")
