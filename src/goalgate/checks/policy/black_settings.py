"""How black's settings can be loosened. black cannot say what its settings are, so they are read from its file."""

from goalgate.checks.policy.differences import Loosened, changed, raised, turned_on
from goalgate.config.tool_settings import Settings

_DEFAULT_LINE_LENGTH = 88


def looser(old: Settings, new: Settings) -> Loosened:
    old, new = _with_dashes(old), _with_dashes(new)
    yield from changed(old, new, "exclude", "extend-exclude", "force-exclude", "include")
    if old:
        yield from raised(old, new, "line-length", _DEFAULT_LINE_LENGTH)
        yield from turned_on(old, new, "skip-string-normalization", "skip-source-first-line")


def _with_dashes(settings: Settings) -> Settings:
    return {key.replace("_", "-"): value for key, value in settings.items()}
