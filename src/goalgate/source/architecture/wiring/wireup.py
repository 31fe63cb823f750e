"""wireup: `@injectable` (once `@service`) on a class or a factory function, with `as_type=` or an `@abstract` base."""

import ast

from goalgate.source.architecture.wiring.model import Wiring, argument, classes_named, name_in
from goalgate.source.semantics.hierarchy import lineage
from goalgate.source.semantics.inference import Scope
from goalgate.source.semantics.symbols import Class
from goalgate.source.syntax.nodes import last_name, walk

ADVICE = "@injectable(as_type={port}) on {adapter}"
_DECORATORS = ("injectable", "service")


def read(wiring: Wiring) -> None:
    for scope, decorator in wiring.decorated("wireup", *_DECORATORS):
        key = argument(decorator, None, "as_type")
        if subject := wiring.class_of(scope):
            wiring.bind_class(subject, scope, decorator, classes_named(scope, key) + _abstract_bases(subject))
            wiring.call(scope, subject, [], _from_configuration(scope), decorator, autowired=True)
        else:
            wiring.provide(scope, key)
    for scope, call in wiring.calls():
        key, source = argument(call, None, "as_type"), argument(call, 0)
        # A decorator may be applied by a call: `injectable(Service)`, or `injectable(as_type=Port)(Service)`.
        applied = call.func.func if isinstance(call.func, ast.Call) else call.func
        if name_in("wireup", scope, call.func) == "instance":
            wiring.bind(scope, key, source, call)
        elif source and name_in("wireup", scope, applied) in _DECORATORS:
            wiring.register(scope, key or argument(call.func, None, "as_type"), source, call)


def _from_configuration(subject: Scope) -> list[ast.keyword]:
    """The parameters and fields that say `Inject(config=…)`, as if the wiring passed them."""
    found = []
    for node in walk(subject.node):
        markers = [
            each for each in walk(getattr(node, "annotation", None) or ast.Pass()) if last_name(each) == "Inject"
        ]
        name = getattr(node, "arg", None) or last_name(getattr(node, "target", None))
        sources = [source for marker in markers if (source := argument(marker, None, "config", "param", "expr"))]
        found += [ast.keyword(name, source) for source in sources]
    return found


def _abstract_bases(subject: Class) -> list[Class]:
    return [base for base in lineage(subject) if any(name.endswith("abstract") for name in base.facts.decorators)]
