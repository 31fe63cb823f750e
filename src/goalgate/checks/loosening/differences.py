"""The plain ways in which one setting can be looser than another."""

from collections.abc import Iterator
from typing import Any

from goalgate.config.tool_settings import Settings, as_list

# A setting's key, and how it is loosened.
Loosened = Iterator[tuple[str, str]]


def is_on(value: Any) -> bool:
    return str(value).lower() in ("true", "1", "yes", "on")


def listed(settings: Settings, key: str) -> list[str]:
    return as_list(settings.get(key, []))


def grown(old: Settings, new: Settings, *keys: str) -> Loosened:
    for key in keys:
        if more := [item for item in listed(new, key) if item not in listed(old, key)]:
            yield key, f"`{key}` gains {', '.join(more)}"


def shrunk(old: Settings, new: Settings, *keys: str) -> Loosened:
    for key in keys:
        if fewer := [item for item in listed(old, key) if item not in listed(new, key)]:
            yield key, f"`{key}` loses {', '.join(fewer)}"


def turned_on(old: Settings, new: Settings, *keys: str) -> Loosened:
    return ((key, f"`{key}` is turned on") for key in keys if is_on(new.get(key)) and not is_on(old.get(key)))


def turned_off(old: Settings, new: Settings, *keys: str) -> Loosened:
    return ((key, f"`{key}` is turned off") for key in keys if is_on(old.get(key)) and not is_on(new.get(key)))


def changed(old: Settings, new: Settings, *keys: str) -> Loosened:
    return ((key, f"`{key}` is changed") for key in keys if key in new and new[key] != old.get(key))


def raised(old: Settings, new: Settings, key: str, default: int) -> Loosened:
    was, now = old.get(key, default), new.get(key, default)
    if isinstance(was, int) and isinstance(now, int) and now > was:
        yield key, f"`{key}` rises from {was} to {now}"
