"""How tach's rules for imports can be loosened."""

from goalgate.change.diff.moves import moves_in, renamed
from goalgate.checks.policy.contracts import is_gone
from goalgate.checks.policy.differences import Loosened, grown, listed, shrunk, turned_off, turned_on
from goalgate.checks.policy.sides import Sides
from goalgate.config.tool_settings import Settings

_DEFAULTS: Settings = {"ignore_type_checking_imports": True, "root_module": "ignore"}
# Each from the strictest.
_ROOT_MODULE = ("forbid", "dependenciesonly", "allow", "ignore")
_SEVERITIES = ("error", "warn", "off")
_USUALLY_EXCLUDED = ("tests", "docs", "venv", ".venv", "__pycache__", "egg-info", "build", "dist", ".*")


def looser(sides: Sides, old: Settings, new: Settings) -> Loosened:
    old, new = _DEFAULTS | old, _DEFAULTS | new
    yield from turned_off(old, new, "exact", "forbid_circular_dependencies", "layers_explicit_depends_on")
    yield from turned_on(old, new, "ignore_type_checking_imports")
    excluded = [pattern for pattern in listed(new, "exclude") if not pattern.strip("*/").endswith(_USUALLY_EXCLUDED)]
    yield from grown(old, {"exclude": excluded}, "exclude")
    if _rank(_ROOT_MODULE, new["root_module"]) > _rank(_ROOT_MODULE, old["root_module"]):
        yield "root_module", "`root_module` is looser"
    for rule, severity in old.get("rules", {}).items():
        if _rank(_SEVERITIES, new.get("rules", {}).get(rule, "warn")) > _rank(_SEVERITIES, severity):
            yield rule, f"the rule `{rule}` is looser"
    if [layer for layer in _layers(new) if layer in _layers(old)] != _layers(old):
        yield "layers", "`layers` loses or reorders a layer"
    was, now = _modules(sides, old, is_old=True), _modules(sides, new, is_old=False)
    for name, module in was.items():
        if name in now:
            yield from ((key, f"for {name}, {how}") for key, how in _looser_module(module, now[name], set(was)))
        elif not is_gone(sides, name):
            yield "modules", f"the module {name} is removed"
    for name, module in now.items():
        parent = max((other for other in was if name.startswith(f"{other}.")), key=len, default=None)
        if name not in was and parent:
            # Its code was held to the rules of the module around it.
            around = {**was[parent], "layer": module.get("layer")}
            if around.get("depends_on") is not None:
                around["depends_on"] = [*around["depends_on"], parent]
            yield from ((key, f"for {name}, {how}") for key, how in _looser_module(around, module, set(was)))
    yield from _looser_interfaces(sides, old, new)


def _rank(order: tuple[str, ...], value: object) -> int:
    return order.index(value) if value in order else len(order)


def _layers(settings: Settings) -> list[str]:
    return [layer["name"] if isinstance(layer, dict) else layer for layer in settings.get("layers", ())]


def _names(sides: Sides, entries: list[object], is_old: bool) -> list[str]:
    """The base's names are given as the change's moves leave them."""
    names = [str(entry.get("path") if isinstance(entry, dict) else entry) for entry in entries]
    moves = moves_in(sides.change.edits) if is_old else {}
    return [renamed(name, moves) if is_gone(sides, name) else name for name in names] if moves else names


def _modules(sides: Sides, settings: Settings, is_old: bool) -> dict[str, Settings]:
    found = {}
    for module in settings.get("modules", ()):
        lists = [key for key in ("depends_on", "cannot_depend_on", "visibility") if key in module]
        rules = {**module, **{key: _names(sides, module[key], is_old) for key in lists}}
        for name in _names(sides, module.get("paths") or [module.get("path")], is_old):
            found[name] = rules
    return found


def _looser_module(old: Settings, new: Settings, old_names: set[str]) -> Loosened:
    for key in ("depends_on", "visibility", "depends_on_external"):
        if key in old and key not in new:
            yield key, f"`{key}` is removed"
        elif key in old:
            # A module that is declared for the first time has to be given its place.
            allowed = [name for name in new[key] if name in old_names or key == "depends_on_external"]
            yield from grown(old, {key: allowed}, key)
    yield from shrunk(old, new, "cannot_depend_on", "cannot_depend_on_external")
    yield from turned_on(old, new, "unchecked", "utility")
    yield from turned_off(old, new, "strict")
    if old.get("layer") and old["layer"] != new.get("layer"):
        yield "layer", "`layer` is changed"


def _looser_interfaces(sides: Sides, old: Settings, new: Settings) -> Loosened:
    was, now = _exposed(sides, old, is_old=True), _exposed(sides, new, is_old=False)
    for name, exposed in was.items():
        if name not in now and not is_gone(sides, name):
            yield "interfaces", f"the interface of {name} is removed"
        elif more := now.get(name, set()) - exposed:
            yield "expose", f"the interface of {name} gains {', '.join(sorted(more))}"


def _exposed(sides: Sides, settings: Settings, is_old: bool) -> dict[str, set[str]]:
    found: dict[str, set[str]] = {}
    for interface in settings.get("interfaces", ()):
        for name in _names(sides, interface.get("from", [".*"]), is_old):
            found.setdefault(name, set()).update(interface.get("expose", ()))
    return found
