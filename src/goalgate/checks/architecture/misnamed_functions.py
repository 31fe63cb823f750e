"""For `factory-names-match-purpose`: functions that are named for one port, and make another."""

import ast
import re
from collections.abc import Iterator

from goalgate.checks.architecture.name_matching import PROVIDING_VERBS, in_full, name_matches, type_matches
from goalgate.config.layers import INNER_ROLES
from goalgate.core.names import words
from goalgate.core.violation import Violation
from goalgate.source.architecture.class_queries import last_word
from goalgate.source.architecture.effects import names_called_by
from goalgate.source.architecture.providers import is_provider
from goalgate.source.architecture.roles import (
    adapters_with_ports,
    implements,
    is_adapter,
    is_factory,
    is_interface,
    is_service,
    ports_of,
)
from goalgate.source.module import Module
from goalgate.source.project import Project
from goalgate.source.semantics.hierarchy import parameters
from goalgate.source.semantics.inference import Scope, scopes_of
from goalgate.source.semantics.symbols import Class, Function, classes_of, resolve, resolve_import
from goalgate.source.syntax.nodes import FunctionNode, real_body

_CREATING_FUNCTION = rb"\n(?:async )?def (?:create|build|make|new|get|provide)_"
_CLASS_THAT_MAKES = rb"class \w*(?:Container|Provider|Module|Factory)\b"
_VERBS_BY_ACTION = {
    "read": "get fetch find read retrieve list load search show view",
    "write": "create add register save update edit change set",
    "undo": "delete remove cancel archive refund revoke clear",
}
_LIKE_DELETING = ("deactivate", "disable", "purge", "destroy", "drop", "erase", "close", "trash", "discard", "reset")
_ACTIONS = {verb: action for action, verbs in _VERBS_BY_ACTION.items() for verb in verbs.split()}
_NO_VENDORS = ("default", "base", "simple", "local", "async", "sync", "fallback", "cached", "composite", "test", "fake")
# These say what sort of class it is, and not which.
_OF_ANY_PORT = frozenset(("i", "abstract", "base", "port", "interface", "protocol", "service", "client", "adapter"))


def misnamed_functions(module: Module) -> Iterator[Violation]:
    if not module.is_production or not module.project.layout.has_roles:
        return
    if not any(re.search(sign, b"\n" + module.source) for sign in (_CREATING_FUNCTION, _CLASS_THAT_MAKES)):
        return
    for scope in scopes_of(module):
        node = scope.node
        if not isinstance(node, FunctionNode) or not (node in module.tree.body or _makes_things(scope.owner)):
            continue
        verb, *subject = words(node.name) or ("",)
        if verb not in PROVIDING_VERBS:
            continue
        yield from _for_another_vendor(scope, node, subject)
        if scope.owner and is_factory(scope.owner):
            continue
        function, products = resolve(module, scope.name), scope.result_types()
        if len(products) != 1 or not isinstance(function, Function) or not isinstance(product := products[0], Class):
            continue
        telling = [in_full(word) for word in subject if word not in _OF_ANY_PORT]
        # Most end here, before their verdict comes to depend on every class of the inner layers.
        of_the_product = set(_telling_words(product))
        if of_the_product <= set(telling) or set(telling) <= of_the_product:
            continue
        named = _collaborator_named(module.project, telling) if _is_collaborator(product) else None
        better = "_".join((verb, *(word for word in words(product.name) if word != "i")))
        rename = f"Or rename it, as to `{better}`, with all its references."
        if named and named != product and not _fits(function, product, named):
            message = f"{node.name} is named for {named.name}, and creates {product.name}"
            steps = [f"Have it return a {named.name}.", rename]
            yield module.violation(node, scope.name, message, steps, causes=(product.module, named.module))
        elif is_service(product) and _names_another_action(subject, list(words(product.name))):
            message = f"{node.name} is named for a use case that would {subject[0]}, and creates {product.name}"
            steps = ["Write that use case, and have this return it.", rename]
            yield module.violation(node, scope.name, message, steps, causes=[product.module])


def _makes_things(owner: Class | None) -> bool:
    return owner is not None and last_word(owner.name) in ("container", "provider", "module", "factory")


def _for_another_vendor(scope: Scope, node: FunctionNode, subject: list[str]) -> Iterator[Violation]:
    """`build_mistral_client` builds a `GroqClient`, and its body has no word of Mistral."""
    built = {kind for value in scope.returned() for kind in scope.types(value)}
    match adapters_with_ports(list(built)):
        case [adapter] if len(built) == 1:
            port = ports_of(adapter)[0]
        case _:
            return
    body = "".join(ast.unparse(statement) for statement in real_body(node)).lower()
    for word in subject:
        if word in body + adapter.qualified.lower() or word in (*words(port.name), *_NO_VENDORS):
            continue
        if is_provider(word) or any(words(other.name)[0] == word for other in _adapters_known_to(scope.module, port)):
            message = f"{node.name} is named for {word}, and creates {adapter.name}"
            steps = [
                f"Have it build the {port.name} for {word}.",
                f"Or rename it for {adapter.name}, with all its references.",
            ]
            yield scope.module.violation(node, scope.name, message, steps, causes=[adapter.module])
            return


def _adapters_known_to(module: Module, port: Class) -> list[Class]:
    imported = [resolve_import(module, each) for each in module.imports]
    known = [found for found in (*imported, *classes_of(module)) if isinstance(found, Class)]
    return [found for found in known if found != port and implements(found, port)]


def _names_another_action(subject: list[str], product: list[str]) -> bool:
    """As `delete_session` does for `GetSession`."""
    if len(subject) < 2 or subject[1:2] != product[1:2]:
        return False
    asked, done = _ACTIONS.get(subject[0]), _ACTIONS.get(product[0])
    # Other words may name a way of reading or writing. Few name a way of deleting.
    is_of_no_known_kind = done is None and asked == "undo" and product[0] not in _LIKE_DELETING
    return is_of_no_known_kind or (bool(asked and done) and asked != done)


def _is_collaborator(subject: Class) -> bool:
    """A port, an adapter of one, or a service that is given one."""
    if is_interface(subject):
        return subject.module.is_inner
    takes = [kind for _, types in parameters(subject) for kind in types if isinstance(kind, Class)]
    return bool(is_adapter(subject) and ports_of(subject)) or (is_service(subject) and any(map(is_interface, takes)))


def _collaborator_named(project: Project, subject: list[str]) -> Class | None:
    """The one of the inner layers whose name, but for words such as `Port`, is how the subject ends."""

    def find() -> dict[tuple[str, ...], Class]:
        inner = [found for module in project.modules(*INNER_ROLES) for found in classes_of(module)]
        return {_telling_words(found): found for found in inner if _is_collaborator(found)}

    by_words = project.tracker.memoised("@collaborators by words", find)
    endings = (tuple(subject[start:]) for start in range(len(subject)))
    return next((by_words[ending] for ending in endings if ending in by_words), None)


def _telling_words(subject: Class) -> tuple[str, ...]:
    return tuple(in_full(word) for word in words(subject.name) if word not in _OF_ANY_PORT)


def _fits(function: Function, product: Class, named: Class) -> bool:
    """Whether the product, or a class that is built, is of the named sort."""
    if implements(product, named):
        return True
    # Every repository is a repository, so the word that tells which one is the first, after any verb.
    telling = [word for word in _telling_words(named) if word not in _ACTIONS or word not in words(product.name)][:1]
    if not telling:
        return True
    return type_matches(product, telling) or any(name_matches(name, telling) for name in names_called_by(function))
