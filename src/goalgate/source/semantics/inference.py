"""The type of an expression, where the code makes it plain."""

import ast
from collections.abc import Iterable, Iterator, Sequence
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
    descend,
    resolve,
    resolve_import,
    types_in,
)
from goalgate.source.syntax.facts import Import, Parameter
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
            named = [parameter for parameter, _ in parameters_of(self.node)]
            variadic = [parameter for parameter in (self.node.args.vararg, self.node.args.kwarg) if parameter]
            entries = [(parameter, parameter.arg, parameter.annotation) for parameter in named + variadic]
            return [*entries, (self.node, "return", self.node.returns)]
        if isinstance(self.node, ast.ClassDef):
            fields = [statement for statement in statements(self.node.body) if isinstance(statement, ast.AnnAssign)]
            return [(field, dotted(field.target), field.annotation) for field in fields]
        return []

    @cached_property
    def nodes(self) -> list[ast.AST]:
        """Everything in this scope, and nothing of the scopes inside it."""
        return walk(self.node, into_scopes=False)

    @cached_property
    def in_lambdas(self) -> list[ast.AST]:
        """What is in the bodies of this scope's lambdas, which have no Scope of their own."""
        found = []
        for node in self.nodes:
            if isinstance(node, ast.Lambda):
                found += walk(node.body)
        return found

    @property
    def nodes_with_lambdas(self) -> list[ast.AST]:
        return [*self.nodes, *self.in_lambdas]

    @cached_property
    def annotations(self) -> dict[str, ast.expr | None]:
        """The annotation of each parameter, and of each name that is declared here."""
        found = {}
        if isinstance(self.node, FunctionNode):
            for parameter, _ in parameters_of(self.node):
                found[parameter.arg] = parameter.annotation
        for statement in statements(self.node.body):
            if isinstance(statement, ast.AnnAssign):
                found[dotted(statement.target)] = statement.annotation
        return found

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

    @cached_property
    def _own_imports(self) -> dict[str, Import]:
        """What a function imports under a name that may mean something else in the rest of its module."""
        if not isinstance(self.node, FunctionNode):
            return {}
        lines = range(self.node.lineno, (self.node.end_lineno or 0) + 1)
        inside = [each for each in self.module.imports if "local" in each.context and each.position[0] in lines]
        return {each.alias or each.name: each for each in inside if each.alias or each.name}

    def symbol(self, node: ast.AST | None) -> Symbol:
        """What a name or attribute refers to, minding local names and `self`."""
        if isinstance(node, ast.Subscript):
            return self.symbol(node.value)
        name = dotted(node)
        if name == "cls":
            return self.owner
        first, _, attributes = name.partition(".")
        if imported := self._own_imports.get(first):
            return descend(resolve_import(self.module, imported), attributes)
        binding = self.binding(first)
        if name and (binding is None or isinstance(binding.node, ast.Module)):
            found = resolve(self.module, name)
            if found is not None:
                return found
        if isinstance(node, ast.Attribute):
            return self._method(node)
        return None

    def _method(self, node: ast.Attribute) -> Function | None:
        """The method that `value.name` refers to, where the value is an instance of a class or the class itself."""
        receivers: list[Symbol] = list(self.types(node.value, depth=2))
        if dotted(node):
            receivers.append(self.symbol(node.value))
        for receiver in receivers:
            if isinstance(receiver, Class) and (method := methods(receiver).get(node.attr)):
                return method
        return None

    def external(self, node: ast.AST | None) -> str:
        """The dotted name of something from outside the project; else empty."""
        name = dotted(node.value if isinstance(node, ast.Subscript) else node)
        if not name:
            return ""
        found = self.symbol(node)
        return found if isinstance(found, External) else ""

    def types(self, node: ast.AST | None, depth: int = 0) -> list[Type]:
        """The types that an expression's value may be or hold."""
        if depth > _MAX_DEPTH:
            return []
        parts: Sequence[ast.AST | None]
        match node:
            case ast.Call(func=callee):
                return self._types_of_call(self.symbol(callee), depth) or self._registered_classes(callee, depth)
            case ast.Name(id="self") if self.owner:
                return [self.owner]
            case ast.Name() | ast.Attribute():
                return self._types_of_name(node, depth)
            case ast.Await(value=value) | ast.NamedExpr(value=value) | ast.Subscript(value=value):
                parts = [value]
            case ast.ListComp(elt=item) | ast.SetComp(elt=item) | ast.DictComp(value=item):
                # A bare name there is the comprehension's own variable.
                parts = [item] if isinstance(item, ast.Call) else []
            case ast.IfExp(body=body, orelse=orelse):
                parts = [body, orelse]
            case ast.BoolOp(values=values) | ast.Dict(values=values) | ast.List(elts=values) | ast.Tuple(elts=values):
                parts = values
            case _:
                return []
        return self._types_of_all(parts, depth + 1)

    def _types_of_all(self, nodes: Iterable[ast.AST | None], depth: int) -> list[Type]:
        found = []
        for node in nodes:
            found += self.types(node, depth)
        return list(dict.fromkeys(found))

    def _types_of_call(self, callee: Symbol, depth: int) -> list[Type]:
        if isinstance(callee, Class | External):
            return [callee]
        if not isinstance(callee, Function):
            return []
        returns = callee.facts.returns
        if returns and returns[0] in ("Self", "typing.Self"):
            class_name = callee.name.rpartition(".")[0]
            return types_in(callee.module, (class_name,))
        if not returns and not callee.facts.decorators and (body := self._factory_method_scope(callee)):
            return body._types_of_all(body.returned(), depth + 2)
        return types_in(callee.module, returns)

    def _registered_classes(self, node: ast.AST, depth: int) -> list[Type]:
        """The classes that a factory may pick from a dict of them, as in `REGISTRY[kind]` or `cls.kinds.get(kind)`."""
        if depth > _MAX_DEPTH or not (self.owner and is_factory(self.owner)):
            return []
        found: list[Type] = []
        match node:
            case ast.Subscript(value=table) | ast.Call(func=ast.Attribute(value=table, attr="get")):
                found += self._classes_in_dict(table)
            case ast.Name():
                # `chosen = REGISTRY[kind]`, then `chosen()`.
                scope, values = self._assignments(node)
                for value in values:
                    if scope is self and not isinstance(value, ast.Name):
                        found += self._registered_classes(value, depth + 1)
        return list(dict.fromkeys(found))

    def _classes_in_dict(self, name: ast.AST) -> list[Class]:
        """The classes among the values of the dict literals that a name is assigned."""
        scope, values = self._assignments(name)
        symbols: list[Symbol] = []
        for value in values:
            if isinstance(value, ast.Dict):
                symbols += map(scope.symbol, value.values)
        return [symbol for symbol in symbols if isinstance(symbol, Class)]

    def _assignments(self, node: ast.AST) -> "tuple[Scope, list[ast.expr]]":
        """Where a name or an attribute of this class is assigned, and what; nothing if it is declared as a port."""
        prefix, _, name = dotted(node).rpartition(".")
        scope = None
        if not prefix:
            scope = self.binding(name)
        elif self.owner and prefix in ("self", "cls", self.owner.name):
            scope = self._scope_named(self.owner.name)
        if not scope or not name:
            return self, []
        declared = types_in(self.module, scope.annotations.get(name))
        if any(isinstance(kind, Class) and is_interface(kind) for kind in declared):
            return scope, []
        return scope, scope.values.get(name, [])

    def _factory_method_scope(self, callee: Function) -> "Scope | None":
        """The body of another method of this factory, which is where its creating methods often leave the work."""
        if not (self.owner and is_factory(self.owner) and callee.module is self.module):
            return None
        if callee.name.rpartition(".")[0] != self.owner.name:
            return None
        return self._scope_named(callee.name)

    def _scope_named(self, name: str) -> "Scope | None":
        """The scope of this scope's class, or of one of its methods, by its name inside the module."""
        node = dict(definitions_in(self.module.tree.body)).get(name)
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
            found = binding._types_of_all(binding.values.get(name, ()), depth + 1)
            binding._inferring.remove(name)
            if found or isinstance(node, ast.Name):
                return found
        if name and not self.binding(name.partition(".")[0]):
            symbol = resolve(self.module, name)
            if isinstance(symbol, Variable):
                return types_in(symbol.module, symbol.facts.type)
        if isinstance(node, ast.Attribute):
            return self._types_of_attribute(node, depth)
        return []

    def _types_of_attribute(self, node: ast.Attribute, depth: int) -> list[Type]:
        found = []
        for receiver in self.types(node.value, depth + 1):
            if isinstance(receiver, Class):
                found += attribute_types(receiver, node.attr)
        return found

    def returned(self) -> list[ast.expr]:
        return [node.value for node in self.nodes if isinstance(node, ast.Return | ast.Yield) and node.value]

    def result_types(self) -> list[Type]:
        """What this function is declared to return or, without an annotation, plainly does."""
        if isinstance(self.node, FunctionNode) and self.node.returns:
            return types_in(self.module, self.node.returns)
        return self._types_of_all(self.returned(), depth=0)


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
    for parameter, types in taken:
        if parameter.name in given:
            yield parameter, types, given[parameter.name]
