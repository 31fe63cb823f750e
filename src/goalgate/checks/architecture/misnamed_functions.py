"""For `factory-names-match-purpose`: functions that are named for one port, and make another."""

import re
from collections.abc import Iterator

from goalgate.checks.architecture.name_matching import name_matches, type_matches
from goalgate.config.layers import INNER_ROLES
from goalgate.core.names import words
from goalgate.core.violation import Violation
from goalgate.source.architecture.effects import names_called_by
from goalgate.source.architecture.roles import implementers, is_adapter, is_interface, ports_of
from goalgate.source.module import Module
from goalgate.source.project import Project
from goalgate.source.semantics.symbols import Class, Function, classes_in, classes_of, resolve
from goalgate.source.syntax.nodes import methods_of

_VERBS = ("create", "build", "make", "new", "get", "provide")
_ANNOTATED_FUNCTION = rb"(?m)^(?:async )?def (?:create|build|make|new|get|provide)_"
# These say what sort of class it is, and not which.
_OF_ANY_PORT = frozenset(("i", "abstract", "base", "port", "interface", "protocol", "service", "client", "adapter"))


def misnamed_functions(module: Module) -> Iterator[Violation]:
    if (
        not module.is_production
        or not module.project.layout.has_roles
        or not re.search(_ANNOTATED_FUNCTION, module.source)
    ):
        return
    for node in methods_of(module.tree):
        verb, *subject = words(node.name) or ("",)
        function, products = resolve(module, node.name), classes_in(module, node.returns)
        if verb not in _VERBS or len(products) != 1 or not isinstance(function, Function):
            continue
        [product] = products
        if not (is_interface(product) or (is_adapter(product) and ports_of(product))):
            continue
        telling = [word for word in subject if word not in _OF_ANY_PORT]
        named = _port_named(module.project, telling)
        if named and named != product and not _fits(function, product, telling[-1]):
            message = f"{node.name} is named for {named.name}, and creates {product.name}"
            better = "_".join((verb, *(word for word in words(product.name) if word not in _OF_ANY_PORT)))
            steps = [f"Rename it, as to `{better}`, with all its references.", f"Or have it return a {named.name}."]
            yield module.violation(node, node.name, message, steps, causes=(product.module, named.module))


def _port_named(project: Project, subject: list[str]) -> Class | None:
    """The one whose name, but for words such as `Port`, is how the subject ends."""

    def find() -> dict[tuple[str, ...], Class]:
        interfaces = [found for module in project.modules(*INNER_ROLES) for found in classes_of(module)]
        ports = [found for found in interfaces if is_interface(found) and implementers(found)]
        return {tuple(word for word in words(port.name) if word not in _OF_ANY_PORT): port for port in ports}

    ports = project.tracker.memoised("@ports by words", find)
    return next((ports[key] for start in range(len(subject)) if (key := tuple(subject[start:])) in ports), None)


def _fits(function: Function, product: Class, noun: str) -> bool:
    """By the type that it promises, or by a class that it builds."""
    return type_matches(product, [noun]) or any(name_matches(name, [noun]) for name in names_called_by(function))
