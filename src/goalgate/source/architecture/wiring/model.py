"""What every style of wiring comes down to: bindings, and objects that are built with injected arguments."""

import ast
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from goalgate.source.architecture.wiring.origins import Origin, origins, origins_of_result
from goalgate.source.module import Module
from goalgate.source.semantics.hierarchy import external_bases
from goalgate.source.semantics.inference import Scope, bind_arguments, scopes_of
from goalgate.source.semantics.symbols import Class, Function, Type, classes_in
from goalgate.source.syntax.facts import Parameter
from goalgate.source.syntax.nodes import FunctionNode, assigned, last_name, string_of


class Binding(NamedTuple):
    """The container answers a request for `key`, a type or a parameter's name, with what `source` makes."""

    key: Class | str
    scope: Scope
    # None when it is what the function of `scope` returns.
    source: ast.AST | None
    at: ast.AST
    # How this library binds {port} to {adapter}.
    advice: str

    @property
    def supplied(self) -> list[Origin]:
        return origins(self.scope, self.source) if self.source else origins_of_result(self.scope)


class Injection(NamedTuple):
    """An argument that the wiring itself spells out."""

    consumer: Class | Function
    parameter: Parameter
    # The types in the parameter's annotation.
    declared: list[Type]
    scope: Scope
    at: ast.expr

    @property
    def supplied(self) -> list[Origin]:
        return origins(self.scope, self.at)


class Construction(NamedTuple):
    """A place where a class is built."""

    consumer: Class
    at: ast.AST
    # The parameters that get an argument there.
    given: frozenset[str]
    # The container finds the other arguments by their types.
    autowired: bool = False
    # There may be more arguments than can be seen here.
    is_open: bool = False
    # What would make the container find the other arguments, where it does not.
    missing_step: str = ""


class Wiring:
    """The wiring in one module. Readers fill it in."""

    def __init__(self, module: Module) -> None:
        self.module = module
        self.scopes = scopes_of(module)
        self.bindings: list[Binding] = []
        self.injections: list[Injection] = []
        self.constructions: list[Construction] = []
        # The functions whose parameters a container fills.
        self.providers: set[Scope] = set()
        # The reader at work sets this, for the bindings that it adds.
        self.advice = ""

    def bind(self, scope: Scope, key: ast.AST | None, source: ast.AST | None, at: ast.AST) -> None:
        """Bind an instance, or what a class or function makes, to a type or a name."""
        keys: list[Class | str] = [*classes_named(scope, key)]
        if name := string_of(key):
            keys.append(name)
        self.add_bindings(keys, scope, source or key, at)

    def add_bindings(self, keys: Iterable[Class | str], scope: Scope, source: ast.AST | None, at: ast.AST) -> None:
        for key in keys:
            self.bindings.append(Binding(key, scope, source, at, self.advice))

    def register(
        self, scope: Scope, key: ast.AST | None, maker: ast.AST | None, at: ast.AST, given: Sequence[ast.keyword] = ()
    ) -> None:
        """Bind a class or function that the container calls. Without a key, it is bound to the type that it makes."""
        symbol = scope.symbol(maker)
        if key is None and isinstance(symbol, Function):
            self.add_bindings(classes_in(symbol.module, symbol.facts.returns), scope, maker, at)
        else:
            self.bind(scope, key or maker, maker, at)
        if isinstance(symbol, Class):
            self.call(scope, symbol, [], given, at, autowired=True)
        elif isinstance(symbol, Function) and symbol.module is self.module:
            self.providers.update(inner for inner, node in self.functions() if node.name == last_name(maker))

    def provide(self, scope: Scope, key: ast.AST | None = None) -> None:
        """Take the function of this scope as a provider of `key`, or else of what it is declared to return."""
        self.providers.add(scope)
        keys = classes_named(scope, key or getattr(scope.node, "returns", None))
        self.add_bindings(keys, scope, None, scope.node)

    def class_of(self, scope: Scope) -> Class | None:
        return scope.owner if isinstance(scope.node, ast.ClassDef) else None

    def bind_class(self, subject: Class, scope: Scope, at: ast.AST, keys: Sequence[Class]) -> None:
        """Bind a decorated class to these types, or else to itself."""
        self.add_bindings(keys or [subject], scope, ast.Name(subject.name), at)

    def autowire(self, scope: Scope, callee: object, at: ast.AST, is_open: bool = False) -> None:
        """Record that the container builds a class, and finds all its arguments by their types."""
        self.call(scope, callee, [], [], at, autowired=True, is_open=is_open)

    def call(
        self,
        scope: Scope,
        callee: object,
        positional: Sequence[ast.expr],
        keywords: Sequence[ast.keyword],
        at: ast.AST,
        autowired: bool = False,
        is_open: bool = False,
    ) -> None:
        """Record a call of one of the project's classes or functions. Any other callee is ignored."""
        if not isinstance(callee, Class | Function):
            return
        given = set()
        for parameter, types, value in bind_arguments(callee, positional, keywords):
            is_none = isinstance(value, ast.Constant) and value.value is None
            if not is_none:
                self.injections.append(Injection(callee, parameter, types, scope, value))
                given.add(parameter.name)
        if isinstance(callee, Class):
            is_open = is_open or _unpacks_arguments(positional, keywords)
            self.constructions.append(Construction(callee, at, frozenset(given), autowired, is_open))

    def calls(self) -> Iterator[tuple[Scope, ast.Call]]:
        """Every call, those in lambdas too."""
        for scope in self.scopes:
            for node in scope.nodes_with_lambdas:
                if isinstance(node, ast.Call):
                    yield scope, node

    def functions(self) -> list[tuple[Scope, FunctionNode]]:
        return [(scope, scope.node) for scope in self.scopes if isinstance(scope.node, FunctionNode)]

    def decorated(self, library: str, *names: str) -> Iterator[tuple[Scope, ast.expr]]:
        """The classes and functions that carry one of a library's decorators."""
        for scope in self.scopes:
            for decorator in getattr(scope.node, "decorator_list", ()):
                applied = decorator.func if isinstance(decorator, ast.Call) else decorator
                if name_in(library, scope, applied) in names:
                    yield scope, decorator

    def item_assignments(self) -> Iterator[tuple[Scope, ast.Subscript, ast.expr]]:
        """Each `anything[key] = value`."""
        for scope in self.scopes:
            for node in scope.nodes:
                for target, value in assigned(node):
                    if isinstance(target, ast.Subscript):
                        yield scope, target, value

    def stored(self, library: str) -> Iterator[tuple[Scope, ast.Subscript, ast.expr]]:
        """Each `container[key] = value`, where the container is the library's."""
        for scope, target, value in self.item_assignments():
            if is_from(library, scope, target.value):
                yield scope, target, value


