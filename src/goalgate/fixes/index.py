"""Finds where things are used across a project, in production code and tests alike."""

import ast
from collections.abc import Iterable, Iterator, Sequence
from functools import cache, cached_property
from typing import NamedTuple

from goalgate.source.architecture.roles import implements
from goalgate.source.architecture.wiring.wiring_graph import WiringGraph
from goalgate.source.module import Module
from goalgate.source.project import Project
from goalgate.source.semantics.hierarchy import lineage, methods
from goalgate.source.semantics.inference import Scope, scopes_of
from goalgate.source.semantics.symbols import Class, Function, Symbol, resolve
from goalgate.source.syntax.nodes import FunctionNode, last_name, walk


class Found(NamedTuple):
    scope: Scope
    node: ast.AST
    # False where the name matches, but the type of the object before it is unknown.
    is_certain: bool = True


class Index:
    def __init__(self, project: Project) -> None:
        self.project = project
        self.scopes = cache(scopes_of)
        self._parents = cache(self._find_parents)

    @cached_property
    def wiring(self) -> WiringGraph:
        return WiringGraph(self.project)

    def mentioning(self, word: str) -> list[Module]:
        modules = self.project.modules()
        if word.isascii():
            return [module for module in modules if word.encode() in module.source]
        return [module for module in modules if any(word in line for line in module.lines)]

    def parent(self, scope: Scope, node: ast.AST) -> ast.AST:
        return self._parents(scope.module)[node]

    def scopes_in_hierarchy(self, owner: Class) -> list[Scope]:
        """The bodies and methods of a class, its bases and its subclasses."""
        modules = [base.module for base in lineage(owner)] + self.mentioning(owner.name)
        return [scope for scope in self._scopes_of_all(modules) if _are_related(scope.owner, owner)]

    def overrides(self, method: Scope) -> list[Scope]:
        """A method, with those that it overrides or that override it."""
        if not method.owner:
            return []
        name = _name_of(method)
        scopes = self._scopes_of_all(self.mentioning(name))
        return [scope for scope in scopes if _name_of(scope) == name and _are_related(scope.owner, method.owner)]

    def variable_reads(self, scope: Scope, name: str) -> Iterator[Found]:
        for inner in self.scopes(scope.module):
            if not _sees_variable(inner, scope, name):
                continue
            for node in inner.nodes_with_lambdas:
                if isinstance(node, ast.Name) and _is_read(node, name):
                    yield Found(inner, node)
        if isinstance(scope.node, ast.Module):
            yield from self._reads_in_other_modules(scope.module, name)

    def attribute_reads(self, owner: Class, name: str) -> Iterator[Found]:
        for scope, node in self._nodes_of_files_with(name):
            if not (isinstance(node, ast.Attribute) and _is_read(node, name)):
                continue
            classes = [inferred for inferred in scope.types(node.value) if isinstance(inferred, Class)]
            if not classes:
                yield Found(scope, node, is_certain=False)
            elif any(_are_related(inferred, owner) for inferred in classes):
                yield Found(scope, node)

    def calls(self, function: Scope) -> Iterator[Found]:
        name, owner = _name_of(function), function.owner
        if not owner:
            return (Found(scope, call) for scope, call in self._calls_of(resolve(function.module, name), name))
        if name == "__call__":
            return self._calls_of_instances(owner)
        return self._method_calls(owner, name)

    def constructions(self, owner: Class) -> list[ast.Call]:
        return [call for _, call in self._calls_of(owner, owner.name)]

    def callee(self, scope: Scope, call: ast.Call) -> Symbol:
        if isinstance(call.func, ast.Attribute) and last_name(call.func.value) == "super" and scope.owner:
            for base in lineage(scope.owner)[1:]:
                if inherited := methods(base).get(call.func.attr):
                    return inherited
            return None
        return scope.symbol(call.func)

    def scope_declaring(self, callee: Class | Function, parameter: str) -> Scope | None:
        """The scope that annotates a parameter: a function, or the body of a data class."""
        candidates: Sequence[Class | Function]
        if isinstance(callee, Function):
            candidates = [callee]
        elif initialiser := methods(callee).get("__init__"):
            candidates = [initialiser]
        else:
            candidates = lineage(callee)
        for candidate in candidates:
            for scope in self.scopes(candidate.module):
                if scope.name == candidate.name and parameter in scope.annotations:
                    return scope
        return None

    def definitions_of(self, function: Function) -> list[FunctionNode]:
        """There are several for overloads, and for a property with a setter."""
        scopes = self.scopes(function.module)
        return [scope.node for scope in scopes if scope.name == function.name and isinstance(scope.node, FunctionNode)]

    def _find_parents(self, module: Module) -> dict[ast.AST, ast.AST]:
        nodes = walk(self.scopes(module)[0].node)
        return {child: node for node in nodes for child in ast.iter_child_nodes(node)}

    def _scopes_of_all(self, modules: Iterable[Module]) -> Iterator[Scope]:
        for module in dict.fromkeys(modules):
            yield from self.scopes(module)

    def _nodes_of_files_with(self, word: str) -> Iterator[tuple[Scope, ast.AST]]:
        for scope in self._scopes_of_all(self.mentioning(word)):
            for node in scope.nodes_with_lambdas:
                yield scope, node

    def _reads_in_other_modules(self, module: Module, name: str) -> Iterator[Found]:
        variable = resolve(module, name)
        for scope, node in self._nodes_of_files_with(name):
            if scope.module is not module and _is_read(node, name) and scope.symbol(node) == variable:
                yield Found(scope, node)

    def _calls_of(self, callee: Symbol, name: str) -> Iterator[tuple[Scope, ast.Call]]:
        for scope, node in self._nodes_of_files_with(name):
            if isinstance(node, ast.Call) and scope.symbol(node.func) == callee:
                yield scope, node

    def _calls_of_instances(self, owner: Class) -> Iterator[Found]:
        scopes = [*self.scopes_in_hierarchy(owner), *self._scopes_of_all(self.mentioning(owner.name))]
        for scope in dict.fromkeys(scopes):
            for node in scope.nodes_with_lambdas:
                if isinstance(node, ast.Call) and owner in scope.types(node.func):
                    yield Found(scope, node)

    def _method_calls(self, owner: Class, name: str) -> Iterator[Found]:
        for scope, node, is_certain in self.attribute_reads(owner, name):
            call = self.parent(scope, node)
            if isinstance(call, ast.Call) and call.func is node:
                is_called_on_class = scope.symbol(getattr(node, "value", None)) == owner
                yield Found(scope, call, is_certain or is_called_on_class)


def _name_of(scope: Scope) -> str:
    return getattr(scope.node, "name", "")


def _sees_variable(inner: Scope, declaring: Scope, name: str) -> bool:
    """Whether the name means, in `inner`, the variable of `declaring`."""
    scope: Scope | None = inner
    while scope and scope is not declaring:
        if name in scope.annotations or name in scope.values:
            return False
        scope = scope.outer
    return scope is declaring


def _is_read(node: ast.AST, name: str) -> bool:
    return isinstance(node, ast.Name | ast.Attribute) and last_name(node) == name and isinstance(node.ctx, ast.Load)


def _are_related(one: Class | None, other: Class) -> bool:
    return one is not None and (implements(one, other) or implements(other, one))
