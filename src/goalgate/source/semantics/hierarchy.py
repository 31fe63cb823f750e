"""What a class inherits, and what calling it takes."""

from collections.abc import Callable
from functools import wraps
from typing import TypeVar

from goalgate.source.semantics.symbols import Class, External, Function, Symbol, Type, Variable, resolve, types_in
from goalgate.source.syntax.facts import Parameter

Value = TypeVar("Value")

# Bases that add no members of their own.
_BARE_BASES = ("ABC", "Protocol", "Generic", "object")
UNKNOWN_BASE = External("?")


def per_class(query: Callable[[Class], Value]) -> Callable[[Class], Value]:
    """Memoise a question about a class, keeping track of what the answer was read from."""

    @wraps(query)
    def memoised(subject: Class) -> Value:
        def compute() -> Value:
            subject.module.definition(subject.name)
            return query(subject)

        return subject.module.project.tracker.memoised(f"@{query.__name__} {subject.key}", compute)

    return memoised


@per_class
def bases(subject: Class) -> list[Type]:
    found: list[Type] = []
    for base in subject.facts.bases:
        symbol: Symbol = (
            External("abc.ABC") if base == ("abc.ABC",) else resolve(subject.module, base[0] if base else "")
        )
        if isinstance(symbol, Variable):
            # `Base = declarative_base()`, or an alias of a generic class.
            symbol = next(iter(types_in(symbol.module, symbol.facts.alias_of or symbol.facts.type)), None)
        found.append(symbol if isinstance(symbol, Class | External) else UNKNOWN_BASE)
    return found


@per_class
def lineage(subject: Class) -> list[Class]:
    """The class and its ancestors in the project, each before its own bases."""
    finished: list[Class] = []
    seen = {subject}
    waiting = [(subject, bases(subject)[:])]
    while waiting:
        current, remaining = waiting[-1]
        if not remaining:
            finished.append(current)
            waiting.pop()
        elif isinstance(base := remaining.pop(), Class) and base not in seen:
            seen.add(base)
            waiting.append((base, bases(base)[:]))
    return finished[::-1]


def external_bases(subject: Class) -> list[External]:
    """The ancestors from outside the project that may bring members with them."""
    outside = [base for ancestor in lineage(subject) for base in bases(ancestor) if isinstance(base, External)]
    return [base for base in outside if base.rpartition(".")[2] not in _BARE_BASES]


def extends(subject: Class, *names: str) -> bool:
    """Whether the class directly extends an outside class with one of these final names."""
    return any(isinstance(base, External) and base.rpartition(".")[2] in names for base in bases(subject))


@per_class
def methods(subject: Class) -> dict[str, Function]:
    found: dict[str, Function] = {}
    for ancestor in lineage(subject):
        for name, facts in ancestor.facts.methods.items():
            found.setdefault(name, Function(ancestor.module, f"{ancestor.name}.{name}", facts))
    return found


def members(subject: Class) -> set[str]:
    return {name for ancestor in lineage(subject) for name in (*ancestor.facts.methods, *ancestor.facts.attributes)}


def may_have_member(subject: Class, name: str) -> bool:
    """False only where the class certainly lacks the member."""
    known = members(subject)
    return name in known or "__getattr__" in known or name.startswith("__") or bool(external_bases(subject))


def attribute_types(subject: Class, name: str) -> list[Type]:
    for ancestor in lineage(subject):
        if name in ancestor.facts.attributes:
            return types_in(ancestor.module, ancestor.facts.attributes[name])
        if (method := ancestor.facts.methods.get(name)) and any(d.endswith("property") for d in method.decorators):
            return types_in(ancestor.module, method.returns)
    return []


def parameters(callee: Class | Function) -> list[tuple[Parameter, list[Type]]]:
    """What a call takes, each with its types. A class without `__init__` takes its fields, as a data class does."""
    if isinstance(callee, Function):
        return [(parameter, types_in(callee.module, parameter.annotation)) for parameter in callee.facts.parameters]
    if initialiser := methods(callee).get("__init__"):
        return parameters(initialiser)
    fields = {
        field.name: (field, types_in(ancestor.module, field.annotation))
        for ancestor in reversed(lineage(callee))
        for field in ancestor.facts.fields
    }
    return list(fields.values())
