"""Resolves names and types to what they really are, through imports, re-exports and aliases."""

import ast
import builtins
import typing
from collections.abc import Iterator
from functools import partial
from itertools import count
from typing import Generic, TypeVar

from goalgate.source.module import Module
from goalgate.source.syntax.facts import ClassFacts, Definition, FunctionFacts, Import, VariableFacts
from goalgate.source.syntax.nodes import TypeExpression, definitions_in, dotted, type_expression

Facts = TypeVar("Facts")

# A type from these packages, such as `Optional` or `list`, counts only for the types that it holds.
_WRAPPER_PACKAGES = ("typing", "typing_extensions", "builtins", "collections", "contextlib", "asyncio")
# A value of these types holds none of their arguments; of the next, only the first.
_NO_ARGUMENTS = ("Callable", "Literal", "TypeGuard", "TypeIs")
_FIRST_ARGUMENT_ONLY = ("Annotated", "Generator", "AsyncGenerator")
_MAX_ALIAS_DEPTH = 30


class Defined(Generic[Facts]):
    """Something that the project defines."""

    def __init__(self, module: Module, name: str, facts: Facts) -> None:
        self.module, self.name, self.facts = module, name, facts
        self.key = f"{module.path}:{name}"

    @property
    def qualified(self) -> str:
        return f"{self.module.name}.{self.name}"

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Defined) and self.key == other.key

    def __hash__(self) -> int:
        return hash(self.key)

    def __repr__(self) -> str:
        return self.qualified


class Class(Defined[ClassFacts]):
    pass


class Function(Defined[FunctionFacts]):
    pass


class Variable(Defined[VariableFacts]):
    pass


class External(str):
    """The dotted name of something from outside the project."""


class Missing:
    """A name that a module of the project certainly lacks."""

    def __init__(self, module: Module, name: str) -> None:
        self.module, self.name = module, name


Symbol = Class | Function | Variable | Module | External | Missing | None
Type = Class | External
# A module, and the name to look up next in it.
_Hop = tuple[Module, str]


def resolve(module: Module, name: str | ast.AST | None) -> Symbol:
    """What a dotted name means in a module. None is "cannot tell", which no check takes for a fault."""
    if not isinstance(name, str):
        name = dotted(name)
    first, _, rest = name.partition(".")
    if not first:
        return None
    # `*0` is the module's first star import, which may bring in any name.
    may_be_bound = module.definition(first) or module.definition("*0")
    found = lookup(module, first) if may_be_bound else Missing(module, first)
    if isinstance(found, Missing) and found.module is module:
        found = External(f"builtins.{first}") if hasattr(builtins, first) else None
    return descend(found, rest)


def resolve_qualified(importer: Module, name: str) -> Symbol:
    """What an absolute name such as a patch target means."""
    located = importer.project.locate(name, importer)
    return descend(*located) if located else External(name)


def resolve_import(module: Module, known: Import) -> Symbol:
    step = _import_step(module, known)
    return lookup(*step) if isinstance(step, tuple) else step


def descend(symbol: Symbol, attributes: str) -> Symbol:
    """What the dotted attributes of a symbol mean."""
    for attribute in filter(None, attributes.split(".")):
        if isinstance(symbol, Module):
            symbol = lookup(symbol, attribute)
        elif isinstance(symbol, External):
            symbol = External(f"{symbol}.{attribute}")
        elif isinstance(symbol, Class) and attribute in symbol.facts.methods:
            symbol = Function(symbol.module, f"{symbol.name}.{attribute}", symbol.facts.methods[attribute])
        elif isinstance(symbol, Class):
            name = f"{symbol.name}.{attribute}"
            nested = symbol.module.definition(name)
            symbol = Class(symbol.module, name, nested) if isinstance(nested, ClassFacts) else None
        elif not isinstance(symbol, Missing):
            return None
    return symbol


def lookup(module: Module, name: str) -> Symbol:
    """A name in a module's namespace, followed to its definition."""
    tracker = module.project.tracker
    # A loop that memoises every hop keeps a long chain of re-exports linear, and off the call stack.
    visited: dict[str, set[str]] = {}
    step: Symbol | _Hop = (module, name)
    first_query = query = f"={module.path}:{name}"
    while isinstance(step, tuple):
        # A query that comes round again is a cycle of re-exports, which resolves to None.
        if query in tracker.values or query in visited:
            step = tracker.values.get(query)
            break
        step, reads = tracker.record(partial(_step, *step))
        visited[query] = reads
        if isinstance(step, tuple):
            next_module, next_name = step
            query = f"={next_module.path}:{next_name}"
            reads.add(query)
    for query, reads in visited.items():
        tracker.values[query] = step
        tracker.reads_of[query] = tuple(reads)
    tracker.reading.add(first_query)
    return step


def route(module: Module, name: str) -> list[Module]:
    """The modules through which a name is re-exported, from this one to the one that defines it."""
    hops: dict[_Hop, None] = {}
    step: Symbol | _Hop = (module, name)
    while isinstance(step, tuple) and step not in hops:
        hops[step] = None
        step = _step(*step)
    modules = [visited for visited, _ in hops]
    if isinstance(step, Module):
        modules.append(step)
    return list(dict.fromkeys(modules))


