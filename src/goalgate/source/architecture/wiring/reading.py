"""Chooses the readers for a module, without parsing one that holds no wiring."""

from importlib import import_module

from goalgate.config.layers import Role
from goalgate.core.names import words
from goalgate.source.architecture.wiring import by_hand
from goalgate.source.architecture.wiring.model import Wiring
from goalgate.source.module import Module

# Each library has a reader of its own name here, which is of use only where one of these words appears.
LIBRARIES = {
    "dependency_injector": (b"providers", b"dependency_injector"),
    "dishka": (b"provide", b"alias", b"from_context"),
    "injector": (b"bind", b"provider", b"Injector"),
    "punq": (b"register",),
    "lagom": (b"]", b"define", b"dependency_definition"),
    "kink": (b"]", b"inject", b"add_alias"),
    "svcs": (b"register_", b"autowire"),
    "wireup": (b"injectable", b"service", b"instance"),
    "fastapi": (b"Depends", b"Security", b"dependency_overrides"),
}
# A module or package whose name ends in one of these is a usual place for wiring.
_WIRING_WORDS = (
    *("bootstrap", "container", "containers", "di", "ioc", "main", "dependencies", "deps", "wiring", "wire"),
    *("composition", "injection", "app", "asgi", "wsgi", "startup"),
)


def wiring_of(module: Module, anywhere: bool = False) -> Wiring | None:
    """`anywhere` looks for hand-written wiring in all production code, not only where it is usually kept."""
    if not module.is_production:
        return None
    expects_wiring = anywhere or is_place_for_wiring(module)
    libraries = [library for library in LIBRARIES if _may_use(module, library, expects_wiring)]
    if not expects_wiring and not libraries:
        return None
    wiring = Wiring(module)
    for library in libraries:
        reader = import_module(f"{__package__}.{library}")
        wiring.advice = reader.ADVICE
        reader.read(wiring)
    if expects_wiring or not module.is_inner or wiring.providers:
        by_hand.read(wiring)
    return wiring


def _may_use(module: Module, library: str, expects_wiring: bool) -> bool:
    # A container may be imported from the module that made it, so the usual places need not import the library.
    if not expects_wiring and not _imports(module, library):
        return False
    return any(word in module.source for word in LIBRARIES[library])


def _imports(module: Module, library: str) -> bool:
    if library.encode() not in module.source:
        return False
    return any(not imported.level and imported.module.partition(".")[0] == library for imported in module.imports)


def is_place_for_wiring(module: Module) -> bool:
    if module.role == Role.COMPOSITION:
        return True
    if module.role == Role.DOMAIN:
        return False
    folder, _, name = module.stem.rpartition("/")
    package = folder.rpartition("/")[2]
    # A package named `app` holds the whole program.
    if package in _WIRING_WORDS and package != "app":
        return True
    parts = words(name)
    return bool(parts) and (parts[-1] in _WIRING_WORDS or parts[0] == "composition")
