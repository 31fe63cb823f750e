"""Small questions about a class, a name or a written type, whose answers do not depend on layers."""

from goalgate.core.names import words
from goalgate.source.semantics.hierarchy import extends, lineage, methods
from goalgate.source.semantics.symbols import Class, Function
from goalgate.source.syntax.nodes import TypeExpression

_PUBLIC_DUNDERS = ("__call__", "__enter__", "__aenter__")


def is_protocol(subject: Class) -> bool:
    return extends(subject, "Protocol")


def ancestors(subject: Class) -> list[Class]:
    """Those in the project, without the class itself."""
    return lineage(subject)[1:]


def has_behaviour(subject: Class) -> bool:
    """Whether a class has a public method that is not a property."""
    for name, method in methods(subject).items():
        is_public = not name.startswith("_") or name in _PUBLIC_DUNDERS
        if is_public and not is_property(method):
            return True
    return False


def is_property(method: Function) -> bool:
    return any(decorator.endswith("property") for decorator in method.facts.decorators)


def head_of(written: TypeExpression) -> str:
    """The name that a type starts with, such as `list` of `list[Order]`; empty where none is written."""
    return written[0] if written else ""


def last_word(name: str) -> str:
    """Of an identifier, in lower case; empty if it has none."""
    parts = words(name)
    return parts[-1] if parts else ""
