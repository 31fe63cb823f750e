"""wireup: `@injectable` (once `@service`) on a class or a factory function, with `as_type=` or an `@abstract` base."""

from goalgate.source.architecture.wiring.model import Wiring, argument, classes_named, name_in
from goalgate.source.semantics.hierarchy import lineage

ADVICE = "@injectable(as_type={port}) on {adapter}"
_MARKING = ("injectable", "service")


def read(wiring: Wiring) -> None:
    for scope, decorator in wiring.decorated("wireup", *_MARKING):
        key = argument(decorator, None, "as_type")
        if subject := wiring.class_of(scope):
            marked = [base for base in lineage(subject) if any(d.endswith("abstract") for d in base.facts.decorators)]
            wiring.offer(subject, scope, decorator, classes_named(scope, key) + marked)
            wiring.call(scope, subject, [], [], decorator, autowired=True)
        else:
            wiring.provide(scope, key)
    for scope, call in wiring.calls():
        key, source = argument(call, None, "as_type"), argument(call, 0)
        if name_in("wireup", scope, call.func) == "instance":
            wiring.bind(scope, key, source, call)
        elif source and name_in("wireup", scope, getattr(call.func, "func", call.func)) in _MARKING:
            wiring.register(scope, key or argument(call.func, None, "as_type"), source, call)
