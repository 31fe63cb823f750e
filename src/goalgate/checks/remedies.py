"""Remediation steps that several checks give, in the names of the checked repository."""

from goalgate.config.policy import INNER_LAYERS
from goalgate.source.module import Module
from goalgate.source.roles import is_adapter, is_interface, ports_of
from goalgate.source.symbols import Class, Defined, Symbol


def inner_package(module: Module) -> str:
    """The inner-layer package where a port for this module belongs: the nearest one."""
    layout = module.project.layout
    places = [place for place, layer in layout.layer_paths.items() if layer in INNER_LAYERS]

    def nearness(place: str) -> tuple[int, bool, str]:
        shared = sum(a == b for a, b in zip(place.split("/"), module.stem.split("/"), strict=False))
        return -shared, layout.layer_paths[place] != INNER_LAYERS[0], place

    return layout.name_of(min(places, key=nearness)) if places else "the domain layer"


def invert_dependency(user: Module, used: Symbol) -> list[str]:
    """How an inner module can stop naming something from an outer layer."""
    home = inner_package(user)
    name = used.qualified if isinstance(used, Defined) else used.name if isinstance(used, Module) else "it"
    if isinstance(used, Class) and is_adapter(used):
        if ports := [port for port in ports_of(used) if port.module.layer in (*INNER_LAYERS, None)]:
            first = f"Import `{ports[0].qualified}`, which `{used.name}` implements, and use that type instead."
        else:
            first = f"Declare a Protocol in {home} with the methods of `{used.name}` that this module uses."
        return [first, f"Take it as a parameter, and pass `{used.name}` in from the composition root."]
    if isinstance(used, Class) and is_interface(used):
        return [f"Move the interface `{name}` into {home}, and import it from there in both layers."]
    return [
        f"If `{name}` does no I/O, move it into {home} and import it from there.",
        f"Otherwise declare a port for it in {home}, and have the composition root pass in the implementation.",
    ]
