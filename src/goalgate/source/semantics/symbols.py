"""Resolves names and types to what they really are, through imports, re-exports and aliases."""

import ast
import builtins
import typing
from collections.abc import Iterator
from functools import partial
from typing import Generic, TypeVar

from goalgate.source.module import Module
from goalgate.source.syntax.facts import ClassFacts, Definition, FunctionFacts, Import, VariableFacts
from goalgate.source.syntax.nodes import TypeExpression, definitions_in, dotted, type_expression

Facts = TypeVar("Facts")

_TRANSPARENT = ("typing", "typing_extensions", "builtins", "collections", "contextlib", "asyncio")
_OPAQUE = ("Callable", "Literal", "TypeGuard", "TypeIs")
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
_Hop = tuple[Module, str]


def resolve(module: Module, name: str | ast.AST | None) -> Symbol:
    """What a dotted name means in a module. None is "cannot tell", which no check takes for a fault."""
    first, _, rest = (name if isinstance(name, str) else dotted(name)).partition(".")
    if not first:
        return None
    found = lookup(module, first) if module.definition(first) or module.definition("*0") else Missing(module, first)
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
    for attribute in filter(None, attributes.split(".")):
        if isinstance(symbol, Module):
            symbol = lookup(symbol, attribute)
        elif isinstance(symbol, External):
            symbol = External(f"{symbol}.{attribute}")
        elif isinstance(symbol, Class) and attribute in symbol.facts.methods:
            symbol = Function(symbol.module, f"{symbol.name}.{attribute}", symbol.facts.methods[attribute])
        elif isinstance(symbol, Class):
            nested = symbol.module.definition(name := f"{symbol.name}.{attribute}")
            symbol = Class(symbol.module, name, nested) if isinstance(nested, ClassFacts) else None
        elif not isinstance(symbol, Missing):
            return None
    return symbol


def lookup(module: Module, name: str) -> Symbol:
    """A name in a module's namespace, followed to its definition."""
    tracker = module.project.tracker
    # A loop that memoises every hop keeps a long chain of re-exports linear, and off the call stack.
    trail: dict[str, set[str]] = {}
    step: Symbol | _Hop = (module, name)
    first = token = f"={module.path}:{name}"
    while isinstance(step, tuple):
        if token in tracker.values or token in trail:
            step = tracker.values.get(token)
            break
        step, reads = tracker.record(partial(_step, *step))
        trail[token] = reads
        if isinstance(step, tuple):
            reads.add(token := f"={step[0].path}:{step[1]}")
    for token, reads in trail.items():
        tracker.values[token], tracker.reads_of[token] = step, tuple(reads)
    tracker.reading.add(first)
    return step


def route(module: Module, name: str) -> list[Module]:
    """The modules through which a name is re-exported, from this one to the one that defines it."""
    hops: dict[_Hop, None] = {}
    step: Symbol | _Hop = (module, name)
    while isinstance(step, tuple) and step not in hops:
        hops[step] = None
        step = _step(*step)
    return list(dict.fromkeys([*(hop[0] for hop in hops), *([step] if isinstance(step, Module) else [])]))


def _step(module: Module, name: str) -> Symbol | _Hop:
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
    return located[0] if not located[1] else None if "." in located[1] else located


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
    is_open = False
    seen = [module]
    for current in seen:
        if current is not module and current.definition(name):
            return current, name
        is_open |= current.definition("__getattr__") is not None
        for star in _stars(current):
            source = _import_step(current, star)
            if not isinstance(source, Module):
                is_open = True
                if source == "typing" and hasattr(typing, name):
                    return External(f"typing.{name}")
            elif source not in seen:
                seen.append(source)
    if hasattr(builtins, name):
        return External(f"builtins.{name}")
    return None if is_open or name.startswith("__") else Missing(module, name)


def _stars(module: Module) -> Iterator[Import]:
    index = 0
    while isinstance(star := module.definition(f"*{index}"), Import):
        yield star._replace(name="")
        index += 1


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
        if head.facts.alias_of and not (depth and _mentions(head.facts.alias_of, head.name)):
            found = types_in(head.module, head.facts.alias_of, depth + 1)
    elif isinstance(head, External):
        last = head.rpartition(".")[2]
        if not head.startswith(_TRANSPARENT):
            found = [head]
        arguments = [] if last in _OPAQUE else arguments[:1] if last in _FIRST_ARGUMENT_ONLY else arguments
    return list(
        dict.fromkeys(found + [inner for argument in arguments for inner in types_in(module, argument, depth + 1)])
    )


def _mentions(expression: TypeExpression, name: str) -> bool:
    return bool(expression) and (expression[0] == name or any(_mentions(inner, name) for inner in expression[1:]))


def classes_in(module: Module, annotation: TypeExpression | ast.AST | None) -> list[Class]:
    return [found for found in types_in(module, annotation) if isinstance(found, Class)]


def classes_of(module: Module) -> list[Class]:
    return [Class(module, name, facts) for name, facts in module.definitions.items() if isinstance(facts, ClassFacts)]


def class_nodes(module: Module) -> list[tuple[Class, ast.ClassDef]]:
    """The classes of the module being judged, each with its syntax."""
    nodes = {name: node for name, node in definitions_in(module.tree.body) if isinstance(node, ast.ClassDef)}
    return [(found, nodes[found.name]) for found in classes_of(module) if found.name in nodes]
