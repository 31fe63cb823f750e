"""What a class inherits, and what calling it takes."""

from collections.abc import Callable
from functools import wraps
from typing import TypeVar

from goalgate.source.module import Module
from goalgate.source.semantics.symbols import Class, External, Function, Type, Variable, resolve, types_in
from goalgate.source.syntax.facts import Parameter
from goalgate.source.syntax.nodes import TypeExpression

Value = TypeVar("Value")

# Bases that add no members of their own.
_BARE_BASES = ("ABC", "Protocol", "Generic", "object")
UNKNOWN_BASE = External("?")


def per_class(query: Callable[[Class], Value]) -> Callable[[Class], Value]:
    """Memoise a question about a class, keeping track of what the answer was read from."""

    @wraps(query)
    def memoised(subject: Class) -> Value:
        def compute() -> Value:
            # Read for the tracker's sake: an edit to the class must make the answer stale.
            subject.module.definition(subject.name)
            return query(subject)

        return subject.module.project.tracker.memoised(f"@{query.__name__} {subject.key}", compute)

    return memoised


@per_class
def bases(subject: Class) -> list[Type]:
    return [_resolve_base(subject.module, base) for base in subject.facts.bases]


def _resolve_base(module: Module, base: TypeExpression) -> Type:
    if not base:
        return UNKNOWN_BASE
    # This may stand for `metaclass=ABCMeta`, in a module that never imports `abc` by that name.
    if base == ("abc.ABC",):
        return External("abc.ABC")
    symbol = resolve(module, base[0])
    if isinstance(symbol, Variable):
        # `Base = declarative_base()`, or an alias of a generic class.
        types = types_in(symbol.module, symbol.facts.alias_of or symbol.facts.type)
        return types[0] if types else UNKNOWN_BASE
    return symbol if isinstance(symbol, Class | External) else UNKNOWN_BASE


@per_class
def lineage(subject: Class) -> list[Class]:
    """The class and its ancestors in the project, each before its own bases."""
    finished: list[Class] = []
    seen = {subject}
    waiting = [(subject, bases(subject).copy())]
    while waiting:
        current, remaining = waiting[-1]
        if not remaining:
            finished.append(current)
            waiting.pop()
            continue
        base = remaining.pop()
        if isinstance(base, Class) and base not in seen:
            seen.add(base)
            waiting.append((base, bases(base).copy()))
    return finished[::-1]


def external_bases(subject: Class) -> list[External]:
    """The ancestors from outside the project that may bring members with them."""
    found = []
    for ancestor in lineage(subject):
        for base in bases(ancestor):
            if isinstance(base, External) and base.rpartition(".")[2] not in _BARE_BASES:
                found.append(base)
    return found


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
    found: set[str] = set()
    for ancestor in lineage(subject):
        found.update(ancestor.facts.methods, ancestor.facts.attributes)
    return found


def may_have_member(subject: Class, name: str) -> bool:
    """False only where the class certainly lacks the member."""
    known = members(subject)
    return name in known or "__getattr__" in known or name.startswith("__") or bool(external_bases(subject))


def attribute_types(subject: Class, name: str) -> list[Type]:
    for ancestor in lineage(subject):
        if name in ancestor.facts.attributes:
            return types_in(ancestor.module, ancestor.facts.attributes[name])
        method = ancestor.facts.methods.get(name)
        if method and any(decorator.endswith("property") for decorator in method.decorators):
            return types_in(ancestor.module, method.returns)
    return []


def parameters(callee: Class | Function) -> list[tuple[Parameter, list[Type]]]:
    """What a call takes, each with its types. A class without `__init__` takes its fields, as a data class does."""
    if isinstance(callee, Function):
        return [(parameter, types_in(callee.module, parameter.annotation)) for parameter in callee.facts.parameters]
    if initialiser := methods(callee).get("__init__"):
        return parameters(initialiser)
    fields = {}
    for ancestor in reversed(lineage(callee)):
        for field in ancestor.facts.fields:
            fields[field.name] = field, types_in(ancestor.module, field.annotation)
    return list(fields.values())
