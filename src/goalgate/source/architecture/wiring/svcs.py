"""svcs: `register_factory(Port, factory)` and `register_value(Port, value)`, on a registry or through Flask's app."""

from goalgate.source.architecture.wiring.model import Wiring, argument, name_in

ADVICE = "registry.register_factory({port}, {adapter})"
_REGISTERING = ("register_factory", "register_value", "register_local_factory", "register_local_value")


def read(wiring: Wiring) -> None:
    for scope, call in wiring.calls():
        if name_in("svcs", scope, call.func) in _REGISTERING:
            first = int(scope.external(call.func).startswith(("svcs.flask.register", "svcs.pyramid.register")))
            source = argument(call, first + 1, "factory", "value")
            wiring.bind(scope, argument(call, first, "svc_type"), source, call)
        elif name_in("svcs", scope, call.func) in ("autowire", "aautowire"):
            wiring.call(scope, scope.symbol(argument(call, 0)), [], [], call, autowired=True)
