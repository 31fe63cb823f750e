"""Remediation steps that several checks give, in the names of the checked repository."""

from collections.abc import Iterable

from goalgate.config.layers import INNER_ROLES
from goalgate.source.architecture.roles import is_adapter, is_interface, ports_of
from goalgate.source.module import Module
from goalgate.source.semantics.hierarchy import lineage, methods
from goalgate.source.semantics.symbols import Class, Defined, Symbol, Type

_MAX_METHODS_LISTED = 4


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
    places = layout.places_of(*INNER_ROLES)
    return layout.nearest(places, module.stem) or "the domain layer"


def invert_dependency(user: Module, used: Symbol) -> list[str]:
    """How an inner module can stop naming something from an outer layer."""
    if isinstance(used, Class) and is_adapter(used):
        return _replace_adapter(user, used)
    package = inner_package(user)
    name = _full_name(used)
    if isinstance(used, Class) and is_interface(used):
        return [f"Move the interface `{name}` into {package}, and import it from there in both layers."]
    return [
        f"If `{name}` does no I/O, move it into {package} and import it from there.",
        f"Otherwise declare a port for it in {package}, and have the composition root pass in the implementation.",
    ]


def _replace_adapter(user: Module, adapter: Class) -> list[str]:
    importable = [port for port in ports_of(adapter) if port.module.is_inner or port.module.role is None]
    if importable:
        first = f"Use `{as_imported(user, importable[0].qualified)}` instead, which `{adapter.name}` implements."
    else:
        package = inner_package(user)
        first = f"Declare a Protocol in {package} with the methods of `{adapter.name}` that this module uses."
    return [first, f"Take it as a parameter, and pass `{adapter.name}` in from the composition root."]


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
        return f"Declare a port in {package} for what `{concrete}` is used for, and annotate {what} with it."
    if ports := ports_of(concrete):
        return f"Annotate {what} as `{as_imported(user, ports[0].qualified)}`, which `{concrete.name}` implements."
    return (
        f"Declare a Protocol in {package} with the methods of `{concrete.name}` that are needed"
        f"{_public_methods_in_brackets(concrete)}, and annotate {what} with it."
    )


def _public_methods_in_brackets(subject: Class) -> str:
    names = [f"`{name}`" for name in methods(subject) if not name.startswith("_")]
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
