"""The type of an expression, where the code makes it plain."""

import ast
from collections.abc import Iterator, Sequence
from functools import cached_property

from goalgate.source.architecture.roles import is_factory, is_interface
from goalgate.source.module import Module
from goalgate.source.semantics.hierarchy import attribute_types, methods, parameters
from goalgate.source.semantics.symbols import (
    Class,
    External,
    Function,
    Symbol,
    Type,
    Variable,
    class_nodes,
    resolve,
    types_in,
)
from goalgate.source.syntax.facts import Parameter
from goalgate.source.syntax.nodes import FunctionNode, assigned, definitions_in, dotted, parameters_of, statements, walk

_MAX_DEPTH = 6


class Scope:
    """The body of a module, class or function in the module being judged."""

    def __init__(
        self,
        module: Module,
        node: ast.Module | ast.ClassDef | FunctionNode,
        owner: Class | None = None,
        outer: "Scope | None" = None,
    ) -> None:
        self.module, self.node, self.owner, self.outer = module, node, owner, outer
        self._inferring: set[str] = set()

    @property
    def name(self) -> str:
        own = getattr(self.node, "name", self.module.name)
        return f"{self.owner.name}.{own}" if self.owner and isinstance(self.node, FunctionNode) else own

    def signature(self) -> list[tuple[ast.AST, str, ast.expr | None]]:
        """A function's parameters and its `return`, or a class's fields: each one's node, name and annotation."""
        if isinstance(self.node, FunctionNode):
            variadic = filter(None, (self.node.args.vararg, self.node.args.kwarg))
            taken = [*(parameter for parameter, _ in parameters_of(self.node)), *variadic]
            return [*((p, p.arg, p.annotation) for p in taken), (self.node, "return", self.node.returns)]
        body = statements(self.node.body) if isinstance(self.node, ast.ClassDef) else ()
        return [(field, dotted(field.target), field.annotation) for field in body if isinstance(field, ast.AnnAssign)]

    @cached_property
    def nodes(self) -> list[ast.AST]:
        """Everything in this scope, and nothing of the scopes inside it."""
        return walk(self.node, into_scopes=False)

    @cached_property
    def in_lambdas(self) -> list[ast.AST]:
        """What is in the bodies of this scope's lambdas, which have no Scope of their own."""
        return [inner for node in self.nodes if isinstance(node, ast.Lambda) for inner in walk(node.body)]

    @property
    def nodes_with_lambdas(self) -> list[ast.AST]:
        return [*self.nodes, *self.in_lambdas]

    @cached_property
    def annotations(self) -> dict[str, ast.expr | None]:
        found = (
            {p.arg: p.annotation for p, _ in parameters_of(self.node)} if isinstance(self.node, FunctionNode) else {}
        )
        declared = (s for s in statements(self.node.body) if isinstance(s, ast.AnnAssign))
        return found | {dotted(statement.target): statement.annotation for statement in declared}

    @cached_property
    def values(self) -> dict[str, list[ast.expr]]:
        """What each name is assigned here."""
        found: dict[str, list[ast.expr]] = {}
        for statement in statements(self.node.body):
            pairs = assigned(statement)
            pairs += [(item.optional_vars, item.context_expr) for item in getattr(statement, "items", ())]
            for target, value in pairs:
                found.setdefault(dotted(target), []).append(value)
        found.pop("", None)
        return found

    def binding(self, name: str) -> "Scope | None":
        """The nearest scope that assigns or declares a name."""
        scope: Scope | None = self
        while scope and name not in scope.values and name not in scope.annotations:
            scope = scope.outer
        return scope

    def symbol(self, node: ast.AST | None) -> Symbol:
        """What a name or attribute refers to, minding local names and `self`."""
        if isinstance(node, ast.Subscript):
            return self.symbol(node.value)
        name = dotted(node)
        if name == "cls":
            return self.owner
        binding = self.binding(name.partition(".")[0])
        if name and (binding is None or isinstance(binding.node, ast.Module)):
            found = resolve(self.module, name)
            if found is not None:
                return found
        if isinstance(node, ast.Attribute):
            holders = [*self.types(node.value, 2), *([self.symbol(node.value)] if name else [])]
            known = (methods(holder).get(node.attr) for holder in holders if isinstance(holder, Class))
            return next(filter(None, known), None)
        return None

    def external(self, node: ast.AST | None) -> str:
        """The dotted name of something from outside the project; else empty."""
        found = self.symbol(node) if dotted(node.value if isinstance(node, ast.Subscript) else node) else None
        return found if isinstance(found, External) else ""

    def types(self, node: ast.AST | None, depth: int = 0) -> list[Type]:
        if depth > _MAX_DEPTH:
            return []
        inner: Sequence[ast.AST | None] = []
        match node:
            case ast.Call(func=callee):
                return self._results(self.symbol(callee), depth) or self._registered(callee, depth)
            case ast.Name(id="self") if self.owner:
                return [self.owner]
            case ast.Name() | ast.Attribute():
                return self._types_of_name(node, depth)
            case ast.Await(value=value) | ast.NamedExpr(value=value) | ast.Subscript(value=value):
                inner = [value]
            case ast.ListComp(elt=item) | ast.SetComp(elt=item) | ast.DictComp(value=item):
                # A bare name there is the comprehension's own variable.
                inner = [item] if isinstance(item, ast.Call) else []
            case ast.IfExp(body=body, orelse=orelse):
                inner = [body, orelse]
            case ast.BoolOp(values=values) | ast.Dict(values=values) | ast.List(elts=values) | ast.Tuple(elts=values):
                inner = values
        return list(dict.fromkeys(found for part in inner for found in self.types(part, depth + 1)))

    def _results(self, callee: Symbol, depth: int) -> list[Type]:
        if isinstance(callee, Class | External):
            return [callee]
        if not isinstance(callee, Function):
            return []
        if callee.facts.returns[:1] in (("Self",), ("typing.Self",)):
            return types_in(callee.module, (callee.name.rpartition(".")[0],))
        if not callee.facts.returns and not callee.facts.decorators and (body := self._sibling(callee)):
            return list(dict.fromkeys(found for value in body.returned() for found in body.types(value, depth + 2)))
        return types_in(callee.module, callee.facts.returns)

    def _registered(self, node: ast.AST, depth: int) -> list[Type]:
        """The classes that a factory may pick from a dict of them, as in `REGISTRY[kind]` or `cls.kinds.get(kind)`."""
        if depth > _MAX_DEPTH or not (self.owner and is_factory(self.owner)):
            return []
        match node:
            case ast.Subscript(value=table) | ast.Call(func=ast.Attribute(value=table, attr="get")):
                scope, values = self._given(table)
                entries = [entry for value in values if isinstance(value, ast.Dict) for entry in value.values]
                return list(dict.fromkeys(found for found in map(scope.symbol, entries) if isinstance(found, Class)))
            case ast.Name():
                scope, values = self._given(node)
                picks = [value for value in values if not isinstance(value, ast.Name)] if scope is self else []
                return list(dict.fromkeys(found for pick in picks for found in self._registered(pick, depth + 1)))
        return []

    def _given(self, node: ast.AST) -> "tuple[Scope, list[ast.expr]]":
        """Where a name or an attribute of this class is assigned, and what; nothing if it is declared as a port."""
        holder, _, name = dotted(node).rpartition(".")
        scope = None if holder else self.binding(name)
        if self.owner and holder in ("self", "cls", self.owner.name):
            body = dict(definitions_in(self.module.tree.body)).get(self.owner.name)
            scope = Scope(self.module, body, self.owner, self.outer) if body else None
        if not scope or not name:
            return self, []
        declared = types_in(self.module, scope.annotations.get(name))
        is_port = any(isinstance(kind, Class) and is_interface(kind) for kind in declared)
        return scope, [] if is_port else scope.values.get(name, [])

    def _sibling(self, callee: Function) -> "Scope | None":
        """The body of another method of a factory, which is where its creating methods often leave the work."""
        if not (self.owner and is_factory(self.owner) and callee.module is self.module):
            return None
        is_own = callee.name.rpartition(".")[0] == self.owner.name
        node = dict(definitions_in(self.module.tree.body)).get(callee.name) if is_own else None
        return Scope(self.module, node, self.owner, self.outer) if node else None

    def _types_of_name(self, node: ast.Name | ast.Attribute, depth: int) -> list[Type]:
        name = dotted(node)
        if name and (binding := self.binding(name)):
            if binding.annotations.get(name):
                return types_in(self.module, binding.annotations[name])
            # `query = query.filter()` leads back to the name that is being worked out.
            if name in binding._inferring:
                return []
            binding._inferring.add(name)
            found = [kind for value in binding.values.get(name, ()) for kind in binding.types(value, depth + 1)]
            binding._inferring.remove(name)
            if found or isinstance(node, ast.Name):
                return list(dict.fromkeys(found))
        is_global = name and not self.binding(name.partition(".")[0])
        if is_global and isinstance(variable := resolve(self.module, name), Variable):
            return types_in(variable.module, variable.facts.type)
        if isinstance(node, ast.Attribute):
            holders = [holder for holder in self.types(node.value, depth + 1) if isinstance(holder, Class)]
            return [kind for holder in holders for kind in attribute_types(holder, node.attr)]
        return []

    def returned(self) -> list[ast.expr]:
        return [node.value for node in self.nodes if isinstance(node, ast.Return | ast.Yield) and node.value]

    def result_types(self) -> list[Type]:
        """What this function is declared to return or, without an annotation, plainly does."""
        if isinstance(self.node, FunctionNode) and self.node.returns:
            return types_in(self.module, self.node.returns)
        return list(dict.fromkeys(found for value in self.returned() for found in self.types(value)))


def scopes_of(module: Module) -> list[Scope]:
    """The module's own scope, then that of every class and function in it."""
    classes = {node: found for found, node in class_nodes(module)}
    found = [Scope(module, module.tree)]
    for scope in found:
        # A class body's names are not visible from its methods.
        outer = scope.outer if isinstance(scope.node, ast.ClassDef) else scope
        for statement in statements(scope.node.body):
            if isinstance(statement, ast.ClassDef):
                found.append(Scope(module, statement, classes.get(statement), outer))
            elif isinstance(statement, FunctionNode):
                found.append(Scope(module, statement, scope.owner, outer))
    return found


def bind_arguments(
    callee: Class | Function, positional: Sequence[ast.expr], keywords: Sequence[ast.keyword]
) -> Iterator[tuple[Parameter, list[Type], ast.expr]]:
    """Pair each argument of a call with the parameter that receives it, and that parameter's types."""
    taken = parameters(callee)
    for (parameter, types), argument in zip(taken, positional, strict=False):
        if isinstance(argument, ast.Starred) or parameter.keyword_only:
            break
        yield parameter, types, argument
    given = {keyword.arg: keyword.value for keyword in keywords}
    yield from ((parameter, types, given[parameter.name]) for parameter, types in taken if parameter.name in given)
