"""Remediation steps that several checks give, in the names of the checked repository."""

import ast
from collections.abc import Iterable

from goalgate.config.layers import INNER_ROLES, Role
from goalgate.source.architecture.class_queries import last_word
from goalgate.source.architecture.effects import Effect, effect_of, effect_of_class
from goalgate.source.architecture.io_packages import io_kind, io_package
from goalgate.source.architecture.roles import (
    is_adapter,
    is_data,
    is_exception,
    is_interface,
    is_table,
    is_wiring,
    ports_of,
)
from goalgate.source.module import Module
from goalgate.source.semantics.hierarchy import external_bases, lineage
from goalgate.source.semantics.symbols import Class, Defined, Function, Symbol, Type, Variable, classes_of
from goalgate.source.syntax.nodes import dotted

_MAX_METHODS_LISTED = 4
# A hint is not worth reading more files than this.
_MAX_MODULES_SEARCHED = 500


def as_imported(user: Module, name: str) -> str:
    """A dotted name as this module's own imports would spell it: some projects write `src.` before every one."""
    # `backend/src/` gives `backend.src.`.
    prefixes = [root.replace("/", ".") for root in user.project.layout.source_roots if root]
    for prefix in sorted(prefixes, key=lambda prefix: prefix.removesuffix(".")):
        if any(imported.module.startswith(prefix) for imported in user.imports):
            return name if name.startswith(prefix) else prefix + name
    return name


def inner_package(module: Module) -> str:
    """The inner-layer package where a port for this module belongs: the nearest one."""
    layout = module.project.layout
    places = layout.places_of(Role.DOMAIN) if module.role == Role.DOMAIN else layout.places_of(*INNER_ROLES)
    return layout.nearest(places, module.stem) or "the domain layer"


def invert_dependency(user: Module, used: Symbol, home: Module) -> list[str]:
    """How an inner module can stop naming something from an outer layer, where `home` defines it."""
    name = _full_name(used)
    if not user.is_inner or home.role is None:
        return [
            f"Have the {home.layer} layer pass in what {user.name} needs of `{name}`.",
            f"Or, if `{name}` needs nothing from above the {user.layer} layer, move it down to that layer.",
        ]
    if isinstance(used, Class) and is_adapter(used) and (ports_of(used) or effect_of_class(used)):
        return _replace_adapter(user, used)
    package = inner_package(user)
    if isinstance(used, Class) and is_interface(used):
        return [f"Move the interface `{name}` into {package}, and import it from there in both layers."]
    if is_wiring(home):
        return [f"Take what {user.name} gets from `{name}` as a parameter, and have {home.name} pass it in."]
    if isinstance(used, Class) and is_exception(used):
        return [f"Move `{name}` into {package}; or catch it in the outer layer, and raise an error of {package}."]
    if _holds_settings(used):
        return [
            f"Take the values that {user.name} reads from `{name}` as parameters, and have the wiring pass them in."
        ]
    behind_a_port = f"a port for `{name}` in {package}, and have the composition root pass in the implementation."
    if effect := _effect_behind(used):
        return [f"It does I/O ({effect.kind}), so declare {behind_a_port}"]
    if isinstance(used, Class) and _is_shaped_by_the_outside(used):
        return [f"Use a type of {package} here, and have the {home.layer} layer translate to and from `{name}`."]
    if _uses_io_package(home):
        return [f"Declare {behind_a_port}", f"Or, if `{name}` does no I/O, move it into {package}."]
    own_layer = user.project.layout.nearest(user.project.layout.places_of(user.role or Role.DOMAIN), user.stem)
    move = f"Move `{name}` into {own_layer}, and import it from there."
    return [move] if isinstance(used, Class) and is_data(used) else [move, f"Or declare {behind_a_port}"]


def _is_shaped_by_the_outside(subject: Class) -> bool:
    """A table, or the body of a request or a response."""
    is_body = last_word(subject.name) in ("schema", "request", "response") or subject.module.role == Role.PRESENTATION
    return (
        is_table(subject)
        or any(io_kind(base, ()) for base in external_bases(subject))
        or (is_body and is_data(subject))
    )


