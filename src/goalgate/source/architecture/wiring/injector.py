"""injector: `binder.bind(Port, to=Adapter)` and `@provider` methods. It builds unbound classes by their types."""

from goalgate.source.architecture.wiring.model import Wiring, argument, name_in

ADVICE = "binder.bind({port}, to={adapter})"


def read(wiring: Wiring) -> None:
    for scope, _ in wiring.decorated("injector", "provider", "multiprovider"):
        wiring.provide(scope)
    for scope, call in wiring.calls():
        key = argument(call, 0, "interface")
        match name_in("injector", scope, call.func):
            case "bind" | "multibind":
                wiring.register(scope, key, argument(call, 1, "to") or key, call)
            case "get" | "create_object":
                wiring.autowire(scope, scope.symbol(key), call)
