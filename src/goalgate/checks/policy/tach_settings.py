"""How tach's rules for imports can be loosened."""

from collections.abc import Callable

from goalgate.checks.policy.differences import Loosened, grown, listed, shrunk, turned_off, turned_on
from goalgate.checks.policy.sides import Sides
from goalgate.config.tool_settings import Settings

_DEFAULTS: Settings = {"ignore_type_checking_imports": True, "root_module": "ignore"}
# Each from the strictest.
_ROOT_MODULE = ("forbid", "dependenciesonly", "allow", "ignore")
_SEVERITIES = ("error", "warn", "off")
_USUALLY_EXCLUDED = ("tests", "docs", "venv", ".venv", "__pycache__", "egg-info", "build", "dist", ".*")
_MODULE_LISTS = ("depends_on", "cannot_depend_on", "visibility")

# Gives the name that a module in one side's settings has after the change.
_Rename = Callable[[str], str]


def looser(sides: Sides, old: Settings, new: Settings) -> Loosened:
    def name_now(old_name: str) -> str:
        is_renamed = sides.moves.moved and sides.is_module_gone(old_name)
        return sides.moves.name_now(old_name) if is_renamed else old_name

    yield from _looser_globally(_DEFAULTS | old, _DEFAULTS | new)
    yield from _looser_modules(sides, _modules(old, name_now), _modules(new))
    yield from _looser_interfaces(sides, _exposed(old, name_now), _exposed(new))


def _looser_globally(old: Settings, new: Settings) -> Loosened:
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


def _looser_modules(sides: Sides, old: dict[str, Settings], new: dict[str, Settings]) -> Loosened:
    for name, rules in old.items():
        if name in new:
            for key, how in _looser_module(rules, new[name], set(old)):
                yield key, f"for {name}, {how}"
        elif not sides.is_module_gone(name):
            yield "modules", f"the module {name} is removed"
    for name, rules in new.items():
        if name not in old and (inherited := _rules_of_parent(name, rules, old)):
            for key, how in _looser_module(inherited, rules, set(old)):
                yield key, f"for {name}, {how}"


def _rules_of_parent(name: str, own_rules: Settings, old: dict[str, Settings]) -> Settings | None:
    """The code of a newly declared module was subject to the rules of the module around it."""
    parent = max((other for other in old if name.startswith(f"{other}.")), key=len, default=None)
    if not parent:
        return None
    rules = {**old[parent], "layer": own_rules.get("layer")}
    if rules.get("depends_on") is not None:
        rules["depends_on"] = [*rules["depends_on"], parent]
    return rules


def _rank(order: tuple[str, ...], value: object) -> int:
    return order.index(value) if value in order else len(order)


def _layers(settings: Settings) -> list[str]:
    return [layer["name"] if isinstance(layer, dict) else layer for layer in settings.get("layers", ())]


def _names(entries: list[object], rename: _Rename | None) -> list[str]:
    names = [str(entry.get("path") if isinstance(entry, dict) else entry) for entry in entries]
    return [rename(name) for name in names] if rename else names


def _modules(settings: Settings, rename: _Rename | None = None) -> dict[str, Settings]:
    """Each module's rules, by its name."""
    found = {}
    for module in settings.get("modules", ()):
        rules = dict(module)
        for key in _MODULE_LISTS:
            if key in module:
                rules[key] = _names(module[key], rename)
        for name in _names(module.get("paths") or [module.get("path")], rename):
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


def _looser_interfaces(sides: Sides, old: dict[str, set[str]], new: dict[str, set[str]]) -> Loosened:
    for name, exposed in old.items():
        if name not in new and not sides.is_module_gone(name):
            yield "interfaces", f"the interface of {name} is removed"
        elif more := new.get(name, set()) - exposed:
            yield "expose", f"the interface of {name} gains {', '.join(sorted(more))}"


def _exposed(settings: Settings, rename: _Rename | None = None) -> dict[str, set[str]]:
    """What each module's interface exposes, by the module's name."""
    found: dict[str, set[str]] = {}
    for interface in settings.get("interfaces", ()):
        for name in _names(interface.get("from", [".*"]), rename):
            found.setdefault(name, set()).update(interface.get("expose", ()))
    return found