def port_over(user: Module, library: str) -> Class | None:
    """The port of the one adapter that wraps the library already, if there is just one."""
    project = user.project
    package = io_package(library, project.policy.io_packages)
    outer = project.modules(Role.INFRASTRUCTURE)
    if len(outer) > _MAX_MODULES_SEARCHED:
        return None
    wrapping = [
        module
        for module in outer
        if package and any(io_package(each.module, project.policy.io_packages) == package for each in module.imports)
    ]
    adapters = [subject for module in wrapping for subject in classes_of(module) if is_adapter(subject)]
    ports = {ports_of(adapter)[0] for adapter in adapters if ports_of(adapter)}
    return ports.pop() if len(ports) == 1 else None


def _holds_settings(symbol: Symbol) -> bool:
    name = symbol.name if isinstance(symbol, Defined | Module) else ""
    return last_word(name) in ("settings", "config", "configuration")


def _effect_behind(symbol: Symbol) -> Effect | None:
    if isinstance(symbol, Class):
        return effect_of_class(symbol)
    return effect_of(symbol) if isinstance(symbol, Function | Variable) else None


def _uses_io_package(module: Module) -> bool:
    return any(io_kind(imported.module, module.project.policy.io_packages) for imported in module.imports)


def _replace_adapter(user: Module, adapter: Class) -> list[str]:
    importable = [port for port in ports_of(adapter) if _may_import(user, port.module)]
    if importable:
        first = f"Use `{as_imported(user, importable[0].qualified)}` instead, which `{adapter.name}` implements."
    else:
        package = inner_package(user)
        first = f"Declare a Protocol in {package} with the methods of `{adapter.name}` that this module uses."
    if not _is_called_in(user, adapter):
        return [first]
    return [first, f"Build `{adapter.name}` in the composition root instead, and pass it in."]


def _may_import(user: Module, home: Module) -> bool:
    return (home.is_inner or home.role is None) and home.layer not in user.project.layout.forbidden_to(user.layer)


def _is_called_in(module: Module, subject: Class) -> bool:
    callees = [dotted(node.func).split(".") for node in module.nodes if isinstance(node, ast.Call)]
    return any(subject.name in parts for parts in callees)


def _full_name(symbol: Symbol) -> str:
    if isinstance(symbol, Defined):
        return symbol.qualified
    if isinstance(symbol, Module):
        return symbol.name
    return "it"


def retype_to_port(user: Module, what: str, concrete: Type) -> str:
    """How `what`, which is typed as an adapter or a library's client, gets an interface for its type."""
    package = inner_package(user)
    if not isinstance(concrete, Class):
        step = f"Declare a port in {package} for what `{concrete}` is used for, and annotate {what} with it."
        known = port_over(user, concrete)
        return f"{step} `{known.qualified}` has an adapter over that library, and may serve." if known else step
    if ports := ports_of(concrete):
        return f"Annotate {what} as `{as_imported(user, ports[0].qualified)}`, which `{concrete.name}` implements."
    return (
        f"Declare a Protocol in {package} with the methods of `{concrete.name}` that are needed"
        f"{_public_methods_in_brackets(concrete)}, and annotate {what} with it."
    )


def _public_methods_in_brackets(subject: Class) -> str:
    names = [f"`{name}`" for name in subject.facts.methods if not name.startswith("_")]
    if not names:
        return ""
    if len(names) > _MAX_METHODS_LISTED:
        names = [*names[:_MAX_METHODS_LISTED], "…"]
    return f" ({', '.join(names)})"


def name_of(kind: Type) -> str:
    return kind.name if isinstance(kind, Class) else str(kind)


def defining_modules(types: Iterable[Type]) -> list[Module]:
    """The modules that define these types, and their bases in the same layer: an edit there can cause a violation."""
    modules = []
    for kind in types:
        if isinstance(kind, Class):
            modules += [base.module for base in lineage(kind) if base.module.layer == kind.module.layer]
    return modules
