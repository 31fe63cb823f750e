"""Remediation steps that several checks give, in the names of the checked repository."""

from collections.abc import Iterable

from goalgate.config.layers import INNER_ROLES
from goalgate.source.architecture.roles import is_adapter, is_interface, ports_of
from goalgate.source.module import Module
from goalgate.source.semantics.hierarchy import lineage, methods
from goalgate.source.semantics.symbols import Class, Defined, Symbol, Type


def as_imported(user: Module, name: str) -> str:
    """A dotted name as this module's own imports would spell it: some projects write `src.` before every one."""
    roots = {root[:-1].replace("/", ".") for root in user.project.layout.source_roots if root}
    prefixes = [root for root in sorted(roots) for known in user.imports if known.module.startswith(f"{root}.")]
    return f"{prefixes[0]}.{name}" if prefixes and not name.startswith(f"{prefixes[0]}.") else name


def inner_package(module: Module) -> str:
    """The inner-layer package where a port for this module belongs: the nearest one."""
    layout = module.project.layout
    places = layout.places_of(*INNER_ROLES)
    return layout.nearest(places, module.stem) or "the domain layer"


def invert_dependency(user: Module, used: Symbol) -> list[str]:
    """How an inner module can stop naming something from an outer layer."""
    home = inner_package(user)
    name = used.qualified if isinstance(used, Defined) else used.name if isinstance(used, Module) else "it"
    if isinstance(used, Class) and is_adapter(used):
        if ports := [port for port in ports_of(used) if port.module.role in (*INNER_ROLES, None)]:
            first = f"Use `{as_imported(user, ports[0].qualified)}` instead, which `{used.name}` implements."
        else:
            first = f"Declare a Protocol in {home} with the methods of `{used.name}` that this module uses."
        return [first, f"Take it as a parameter, and pass `{used.name}` in from the composition root."]
    if isinstance(used, Class) and is_interface(used):
        return [f"Move the interface `{name}` into {home}, and import it from there in both layers."]
    return [
        f"If `{name}` does no I/O, move it into {home} and import it from there.",
        f"Otherwise declare a port for it in {home}, and have the composition root pass in the implementation.",
    ]


def retype_to_port(user: Module, what: str, concrete: Type) -> str:
    """How `what`, which is typed as an adapter or a library's client, gets an interface for its type."""
    if not isinstance(concrete, Class):
        return (
            f"Declare a port in {inner_package(user)} for what `{concrete}` is used for, and annotate {what} with it."
        )
    if ports := ports_of(concrete):
        return f"Annotate {what} as `{as_imported(user, ports[0].qualified)}`, which `{concrete.name}` implements."
    offered = [f"`{name}`" for name in methods(concrete) if not name.startswith("_")]
    wanted = f" ({', '.join(offered[:4])}{', …' * (len(offered) > 4)})" if offered else ""
    return (
        f"Declare a Protocol in {inner_package(user)} with the methods of `{concrete.name}` that are needed{wanted}, "
        f"and annotate {what} with it."
    )


def name_of(kind: Type) -> str:
    return kind.name if isinstance(kind, Class) else str(kind)


def homes_of(types: Iterable[Type]) -> list[Module]:
    """The modules that define these types, and their bases in the same layer: an edit there can cause a violation."""
    classes = [kind for kind in types if isinstance(kind, Class)]
    return [base.module for kind in classes for base in lineage(kind) if base.module.layer == kind.module.layer]
