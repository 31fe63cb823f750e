"""How mypy's settings can be loosened, for the whole project or for some modules."""

from fnmatch import fnmatchcase

from goalgate.checks.loosening.differences import Loosened, grown, is_on, listed, shrunk
from goalgate.checks.loosening.sides import Sides
from goalgate.config.tool_settings import Settings, as_list
from goalgate.core.names import within

_STRICT = """disallow_any_generics disallow_subclassing_any disallow_untyped_calls disallow_untyped_defs
disallow_incomplete_defs check_untyped_defs disallow_untyped_decorators warn_redundant_casts warn_unused_ignores
warn_return_any no_implicit_reexport strict_equality extra_checks"""
_DEMANDING = ("disallow_", "warn_", "strict_", "check_", "extra_checks", "no_implicit_", "local_partial_types")
# Flags that are on unless turned off, under the name that makes them a demand.
_ON_BY_DEFAULT = (
    *("strict_optional", "warn_no_return", "no_implicit_optional", "no_ignore_errors", "no_ignore_missing_imports"),
    *("disallow_redefinition", "disallow_untyped_globals", "disallow_empty_bodies"),
)
_SKIPPING = ("skip", "silent")


def looser(sides: Sides, old: Settings, new: Settings) -> Loosened:
    # With no settings at all, goalgate lets missing libraries pass.
    old = old or {"ignore_missing_imports": True}
    everywhere = dict(_looser(old, new))
    yield from everywhere.items()
    yield from grown(old, new, "exclude")
    yield from shrunk(old, new, "plugins")
    if local := [name for name in listed(new, "plugins") if ".py" in name and name not in listed(old, "plugins")]:
        yield "plugins", f"`plugins` gains {local[0]}, which can silence any error"
    yield from _narrowed(sides, old, new)
    old_sections, new_sections = _sections(old), _sections(new)
    ours = sides.change.project.layout.import_roots
    for pattern in sorted({*old_sections, *new_sections}):
        # A library without types needs a section of its own, and that hides nothing of the project.
        if pattern.partition(".")[0] in (*ours, "*") and _names_a_module(sides, pattern):
            for key, how in _looser(_for(pattern, old, old_sections), _for(pattern, new, new_sections)):
                if key not in everywhere:
                    yield key, f"{how} for {pattern}"


def _looser(old: Settings, new: Settings) -> Loosened:
    was, now = _demands(old), _demands(new)
    lost = [key for name, key in was.items() if name not in now]
    if is_on(old.get("strict")) and not is_on(new.get("strict")) and lost:
        yield "strict", "`strict` is turned off"
    else:
        written = {_as_demand(key)[0]: key for key in new}
        for name in sorted(was.keys() - now.keys()):
            key = written.get(name, was[name])
            yield key, f"`{key}` is {str(new[key]).lower() if key in new else 'removed'}"
    if new.get("follow_imports") in _SKIPPING and new["follow_imports"] != old.get("follow_imports"):
        yield "follow_imports", f"`follow_imports` is {new['follow_imports']}"
    yield from grown(old, new, "disable_error_code", "always_true", "always_false", "untyped_calls_exclude")
    yield from shrunk(old, new, "enable_error_code")


def _as_demand(key: str) -> tuple[str, bool]:
    """mypy takes each flag in two spellings; this gives the strict one, and the value that asks for it."""
    if key.startswith("allow_"):
        return f"dis{key}", False
    if key.startswith(("implicit_", "ignore_")):
        return f"no_{key}", False
    return (key[3:], False) if key.startswith("no_") and key[3:].startswith(_DEMANDING) else (key, True)


def _demands(settings: Settings) -> dict[str, str]:
    """The strict flags in force, each with the key that sets it."""
    found = {name: name for name in (*_ON_BY_DEFAULT, *(_STRICT.split() if is_on(settings.get("strict")) else ()))}
    for key, value in settings.items():
        name, strict_value = _as_demand(key)
        if name.startswith((*_DEMANDING, "no_ignore_")) and name != "warn_unused_configs":
            if is_on(value) == strict_value:
                found[name] = key
            else:
                found.pop(name, None)
    return found


def _sections(settings: Settings) -> dict[str, Settings]:
    sections = [(key[5:], section) for key, section in settings.items() if key.startswith("mypy-")]
    overrides = settings.get("overrides", [])
    sections += [(section.get("module", ""), section) for section in overrides if isinstance(section, dict)]
    found: dict[str, Settings] = {}
    for patterns, section in sections:
        for pattern in as_list(patterns):
            found.setdefault(pattern, {}).update(section)
    return found


def _matches(name: str, pattern: str) -> bool:
    return fnmatchcase(name, pattern) or name == pattern.removesuffix(".*")


def _for(pattern: str, settings: Settings, sections: dict[str, Settings]) -> Settings:
    applying = [sections[other] for other in sorted(sections, key=len) if _matches(pattern, other)]
    return {key: value for section in (settings, *applying) for key, value in section.items()}


def _names_a_module(sides: Sides, pattern: str) -> bool:
    project = sides.change.project
    return any(_matches(project.layout.name_of(path), pattern) for path in project.files)


def _narrowed(sides: Sides, old: Settings, new: Settings) -> Loosened:
    layout = sides.change.project.layout

    def covers(settings: Settings, path: str) -> bool:
        files = [name.removeprefix("./").rstrip("/") for name in listed(settings, "files")]
        names = listed(settings, "packages") + listed(settings, "modules")
        if not files + names:
            return layout.is_production(path)
        by_file = any(
            name in (".", "") or within(path, name, "/") or fnmatchcase(path, name.replace("**/", "*"))
            for name in files
        )
        return by_file or any(within(layout.name_of(path), name) for name in names)

    if dropped := [path for path in sides.change.project.files if covers(old, path) and not covers(new, path)]:
        yield "files", f"it no longer checks {dropped[0]}"
