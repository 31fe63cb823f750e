"""svcs: `register_factory(Port, factory)` and `register_value(Port, value)`, on a registry or through Flask's app."""

from goalgate.source.architecture.wiring.model import Wiring, argument, name_in

ADVICE = "registry.register_factory({port}, {adapter})"
_REGISTERING = ("register_factory", "register_value", "register_local_factory", "register_local_value")
_TAKING_APP_FIRST = ("svcs.flask.register", "svcs.pyramid.register")


def read(wiring: Wiring) -> None:
    for scope, call in wiring.calls():
        name = name_in("svcs", scope, call.func)
        if name in _REGISTERING:
            key_position = 1 if scope.external(call.func).startswith(_TAKING_APP_FIRST) else 0
            key = argument(call, key_position, "svc_type")
            source = argument(call, key_position + 1, "factory", "value")
            wiring.bind(scope, key, source, call)
        elif name in ("autowire", "aautowire"):
            wiring.autowire(scope, scope.symbol(argument(call, 0)), call)
