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
    "kink": (b"]", b"inject"),
    "svcs": (b"register_", b"autowire"),
    "wireup": (b"injectable", b"service", b"instance"),
    "fastapi": (b"Depends", b"Security", b"dependency_overrides"),
}
_WIRING_WORDS = """bootstrap container containers di ioc main dependencies deps wiring wire composition injection
    app asgi wsgi startup"""


def wiring_of(module: Module, anywhere: bool = False) -> Wiring | None:
    """`anywhere` looks for hand-written wiring in all production code, not only where it is usually kept."""
    if not module.is_production:
        return None
    expected = anywhere or _is_place_for_wiring(module)
    source = module.source
    # A container may be imported from the module that made it, so the usual places get every reader.
    libraries = [name for name in LIBRARIES if expected or (name.encode() in source and _imports(module, name))]
    libraries = [name for name in libraries if any(sign in source for sign in LIBRARIES[name])]
    if not (expected or libraries):
        return None
    wiring = Wiring(module)
    for library in libraries:
        reader = import_module(f"{__package__}.{library}")
        wiring.advice = reader.ADVICE
        reader.read(wiring)
    if expected or not module.is_inner or wiring.providers:
        by_hand.read(wiring)
    return wiring


def _imports(module: Module, library: str) -> bool:
    return any(not known.level and known.module.partition(".")[0] == library for known in module.imports)


def _is_place_for_wiring(module: Module) -> bool:
    if module.role in (Role.COMPOSITION, Role.DOMAIN):
        return module.role == Role.COMPOSITION
    *folders, name = module.stem.split("/")
    known = _WIRING_WORDS.split()
    in_wiring_package = bool(folders) and folders[-1] in known and folders[-1] != "app"
    return in_wiring_package or any(word in known for word in words(name)[-1:]) or words(name)[:1] == ("composition",)
