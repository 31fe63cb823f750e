"""What every style of wiring comes down to: bindings, and objects that are built with injected arguments."""

import ast
from collections.abc import Iterator, Sequence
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
    declared: list[Type]
    scope: Scope
    at: ast.expr

    @property
    def supplied(self) -> list[Origin]:
        return origins(self.scope, self.at)


class Construction(NamedTuple):
    consumer: Class
    at: ast.AST
    given: frozenset[str]
    # The container finds the other arguments by their types.
    autowired: bool = False
    # There may be more arguments than can be seen here.
    is_open: bool = False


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
        """Offer an instance, or what a class or function makes, under a type or a name."""
        name = string_of(key)
        keys: list[Class | str] = [*classes_named(scope, key), *([name] if name else [])]
        self.bindings += [Binding(found, scope, source or key, at, self.advice) for found in keys]

    def register(
        self, scope: Scope, key: ast.AST | None, maker: ast.AST | None, at: ast.AST, given: Sequence[ast.keyword] = ()
    ) -> None:
        """Bind a class or function that the container calls. Without a key, it is offered as what it makes."""
        symbol = scope.symbol(maker)
        if key is None and isinstance(symbol, Function):
            made = classes_in(symbol.module, symbol.facts.returns)
            self.bindings += [Binding(found, scope, maker, at, self.advice) for found in made]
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
        self.bindings += [Binding(found, scope, None, scope.node, self.advice) for found in keys]

    def class_of(self, scope: Scope) -> Class | None:
        return scope.owner if isinstance(scope.node, ast.ClassDef) else None

    def offer(self, subject: Class, scope: Scope, at: ast.AST, keys: Sequence[Class]) -> None:
        """Offer a decorated class under these types, or else as itself."""
        name = ast.Name(subject.name)
        self.bindings += [Binding(key, scope, name, at, self.advice) for key in keys or [subject]]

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
        if not isinstance(callee, Class | Function):
            return
        passed = [
            Injection(callee, parameter, types, scope, value)
            for parameter, types, value in bind_arguments(callee, positional, keywords)
            if not (isinstance(value, ast.Constant) and value.value is None)
        ]
        self.injections += passed
        if isinstance(callee, Class):
            is_open |= any(isinstance(a, ast.Starred) for a in positional) or any(not k.arg for k in keywords)
            given = frozenset(injection.parameter.name for injection in passed)
            self.constructions.append(Construction(callee, at, given, autowired, is_open))

    def calls(self) -> Iterator[tuple[Scope, ast.Call]]:
        """Every call, those in lambdas too."""
        for scope in self.scopes:
            nodes = scope.nodes[:]
            for node in nodes:
                if isinstance(node, ast.Lambda):
                    nodes += ast.walk(node.body)
            yield from ((scope, node) for node in dict.fromkeys(nodes) if isinstance(node, ast.Call))

    def functions(self) -> list[tuple[Scope, FunctionNode]]:
        return [(scope, scope.node) for scope in self.scopes if isinstance(scope.node, FunctionNode)]

    def decorated(self, library: str, *names: str) -> Iterator[tuple[Scope, ast.expr]]:
        """The classes and functions that carry one of a library's decorators."""
        for scope in self.scopes:
            for decorator in getattr(scope.node, "decorator_list", ()):
                if name_in(library, scope, decorator.func if isinstance(decorator, ast.Call) else decorator) in names:
                    yield scope, decorator

    def stored(self, library: str) -> Iterator[tuple[Scope, ast.Subscript, ast.expr]]:
        """Each `container[key] = value`."""
        for scope in self.scopes:
            for target, value in (pair for node in scope.nodes for pair in assigned(node)):
                if isinstance(target, ast.Subscript) and is_from(library, scope, target.value):
                    yield scope, target, value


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
    if (name := scope.external(node)).partition(".")[0] == library:
        return name.rpartition(".")[2]
    is_method = isinstance(node, ast.Attribute) and is_from(library, scope, node.value)
    return last_name(node) if is_method else ""


def is_from(library: str, scope: Scope, node: ast.AST) -> bool:
    """Whether an object is a library's. One of unknown type is taken to be, in a module that imports the library."""
    kinds: Sequence[Class | str] = scope.types(node) or list(filter(None, [scope.external(node)]))
    if not kinds:
        return any(known.module.partition(".")[0] == library for known in scope.module.imports)
    names = [name for kind in kinds for name in (external_bases(kind) if isinstance(kind, Class) else [kind])]
    return any(name.partition(".")[0] == library for name in names)
