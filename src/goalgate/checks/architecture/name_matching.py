"""Whether a type is what some words name."""

from collections.abc import Iterable
from itertools import pairwise

from goalgate.config.layers import Role
from goalgate.core.names import singular, words
from goalgate.source.architecture.roles import is_interface, is_service, ports_of
from goalgate.source.semantics.hierarchy import external_bases, lineage
from goalgate.source.semantics.symbols import Class, Type

PROVIDING_VERBS = ("create", "build", "make", "new", "get", "provide")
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


def any_matches(types: Iterable[Type], subject: list[str]) -> bool:
    return any(type_matches(kind, subject) for kind in types)


def type_matches(kind: Type, subject: list[str]) -> bool:
    """Whether a type is what the subject names: by its own name, a base's or a port's, or by its role."""
    if not isinstance(kind, Class):
        return name_matches(kind, subject)
    names = [*(base.name for base in lineage(kind)), *external_bases(kind)]
    if any(name_matches(name, subject) for name in names) or _plays_role(kind, singular(subject[-1])):
        return True
    return any(name_matches(port.name, subject) for port in ports_of(kind))


def _plays_role(kind: Class, noun: str) -> bool:
    """Classes are seldom named for these roles: `PlaceOrder` is a use case all the same."""
    if noun in ("adapter", "port"):
        return is_interface(kind) or kind.module.role == Role.INFRASTRUCTURE
    if noun in ("case", "usecase", "interactor", "service"):
        return kind.module.role == Role.APPLICATION and is_service(kind) and not is_interface(kind)
    return False


def name_matches(name: str, subject: list[str]) -> bool:
    name_words = words(name)
    # Either side may write as two words what the other writes as one: `UseCase` and `Usecase`.
    terms = [*name_words, *(first + second for first, second in pairwise(name_words))]
    nouns = [subject[-1], "".join(subject[-2:])]
    if not set(map(_normalised, nouns)).isdisjoint(map(_normalised, terms)):
        return True
    # A `HealthCheckFactory` makes a `HealthChecker`.
    if any(_normalised(subject[-1]) + ending in terms for ending in ("er", "or")):
        return True
    # With few words, initials would match by chance.
    if len(name_words) + len(subject) <= 3:
        return False
    # `UowFactory` makes a `UnitOfWork`, and `UnitOfWorkFactory` a `Uow`.
    noun_is_initials = any(len(noun) > 2 and noun in _initials(name_words) for noun in nouns)
    return noun_is_initials or _initials(subject[-3:]) in terms


def in_full(word: str) -> str:
    return _ABBREVIATIONS.get(word, word)


def _initials(phrase: Iterable[str]) -> str:
    return "".join(word[0] for word in phrase)


def _normalised(word: str) -> str:
    # Without a final e, `statuses` meets `status` and `houses` still meets `house`.
    return _ABBREVIATIONS.get(singular(word), singular(word)).removesuffix("e")
