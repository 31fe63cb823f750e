"""kink: `di[Port] = …`, `di.factories[Port] = …` and `@inject(alias=Port)`. Keys are types or parameter names."""

from goalgate.source.architecture.wiring.model import Wiring, argument, classes_named

ADVICE = "di[{port}] = lambda di: {adapter}(…)"


def read(wiring: Wiring) -> None:
    for scope, target, value in wiring.stored("kink"):
        wiring.bind(scope, target.slice, value, value)
    for scope, decorator in wiring.decorated("kink", "inject"):
        if subject := wiring.class_of(scope):
            wiring.offer(subject, scope, decorator, classes_named(scope, argument(decorator, None, "alias")))
            # `bind=` maps parameters to other keys.
            wiring.call(
                scope, subject, [], [], decorator, autowired=True, is_open=bool(argument(decorator, None, "bind"))
            )
