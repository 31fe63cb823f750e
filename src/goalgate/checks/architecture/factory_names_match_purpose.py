"""A factory is named for what it creates.

An `OutputParserFactory` that creates LLM clients misleads everyone who reads the name, people and agents alike. The
word before `Factory` must be a word in the name of each creating method's result, or of one of its bases. Plurals,
initials and common abbreviations match.

It is only a warning where the factory is named for a whole family or a technology, as `InfrastructureFactory` and
`OCRFactory` are. So is a result of a third-party type, whose bases goalgate cannot see, unless that is an I/O client
and another method makes what the factory is named for.
"""

import sys
from collections.abc import Iterable, Iterator
from itertools import pairwise

from goalgate.checks.architecture.remedies import defining_modules, name_of
from goalgate.checks.check import Examples, ModuleCheck
from goalgate.config.layers import Role
from goalgate.config.policy import Options
from goalgate.core.names import singular, words
from goalgate.core.violation import Severity, Violation
from goalgate.source.architecture.class_queries import ancestors, last_word
from goalgate.source.architecture.creation import Creator, creating_methods
from goalgate.source.architecture.roles import is_client, is_factory, is_interface, is_service, ports_of
from goalgate.source.module import Module
from goalgate.source.semantics.hierarchy import external_bases, lineage
from goalgate.source.semantics.symbols import Class, Type
from goalgate.source.syntax.nodes import dotted, walk

_CLIENT = "# shop/domain/llm.py\nclass LLMClient: ...\n"
_METHOD = "    def create_client(self) -> LLMClient:\n        return LLMClient()\n"
_FAILS = f"{_CLIENT}class OutputParserFactory:\n{_METHOD}"
_PASSES = f"{_CLIENT}class LLMClientFactory:\n{_METHOD}"

_QUALIFIERS = ("i", "abstract", "base", "default", "generic", "simple", "concrete", "async", "sync", "v", "the")
# Nouns that cover many kinds of product.
_FAMILIES = (
    *("infrastructure", "infra", "dependency", "component", "application", "app", "domain", "object", "instance"),
    *("entity", "aggregate", "persistence", "data", "ui", "gui"),
)
_CLIENT_SYNONYMS = ("client", "connection", "session", "database", "model", "provider", "backend", "adapter")
_ABBREVIATIONS = {
    "repo": "repository",
    "config": "configuration",
    "conn": "connection",
    "db": "database",
    "app": "application",
    "msg": "message",
    "doc": "document",
    "ctx": "context",
    "env": "environment",
    "spec": "specification",
    "cmd": "command",
}


def check_module(module: Module, options: Options) -> Iterator[Violation]:
    creators = list(creating_methods(module))
    for creator in filter(_is_misnamed, creators):
        factory = creator.factory
        product = named_products(creator)[-1]
        noun = _subject(factory)[-1]
        message = f"{creator.name} creates {name_of(product)}, which is not a kind of {noun}"
        siblings = [other for other in creators if other.factory == factory and named_products(other)]
        makes_nothing_else = all(product in other.products for other in siblings)
        steps = _remedy(creator, product, makes_nothing_else)
        severity = Severity.WARNING if _may_be_intended(factory, product, siblings) else Severity.ERROR
        yield module.violation(creator.node, creator.name, message, steps, severity, defining_modules(creator.products))


def _subject(factory: Class) -> list[str]:
    """The words that say what a factory makes; the last is the noun."""
    found = list(words(factory.name.rpartition(".")[2].removesuffix("Impl").removesuffix("Factory")))
    while found and (found[-1] in _QUALIFIERS or found[-1].isdigit()):
        found.pop()
    return found


def named_products(creator: Creator) -> list[Type]:
    """The products but for those of the standard library: a path, a date or a UUID is a plain value, as a string is."""
    return [
        kind
        for kind in creator.products
        if isinstance(kind, Class) or kind.partition(".")[0] not in sys.stdlib_module_names
    ]


def _is_misnamed(creator: Creator) -> bool:
    subject = _subject(creator.factory)
    if not subject or not named_products(creator):
        return False
    # An alias says what the author calls the product.
    if any(_name_matches(name, subject) for name in _bare_names_in_result(creator)):
        return False
    return not _any_matches(creator.products, subject) and not _is_named_for_variant(creator, subject)


def _bare_names_in_result(creator: Creator) -> list[str]:
    if creator.node.returns is None:
        return []
    names = map(dotted, walk(creator.node.returns))
    return [name for name in names if "." not in name]


def _may_be_intended(factory: Class, product: Type, siblings: list[Creator]) -> bool:
    """Whether the name has a reasonable reading, so that a mismatch is only a warning."""
    noun = singular(_subject(factory)[-1])
    product_name = name_of(product)
    if noun in _FAMILIES:
        return True
    # To many, and to every command line, a query is a kind of command.
    if noun == "command" and last_word(product_name) == "query":
        return True
    if not isinstance(product, Class):
        is_out_of_place = _is_client_among_other_products(factory, product, siblings)
        return not is_out_of_place or _is_acronym(factory, noun) or noun in _CLIENT_SYNONYMS
    # An `EmbedderFactory` makes an `EmbeddingEncoder`.
    has_verb_form = noun.endswith("er") and f"{noun.removesuffix('er')}ing" in words(product_name)
    return _is_named_for_technology(factory, noun, siblings) or has_verb_form


