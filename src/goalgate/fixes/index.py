"""Finds where things are used across a project, in production code and tests alike."""

import ast
from collections.abc import Iterator
from functools import cache, cached_property

from goalgate.source.architecture.roles import implements
from goalgate.source.architecture.wiring.wiring_graph import Supply
from goalgate.source.module import Module
from goalgate.source.project import Project
from goalgate.source.semantics.hierarchy import lineage, methods
from goalgate.source.semantics.inference import Scope, scopes_of
from goalgate.source.semantics.symbols import Class, Function, Symbol, resolve
from goalgate.source.syntax.nodes import FunctionNode, TypeExpression, last_name, walk

# An expression, the scope that it is in, and whether it is certainly the thing that was asked for.
Found = tuple[Scope, ast.AST, bool]

_SINGLE = ("Optional", "Union", "|", "Annotated", "Final", "ClassVar", "Awaitable")


class Index:
    def __init__(self, project: Project) -> None:
        self.project = project
        self.scopes = cache(scopes_of)
        self._parents = cache(self._find_parents)

    @cached_property
    def supply(self) -> Supply:
        return Supply(self.project)

    def mentioning(self, word: str) -> list[Module]:
        modules = self.project.modules()
        if word.isascii():
            return [module for module in modules if word.encode() in module.source]
        return [module for module in modules if any(word in line for line in module.lines)]

    def _nodes(self, word: str) -> Iterator[tuple[Scope, ast.AST]]:
        scopes = (scope for module in self.mentioning(word) for scope in self.scopes(module))
        return ((scope, node) for scope in scopes for node in scope.nodes_with_lambdas)

    def _find_parents(self, module: Module) -> dict[ast.AST, ast.AST]:
        nodes = walk(self.scopes(module)[0].node)
        return {child: node for node in nodes for child in ast.iter_child_nodes(node)}

    def parent(self, scope: Scope, node: ast.AST) -> ast.AST:
        return self._parents(scope.module)[node]

    def scopes_around(self, owner: Class) -> list[Scope]:
        """The bodies and methods of a class, its bases and its subclasses."""
        modules = dict.fromkeys([*(base.module for base in lineage(owner)), *self.mentioning(owner.name)])
        return [s for module in modules for s in self.scopes(module) if s.owner and _are_kin(s.owner, owner)]

    def family(self, function: Scope) -> list[Scope]:
        """A method, with those that it overrides or that override it."""
        name, owner = getattr(function.node, "name", ""), function.owner
        scopes = [scope for module in self.mentioning(name) for scope in self.scopes(module)] if owner else []
        return [
            s for s in scopes if getattr(s.node, "name", "") == name and s.owner and owner and _are_kin(s.owner, owner)
        ]

    def names(self, scope: Scope, name: str) -> Iterator[Found]:
        for inner in self.scopes(scope.module):
            holder: Scope | None = inner
            while holder and holder is not scope and name not in holder.annotations and name not in holder.values:
                holder = holder.outer
            if holder is scope:
                yield from (
                    (inner, n, True) for n in inner.nodes_with_lambdas if isinstance(n, ast.Name) and _is_read(n, name)
                )
        if isinstance(scope.node, ast.Module):
            variable = resolve(scope.module, name)
            elsewhere = [
                (s, node) for s, node in self._nodes(name) if s.module is not scope.module and _is_read(node, name)
            ]
            yield from ((s, node, True) for s, node in elsewhere if s.symbol(node) == variable)

    def attributes(self, owner: Class, name: str) -> Iterator[Found]:
        for scope, node in self._nodes(name):
            if isinstance(node, ast.Attribute) and _is_read(node, name):
                holders = [kind for kind in scope.types(node.value) if isinstance(kind, Class)]
                if not holders or any(_are_kin(holder, owner) for holder in holders):
                    yield scope, node, bool(holders)

    def calls(self, function: Scope) -> Iterator[Found]:
        name, owner = getattr(function.node, "name", ""), function.owner
        if owner and name == "__call__":
            scopes = dict.fromkeys([*self.scopes_around(owner), *(scope for scope, _ in self._nodes(owner.name))])
            calls = [
                (scope, node) for scope in scopes for node in scope.nodes_with_lambdas if isinstance(node, ast.Call)
            ]
            yield from ((scope, call, True) for scope, call in calls if owner in scope.types(call.func))
        elif owner:
            for scope, node, is_sure in self.attributes(owner, name):
                if isinstance(call := self.parent(scope, node), ast.Call) and call.func is node:
                    yield scope, call, is_sure or scope.symbol(getattr(node, "value", None)) == owner
        else:
            target = resolve(function.module, name)
            yield from (
                (s, n, True) for s, n in self._nodes(name) if isinstance(n, ast.Call) and s.symbol(n.func) == target
            )

    def constructions(self, owner: Class) -> Iterator[tuple[Scope, ast.Call]]:
        return ((s, n) for s, n in self._nodes(owner.name) if isinstance(n, ast.Call) and s.symbol(n.func) == owner)

    def callee(self, scope: Scope, call: ast.Call) -> Symbol:
        if isinstance(call.func, ast.Attribute) and last_name(call.func.value) == "super" and scope.owner:
            inherited = (methods(base).get(call.func.attr) for base in lineage(scope.owner)[1:])
            return next(filter(None, inherited), None)
        return scope.symbol(call.func)

    def receiver(self, callee: Class | Function, parameter: str) -> Scope | None:
        """The scope that declares a parameter: a function, or the body of a data class."""
        declared = methods(callee).get("__init__") if isinstance(callee, Class) else callee
        homes: list[Class | Function] = (
            [declared] if declared else [*lineage(callee)] if isinstance(callee, Class) else []
        )
        scopes = (scope for home in homes for scope in self.scopes(home.module) if scope.name == home.name)
        return next((scope for scope in scopes if parameter in scope.annotations), None)

    def method(self, function: Function) -> list[FunctionNode]:
        scopes = self.scopes(function.module)
        return [scope.node for scope in scopes if scope.name == function.name and isinstance(scope.node, FunctionNode)]


def containers_in(annotation: TypeExpression) -> list[str]:
    """The generic types in an annotation that hold their arguments, rather than stand for them."""
    if len(annotation) < 2:
        return []
    name = annotation[0].rpartition(".")[2]
    return [name] * (name not in _SINGLE) + [found for inner in annotation[1:] for found in containers_in(inner)]


def _is_read(node: ast.AST, name: str) -> bool:
    return isinstance(node, ast.Name | ast.Attribute) and last_name(node) == name and isinstance(node.ctx, ast.Load)


def _are_kin(one: Class, other: Class) -> bool:
    return implements(one, other) or implements(other, one)
