"""Hand-written wiring: plain calls, in a bootstrap function or inside any library's provider."""

from goalgate.source.architecture.wiring.model import Wiring


def read(wiring: Wiring) -> None:
    for scope, call in wiring.calls():
        if scope.external(call.func) == "functools.partial" and call.args:
            wiring.call(scope, scope.symbol(call.args[0]), call.args[1:], call.keywords, call, is_open=True)
        else:
            wiring.call(scope, scope.symbol(call.func), call.args, call.keywords, call)