def _is_acronym(factory: Class, noun: str) -> bool:
    return f"{noun.upper()}Factory" in factory.name


def _is_client_among_other_products(factory: Class, product: Type, siblings: list[Creator]) -> bool:
    """Whether a factory makes an I/O client besides the project's classes that it is named for."""
    if not is_client(factory.module, product):
        return False
    return any(_any_matches(_classes_among(other.products), _subject(factory)) for other in siblings)


def _is_named_for_technology(factory: Class, noun: str, siblings: list[Creator]) -> bool:
    """An `OCRFactory` builds a `PaddleOCRExtractor`, or `ocr.Paddle`."""
    if not _is_acronym(factory, noun):
        return False
    for creator in siblings:
        for built in _classes_among(_built_by(creator)):
            if _matches(built, _subject(factory)) or f".{noun}." in built.module.name:
                return True
    return False


def _classes_among(types: list[Type]) -> list[Class]:
    return [kind for kind in types if isinstance(kind, Class)]


def _built_by(creator: Creator) -> list[Type]:
    """What a method really returns, whatever its annotation says."""
    return [kind for value in creator.scope.returned() for kind in creator.scope.types(value)]


def _is_named_for_variant(creator: Creator, subject: list[str]) -> bool:
    """`PostgresFactory(RepositoryFactory)` builds a `PostgresRepository`: its name says which kind."""
    inherited_subjects = [_subject(base) for base in ancestors(creator.factory) if is_factory(base)]
    matches_a_base = any(_any_matches(creator.products, inherited) for inherited in inherited_subjects if inherited)
    return matches_a_base and _any_matches(_built_by(creator), subject)


def _any_matches(types: Iterable[Type], subject: list[str]) -> bool:
    return any(_matches(kind, subject) for kind in types)


def _matches(kind: Type, subject: list[str]) -> bool:
    """Whether a type is what the subject names: by its own name, a base's or a port's, or by its role."""
    if not isinstance(kind, Class):
        return _name_matches(kind, subject)
    names = [*(base.name for base in lineage(kind)), *external_bases(kind)]
    if any(_name_matches(name, subject) for name in names) or _plays_role(kind, singular(subject[-1])):
        return True
    return any(_name_matches(port.name, subject) for port in ports_of(kind))


def _plays_role(kind: Class, noun: str) -> bool:
    """Classes are seldom named for these roles: `PlaceOrder` is a use case all the same."""
    if noun in ("adapter", "port"):
        return is_interface(kind) or kind.module.role == Role.INFRASTRUCTURE
    if noun in ("case", "usecase", "interactor", "service"):
        return kind.module.role == Role.APPLICATION and is_service(kind) and not is_interface(kind)
    return False


def _name_matches(name: str, subject: list[str]) -> bool:
    name_words = words(name)
    # Either side may write as two words what the other writes as one: `UseCase` and `Usecase`.
    terms = [*name_words, *(first + second for first, second in pairwise(name_words))]
    nouns = [subject[-1], "".join(subject[-2:])]
    if not set(map(_normalised, nouns)).isdisjoint(map(_normalised, terms)):
        return True
    # With few words, initials would match by chance.
    if len(name_words) + len(subject) <= 3:
        return False
    # `UowFactory` makes a `UnitOfWork`, and `UnitOfWorkFactory` a `Uow`.
    noun_is_initials = any(len(noun) > 2 and noun in _initials(name_words) for noun in nouns)
    return noun_is_initials or _initials(subject[-3:]) in terms


def _initials(phrase: Iterable[str]) -> str:
    return "".join(word[0] for word in phrase)


def _normalised(word: str) -> str:
    # Without a final e, `statuses` meets `status` and `houses` still meets `house`.
    return _ABBREVIATIONS.get(singular(word), singular(word)).removesuffix("e")


def better_name(factory: Class, product: Type) -> str:
    return name_of(product).rpartition(".")[2] + ("FactoryImpl" if factory.name.endswith("Impl") else "Factory")


def _remedy(creator: Creator, product: Type, makes_nothing_else: bool) -> list[str]:
    factory = creator.factory.name
    better = better_name(creator.factory, product)
    move = f"`{creator.node.name}` to a factory of its own, `{better}`."
    if makes_nothing_else:
        return [f"Rename `{factory}` to `{better}`, with all its references.", f"Or move {move}"]
    return [f"Move {move}", f"Keep in `{factory}` only the methods that create what its name says."]


CHECK = ModuleCheck(check_module, Examples(_FAILS, _PASSES))
