"""kink: `di[Port] = …`, `di.factories[Port] = …`, `add_alias` and `@inject(alias=Port)`. Keys are types or names."""

from goalgate.source.architecture.wiring.model import Wiring, argument, classes_named, name_in

ADVICE = "di[{port}] = lambda di: {adapter}(…)"


def read(wiring: Wiring) -> None:
    for scope, target, value in wiring.stored("kink"):
        wiring.bind(scope, target.slice, value, value)
    for scope, call in wiring.calls():
        if name_in("kink", scope, call.func) == "add_alias":
            wiring.bind(scope, argument(call, 0, "name"), argument(call, 1, "target"), call)
    for scope, decorator in wiring.decorated("kink", "inject"):
        if subject := wiring.class_of(scope):
            aliases = classes_named(scope, argument(decorator, None, "alias"))
            wiring.bind_class(subject, scope, decorator, aliases)
            # `bind=` maps parameters to other keys.
            is_remapped = argument(decorator, None, "bind") is not None
            wiring.autowire(scope, subject, decorator, is_open=is_remapped)