def _unpacks_arguments(positional: Sequence[ast.expr], keywords: Sequence[ast.keyword]) -> bool:
    """`*args` or `**kwargs`."""
    has_star = any(isinstance(value, ast.Starred) for value in positional)
    return has_star or any(keyword.arg is None for keyword in keywords)


def classes_named(scope: Scope, node: ast.AST | None) -> list[Class]:
    """The classes in a type, or in a list of types."""
    parts = node.elts if isinstance(node, ast.List | ast.Tuple) else [node]
    return [found for part in parts for found in classes_in(scope.module, part)]


def argument(call: ast.AST, position: int | None, *names: str) -> ast.expr | None:
    """An argument by its place or its name. A bare decorator has none."""
    if not isinstance(call, ast.Call):
        return None
    if position is not None and position < len(call.args):
        return call.args[position]
    return next((keyword.value for keyword in call.keywords if keyword.arg in names), None)


def name_in(library: str, scope: Scope, node: ast.AST | None) -> str:
    """The final name of a library's function, or of a method of one of its objects; else empty."""
    while isinstance(node, ast.Subscript):
        node = node.value
    name = scope.external(node)
    if _is_in_library(name, library):
        return name.rpartition(".")[2]
    if isinstance(node, ast.Attribute) and is_from(library, scope, node.value):
        return node.attr
    return ""


def is_from(library: str, scope: Scope, node: ast.AST) -> bool:
    """Whether an object is a library's. One of unknown type is taken to be, in a module that imports the library."""
    if types := scope.types(node):
        names: list[str] = []
        for kind in types:
            names += external_bases(kind) if isinstance(kind, Class) else [kind]
    elif external := scope.external(node):
        names = [external]
    else:
        names = [imported.module for imported in scope.module.imports]
    return any(_is_in_library(name, library) for name in names)


def _is_in_library(name: str, library: str) -> bool:
    return name.partition(".")[0] == library
