"""The plain ways in which one setting can be looser than another."""

import re
from collections.abc import Iterator
from typing import Any

from goalgate.config.tool_settings import Settings, as_list

# A setting's key, and how it is loosened.
Loosened = Iterator[tuple[str, str]]

# The tools name their options alike, so one that a later version adds is understood too.
_PERMITS = r"(^|_)(allow|allowed|ignore|ignorelist|implicit|skip|suppress|exempt|disabled|deselect)(_|$)"
_DEMANDS = r"(^|_)(disallow|warn|strict|strictly|check|checks|ban|banned|require|required|enabled)(_|$)"


def is_on(value: Any) -> bool:
    return str(value).lower() in ("true", "1", "yes", "on")


def listed(settings: Settings, key: str) -> list[str]:
    return as_list(settings.get(key) or [])


def number(value: Any) -> float | None:
    try:
        return None if isinstance(value, bool) else float(value)
    except (TypeError, ValueError):
        return None


def grown(old: Settings, new: Settings, *keys: str) -> Loosened:
    for key in keys:
        if more := [item for item in listed(new, key) if item not in listed(old, key)]:
            yield key, f"`{key}` gains {', '.join(more)}"


def shrunk(old: Settings, new: Settings, *keys: str) -> Loosened:
    for key in keys:
        if fewer := [item for item in listed(old, key) if item not in listed(new, key)]:
            yield key, f"`{key}` loses {', '.join(fewer)}"


def turned_on(old: Settings, new: Settings, *keys: str) -> Loosened:
    for key in keys:
        if is_on(new.get(key)) and not is_on(old.get(key)):
            yield key, f"`{key}` is turned on"


def turned_off(old: Settings, new: Settings, *keys: str) -> Loosened:
    for key in keys:
        if is_on(old.get(key)) and not is_on(new.get(key)):
            yield key, f"`{key}` is turned off"


def changed(old: Settings, new: Settings, *keys: str) -> Loosened:
    for key in keys:
        if new.get(key) and new[key] != old.get(key):
            yield key, f"`{key}` is changed"


def raised(old: Settings, new: Settings, key: str, default: int | None = None) -> Loosened:
    """A limit that is not set, and has no default, is no limit."""
    was, now = number(old.get(key, default)), number(new.get(key, default))
    if was is None:
        return
    if now is None:
        yield key, f"`{key}` is removed"
    elif now > was:
        yield key, f"`{key}` rises from {was:g} to {now:g}"


def looser_by_name(old: Settings, new: Settings) -> Loosened:
    """The options whose names show which way is looser: limits, permissions and demands."""
    for key in sorted({*old, *new}):
        if old.get(key) == new.get(key):
            continue
        name = key.rpartition(".")[2].replace("-", "_")
        is_list = isinstance(old.get(key) or new.get(key), list)
        if name.startswith("max_"):
            yield from raised(old, new, key)
        elif re.search(_DEMANDS, name):
            compare = shrunk if is_list else turned_off
            yield from compare(old, new, key)
        elif re.search(_PERMITS, name):
            compare = grown if is_list else turned_on
            yield from compare(old, new, key)
