"""injector: `binder.bind(Port, to=Adapter)` and `@provider` methods. It builds unbound classes by their types."""

import ast

from goalgate.source.architecture.class_queries import head_of
from goalgate.source.architecture.wiring.model import Construction, Wiring, argument, name_in
from goalgate.source.semantics.hierarchy import lineage, methods, parameters
from goalgate.source.semantics.symbols import Class
from goalgate.source.syntax.nodes import string_of

ADVICE = "binder.bind({port}, to={adapter})"


def read(wiring: Wiring) -> None:
    already = len(wiring.constructions)
    for scope, _ in wiring.decorated("injector", "provider", "multiprovider"):
        wiring.provide(scope)
    for scope, call in wiring.calls():
        key = argument(call, 0, "interface", "cls")
        match name_in("injector", scope, call.func):
            case "bind" | "multibind":
                wiring.register(scope, key, argument(call, 1, "to") or key, call)
            case "get":
                wiring.autowire(scope, scope.symbol(key), call)
            case "create_object":
                given = _as_keywords(argument(call, 1, "additional_kwargs"))
                wiring.call(scope, scope.symbol(key), [], given, call, autowired=True)
    wiring.constructions[already:] = map(_only_if_marked, wiring.constructions[already:])


def _as_keywords(mapping: ast.expr | None) -> list[ast.keyword]:
    if isinstance(mapping, ast.Dict):
        return [ast.keyword(string_of(key), value) for key, value in zip(mapping.keys, mapping.values, strict=True)]
    return [ast.keyword(None, mapping)] if mapping else []


def _only_if_marked(construction: Construction) -> Construction:
    """injector fills in no argument of a class that does not ask for that."""
    if _asks_for_injection(construction.consumer):
        return construction
    step = f"Put injector's `@inject` on the constructor of {construction.consumer.qualified}."
    return construction._replace(autowired=False, missing_step=step)


def _asks_for_injection(subject: Class) -> bool:
    constructor = methods(subject).get("__init__")
    decorators = [name for each in lineage(subject) for name in each.facts.decorators]
    decorators += constructor.facts.decorators if constructor else ()
    is_annotated = any(head_of(parameter.annotation).endswith("Inject") for parameter, _ in parameters(subject))
    return is_annotated or any("inject" in name.lower() for name in decorators)
