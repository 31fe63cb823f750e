"""A factory is named for what it creates.

An `OutputParserFactory` that creates LLM clients misleads everyone who reads the name, people and agents alike. The
word before `Factory` must be a word in the name of each creating method's result, or of one of its bases. Plurals,
initials and common abbreviations match. It is a warning where the factory is named for a whole family or a technology,
as `InfrastructureFactory` and `OCRFactory` are, and where the result is a third-party type, whose bases are out of
sight, unless it is an I/O client and another method makes what the factory is named for.
"""

import sys
from collections.abc import Iterator
from itertools import pairwise

from goalgate.checks.architecture.remedies import homes_of, name_of
from goalgate.checks.check import Examples, ModuleCheck
from goalgate.config.layers import Role
from goalgate.config.policy import Options
from goalgate.core.names import singular, words
from goalgate.core.violation import Severity, Violation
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
_FAMILIES = """infrastructure infra dependency component application app domain object instance entity aggregate
    persistence data ui gui"""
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
    misfits = [creator for creator in creators if _is_misfit(creator)]
    for creator in misfits:
        factory, product = creator.factory, named_products(creator)[-1]
        noun = _subject(factory)[-1]
        message = f"{creator.name} creates {name_of(product)}, which is no {noun}"
        siblings = [other for other in creators if other.factory == factory and named_products(other)]
        steps = _remedy(creator, product, all(product in other.products for other in siblings))
        severity = Severity.WARNING if _is_arguable(creator, product, siblings) else Severity.ERROR
        yield module.violation(creator.node, creator.name, message, steps, severity, homes_of(creator.products))


def _subject(factory: Class) -> list[str]:
    """The words that say what a factory makes; the last is its head noun."""
    found = list(words(factory.name.rpartition(".")[2].removesuffix("Impl").removesuffix("Factory")))
    while found and (found[-1] in _QUALIFIERS or found[-1].isdigit()):
        found.pop()
    return found


def named_products(creator: Creator) -> list[Type]:
    """A path, a date or a UUID is a plain value, as a string is."""
    return [
        kind
        for kind in creator.products
        if isinstance(kind, Class) or kind.partition(".")[0] not in sys.stdlib_module_names
    ]


def _is_misfit(creator: Creator) -> bool:
    subject = _subject(creator.factory)
    if not subject or not named_products(creator):
        return False
    # An alias says what the author calls the product.
    written = [dotted(node) for node in walk(creator.node.returns)] if creator.node.returns else []
    if any(_says(name, subject) for name in written if "." not in name):
        return False
    return not any(_is_a(kind, subject) for kind in creator.products) and not _is_variant(creator, subject)


def _is_arguable(creator: Creator, product: Type, siblings: list[Creator]) -> bool:
    subject, said = _subject(creator.factory), words(name_of(product))
    noun = singular(subject[-1])
    is_acronym = f"{noun.upper()}Factory" in creator.factory.name
    # To many, and to every command line, a query is a kind of command.
    if noun in _FAMILIES.split() or (noun, *said[-1:]) == ("command", "query"):
        return True
    if not isinstance(product, Class):
        ours = [kind for other in siblings for kind in other.products if isinstance(kind, Class)]
        is_stray = is_client(creator.factory.module, product) and any(_is_a(kind, subject) for kind in ours)
        return not is_stray or is_acronym or noun in _CLIENT_SYNONYMS
    # An `EmbedderFactory` makes an `EmbeddingEncoder`. An `OCRFactory` builds a `PaddleOCRExtractor`, or `ocr.Paddle`.
    built = [kind for other in siblings for kind in _built_by(other) if isinstance(kind, Class)]
    is_technology = is_acronym and any(_is_a(kind, subject) or f".{noun}." in kind.module.name for kind in built)
    return is_technology or (noun.endswith("er") and f"{noun[:-2]}ing" in said)


def _built_by(creator: Creator) -> list[Type]:
    return [kind for value in creator.scope.returned() for kind in creator.scope.types(value)]


def _is_variant(creator: Creator, subject: list[str]) -> bool:
    """`PostgresFactory(RepositoryFactory)` builds a `PostgresRepository`: its name says which kind."""
    inherited = filter(None, map(_subject, filter(is_factory, lineage(creator.factory)[1:])))
    is_inherited = any(_is_a(kind, theirs) for theirs in inherited for kind in creator.products)
    return is_inherited and any(_is_a(kind, subject) for kind in _built_by(creator))


def _is_a(kind: Type, subject: list[str]) -> bool:
    if not isinstance(kind, Class):
        return _says(kind, subject)
    names = [*(base.name for base in lineage(kind)), *external_bases(kind)]
    if any(_says(name, subject) for name in names) or _plays_role(kind, singular(subject[-1])):
        return True
    return any(_says(port.name, subject) for port in ports_of(kind))


def _plays_role(kind: Class, noun: str) -> bool:
    """Classes are seldom named for these roles: `PlaceOrder` is a use case all the same."""
    if noun in ("adapter", "port"):
        return is_interface(kind) or kind.module.role == Role.INFRASTRUCTURE
    is_use_case = kind.module.role == Role.APPLICATION and is_service(kind) and not is_interface(kind)
    return noun in ("case", "usecase", "interactor", "service") and is_use_case


def _says(name: str, subject: list[str]) -> bool:
    said = words(name)
    spellings = [*said, *(first + second for first, second in pairwise(said))]
    nouns = {_in_full(subject[-1]), _in_full("".join(subject[-2:]))}
    initials = "".join(word[0] for word in said)
    short = [text for text in (subject[-1], "".join(subject[-2:])) if len(text) > 2]
    in_initials = any(text in initials for text in short) or "".join(word[0] for word in subject[-3:]) in spellings
    return not nouns.isdisjoint(map(_in_full, spellings)) or (in_initials and len(said) + len(subject) > 3)


def _in_full(word: str) -> str:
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
