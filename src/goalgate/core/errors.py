"""The one error that users see as a sentence, with exit code 2."""

from collections.abc import Iterable


class CannotJudge(Exception):
    """Bad usage, bad input or a missing tool: neither a pass nor a fault in the change."""

    def __init__(self, message: str, path: str = "", line: int = 0) -> None:
        super().__init__(message, path, line)
        self.message, self.path, self.line = message, path, line

    def __str__(self) -> str:
        place = f"{self.path}:{self.line}" if self.line else self.path
        return f"{place}: {self.message}" if place else self.message


def nearest(name: str, known: Iterable[str], cutoff: float = 0.5) -> str | None:
    from difflib import get_close_matches

    by_folded = {candidate.lower(): candidate for candidate in sorted(known)}
    matches = get_close_matches(name.lower(), by_folded, n=1, cutoff=cutoff)
    return by_folded[matches[0]] if matches else None


def unknown(kind: str, name: str, known: Iterable[str]) -> str:
    """Say that a name is unknown, and offer the nearest valid one, or else all of them."""
    choices = list(known)
    if match := nearest(name, choices):
        return f"unknown {kind} '{name}'; did you mean '{match}'?"
    if not choices:
        return f"unknown {kind} '{name}'"
    return f"unknown {kind} '{name}'; choose from {', '.join(choices[:40])}"