def _step(module: Module, name: str) -> Symbol | _Hop:
    """What a name means in a module, or where to look for it next."""
    found = module.definition(name)
    if isinstance(found, Import):
        return _import_step(module, found)
    if isinstance(found, ClassFacts):
        return Class(module, name, found)
    if isinstance(found, FunctionFacts):
        return Function(module, name, found)
    if isinstance(found, VariableFacts):
        return _alias_step(module, found) or Variable(module, name, found)
    if module.is_package and (submodule := module.project.at(f"{module.stem}/{name}")):
        return submodule
    return _star_step(module, name)


def _alias_step(module: Module, variable: VariableFacts) -> Symbol | _Hop:
    """`Client = adapters.Client` is a re-export too."""
    if len(variable.alias_of) != 1:
        return None
    first, _, rest = variable.alias_of[0].partition(".")
    owner: Definition | None = module.definition(first)
    if not rest:
        return (module, first) if owner else None
    if not isinstance(owner, Import):
        return None
    name = ".".join(filter(None, (owner.module, owner.name, rest)))
    located = module.project.locate(name, module, owner.level)
    if located is None:
        return None if owner.level else External(name)
    source, attributes = located
    if not attributes:
        return source
    return None if "." in attributes else (source, attributes)


def _import_step(module: Module, known: Import) -> Symbol | _Hop:
    located = module.project.locate(known.module, module, known.level)
    if located is None:
        return None if known.level else External(".".join(filter(None, (known.module, known.name))))
    source, rest = located
    if rest:
        return Missing(source, rest.partition(".")[0])
    if not known.name or known.name == "*":
        return source
    if source is module and module.is_package:
        return module.project.at(f"{module.stem}/{known.name}") or Missing(module, known.name)
    return source, known.name


def _star_step(module: Module, name: str) -> Symbol | _Hop:
    """Look for a name in the modules that this one imports with a star, however indirectly."""
    may_have_any_name = False
    seen = [module]
    for current in seen:
        if current is not module and current.definition(name):
            return current, name
        if current.definition("__getattr__") is not None:
            may_have_any_name = True
        for star in _stars(current):
            source = _import_step(current, star)
            if not isinstance(source, Module):
                may_have_any_name = True
                if source == "typing" and hasattr(typing, name):
                    return External(f"typing.{name}")
            elif source not in seen:
                seen.append(source)
    if hasattr(builtins, name):
        return External(f"builtins.{name}")
    return None if may_have_any_name or name.startswith("__") else Missing(module, name)


def _stars(module: Module) -> Iterator[Import]:
    for index in count():
        star = module.definition(f"*{index}")
        if not isinstance(star, Import):
            return
        yield star._replace(name="")


def types_in(module: Module, annotation: TypeExpression | ast.AST | None, depth: int = 0) -> list[Type]:
    """The types that a value so annotated is or holds, through aliases, unions, wrappers and collections."""
    expression = annotation if isinstance(annotation, tuple) else type_expression(annotation)
    if not expression or depth > _MAX_ALIAS_DEPTH:
        return []
    name, *arguments = expression
    head = resolve(module, name) if name != "|" else External("typing.Union")
    if isinstance(head, Class):
        return [head]
    found: list[Type] = []
    if isinstance(head, Variable):
        found += _types_of_alias(head, depth)
    elif isinstance(head, External):
        if not head.startswith(_WRAPPER_PACKAGES):
            found.append(head)
        arguments = _held_arguments(head, arguments)
    for argument in arguments:
        found += types_in(module, argument, depth + 1)
    return list(dict.fromkeys(found))


def _types_of_alias(alias: Variable, depth: int) -> list[Type]:
    target = alias.facts.alias_of
    # A recursive alias is expanded only at the top of an annotation.
    if not target or (depth > 0 and _mentions(target, alias.name)):
        return []
    return types_in(alias.module, target, depth + 1)


def _held_arguments(generic: External, arguments: list[TypeExpression]) -> list[TypeExpression]:
    """The arguments of a generic type that a value of that type holds."""
    name = generic.rpartition(".")[2]
    if name in _NO_ARGUMENTS:
        return []
    if name in _FIRST_ARGUMENT_ONLY:
        return arguments[:1]
    return arguments


def _mentions(expression: TypeExpression, name: str) -> bool:
    if not expression:
        return False
    head, *arguments = expression
    return head == name or any(_mentions(argument, name) for argument in arguments)


def classes_in(module: Module, annotation: TypeExpression | ast.AST | None) -> list[Class]:
    return [found for found in types_in(module, annotation) if isinstance(found, Class)]


def classes_of(module: Module) -> list[Class]:
    return [Class(module, name, facts) for name, facts in module.definitions.items() if isinstance(facts, ClassFacts)]


def class_nodes(module: Module) -> list[tuple[Class, ast.ClassDef]]:
    """The classes of the module being judged, each with its syntax."""
    nodes = {name: node for name, node in definitions_in(module.tree.body) if isinstance(node, ast.ClassDef)}
    return [(found, nodes[found.name]) for found in classes_of(module) if found.name in nodes]
