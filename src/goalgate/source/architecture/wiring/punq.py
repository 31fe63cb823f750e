"""punq: `container.register(Port, Adapter)`, with `factory=`, `instance=` or arguments for the constructor."""

from goalgate.source.architecture.wiring.model import Wiring, argument, name_in

ADVICE = "container.register({port}, {adapter})"


def read(wiring: Wiring) -> None:
    for scope, call in wiring.calls():
        if name_in("punq", scope, call.func) == "register":
            key = argument(call, 0, "service")
            if instance := argument(call, 2, "instance"):
                wiring.bind(scope, key, instance, call)
            else:
                wiring.register(scope, key, argument(call, 1, "factory") or key, call, call.keywords)
