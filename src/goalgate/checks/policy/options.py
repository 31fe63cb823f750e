"""Whether one set of options for a check is looser than another."""

from typing import Any

from goalgate.checks.check import Schema
from goalgate.checks.policy.differences import Loosened
from goalgate.checks.registry import options_of
from goalgate.config.policy import Options
from goalgate.config.schemas import MORE_IS_STRICTER
from goalgate.core.violation import Severity

# With no severity set, a check reports both errors and warnings.
_STRICTNESS = {Severity.OFF: 0, Severity.WARNING: 1, None: 2, Severity.ERROR: 3}


def looser_options(check: str, old: Options, new: Options) -> Loosened:
    for option in sorted({*old, *new}):
        was, now = old.get(option), new.get(option)
        if option == "severity":
            is_looser = is_looser_severity(was, now)
        else:
            is_looser = _is_looser_value(options_of(check).get(option, {}), was, now)
        if is_looser:
            yield option, f"`{option}` goes from {was or 'its default'} to {now or 'its default'}"


def is_looser_severity(was: Any, now: Any) -> bool:
    """Going back from `error` to the check's own severities does not count."""
    return _STRICTNESS.get(now, 0) < min(_STRICTNESS.get(was, 0), _STRICTNESS[None])


def _is_looser_value(schema: Schema, was: Any, now: Any) -> bool:
    if choices := schema.get("enum"):
        # Choices are listed from the strictest.
        default = schema.get("default")
        return _position(choices, now or default) > _position(choices, was or default)
    if schema.get("$comment") == MORE_IS_STRICTER:
        return not set(was) <= set(now or ()) if isinstance(was, list) else bool(was and not now)
    if isinstance(was or now, list):
        # A list names what the check lets through.
        return not set(now or ()) <= set(was or ())
    if "default" in schema:
        # A number says how hard the check tries.
        return bool((now or schema["default"]) < (was or schema["default"]))
    return bool(was != now)


def _position(choices: list[Any], value: Any) -> int:
    return choices.index(value) if value in choices else 0
