"""A factory is named for what it creates.

An `OutputParserFactory` that creates LLM clients misleads everyone who reads the name, people and agents alike. The
word before `Factory` must be a word in the name of each creating method's result, or of one of its bases. Plurals,
initials and common abbreviations match.

It is only a warning where the factory is named for a technology, as `OCRFactory` is. Not shown by default are a factory
named for a whole family or package, as `InfrastructureFactory` is; and a result of a third-party type, whose bases
goalgate cannot see, unless that is an I/O client and another method makes what the factory is named for.

A function such as `build_mailer` is reported only if it is named for one port, use case, action or vendor, and returns
another; or if, among providers that are named for their use cases, it builds that of another.
"""

import sys
from collections.abc import Iterator

from goalgate.checks.architecture.copied_providers import copied_providers
from goalgate.checks.architecture.misnamed_functions import misnamed_functions
from goalgate.checks.architecture.name_matching import any_matches, name_matches, type_matches
from goalgate.checks.architecture.remedies import defining_modules, name_of
from goalgate.checks.check import Examples, ModuleCheck
from goalgate.config.policy import Options
from goalgate.core.names import singular, words
from goalgate.core.violation import Severity, Violation
from goalgate.source.architecture.class_queries import ancestors, last_word
from goalgate.source.architecture.creation import Creator, creating_methods
from goalgate.source.architecture.roles import is_adapter, is_client, is_factory
from goalgate.source.module import Module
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


def check_module(module: Module, options: Options) -> Iterator[Violation]:
    # One fault may show in both ways.
    yield from {each.line: each for each in (*copied_providers(module), *misnamed_functions(module))}.values()
    creators = list(creating_methods(module))
    for creator in filter(_is_misnamed, creators):
        factory = creator.factory
        product = named_products(creator)[-1]
        noun = _subject(factory)[-1]
        message = f"{creator.name} creates {name_of(product)}, which is not a kind of {noun}"
        siblings = [other for other in creators if other.factory == factory and named_products(other)]
        makes_nothing_else = all(product in other.products for other in siblings)
        steps = _remedy(creator, product, makes_nothing_else)
        severity = Severity.ERROR
        if _may_be_intended(factory, product, siblings):
            is_worth_a_look = isinstance(product, Class) and not _is_named_for_family(factory, product)
            severity = Severity.WARNING if is_worth_a_look else Severity.MINOR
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
    if any(name_matches(name, subject) for name in _bare_names_in_result(creator)):
        return False
    return not any_matches(creator.products, subject) and not _is_named_for_variant(creator, subject)


def _bare_names_in_result(creator: Creator) -> list[str]:
    if creator.node.returns is None:
        return []
    names = map(dotted, walk(creator.node.returns))
    return [name for name in names if "." not in name]


def _may_be_intended(factory: Class, product: Type, siblings: list[Creator]) -> bool:
    """Whether the name has a reasonable reading, so that a mismatch is only a warning."""
    noun = singular(_subject(factory)[-1])
    product_name = name_of(product)
    if _is_named_for_family(factory, product):
        return True
    # What picks by a `provider` may be named for that.
    if any(noun in words(each.arg) for creator in siblings for each in creator.node.args.args):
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


def _is_named_for_family(factory: Class, product: Type) -> bool:
    """For a word that covers many things, or for the package that the product is from."""
    noun = _subject(factory)[-1]
    if singular(noun) in _FAMILIES:
        return True
    if not isinstance(product, Class):
        return False
    # In a container's words, every collaborator is a service.
    return noun in product.module.name.split(".")[:-1] or (_subject(factory) == ["service"] and is_adapter(product))


def _is_acronym(factory: Class, noun: str) -> bool:
    return f"{noun.upper()}Factory" in factory.name


def _is_client_among_other_products(factory: Class, product: Type, siblings: list[Creator]) -> bool:
    """Whether a factory makes an I/O client besides the project's classes that it is named for."""
    if not is_client(factory.module, product):
        return False
    return any(any_matches(_classes_among(other.products), _subject(factory)) for other in siblings)


def _is_named_for_technology(factory: Class, noun: str, siblings: list[Creator]) -> bool:
    """An `OCRFactory` builds a `PaddleOCRExtractor`, or `ocr.Paddle`."""
    if not _is_acronym(factory, noun):
        return False
    for creator in siblings:
        for built in _classes_among(_built_by(creator)):
            if type_matches(built, _subject(factory)) or f".{noun}." in built.module.name:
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
    matches_a_base = any(any_matches(creator.products, inherited) for inherited in inherited_subjects if inherited)
    return matches_a_base and any_matches(_built_by(creator), subject)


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
